// Believing the resolver's "no such name" only once it is seen to work.
#include "client/cli/check/run/internal.h"
#include "client/cli/check/text/span.h"
#include "client/cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

void learn_of_resolver(const check_job *job, const hf_reply *reply, check_finding *finding) {
    checker *const run = job->run;
    if (run->a_name_resolved) {
        return;
    }
    const hf_call_phase phase = reply->progress.phase;
    run->a_name_resolved = (reply->redirects > 0 && !needs_no_resolver(job->home->name.bytes)) ||
                           (phase > HF_CALL_RESOLVING && !needs_no_resolver(job->at->name.bytes));
    // A server that will not recurse gives an empty answer for every name.
    run->heard_empty_answer |= finding->empty_answer;
    if (finding->empty_answer && !finding->unreached && !run->a_name_resolved) {
        finding->verdict = VERDICT_UNKNOWN;
        finding->reason = "resolver-looks-broken";
    }
    // With a silent resolver, one of our own deadlines may come first.
    const bool failed = reply->error == HF_ERROR_DNS || phase == HF_CALL_RESOLVING;
    if (!failed || job->item.line == PROBE_LINE || run->missing_name_count == SUSPICIOUS_NAMES) {
        return;
    }
    const uint64_t name = hash_more(0, job->at->name);
    run->missing_names[run->missing_name_count] = name;
    unsigned first = 0;
    while (run->missing_names[first] != name) {
        first++;
    }
    run->missing_name_count += first == run->missing_name_count;
}

bool resolver_looks_broken(const checker *run) {
    return !run->a_name_resolved &&
           (run->missing_name_count == SUSPICIOUS_NAMES || run->heard_empty_answer);
}

void settle_a_doubt(checker *run) {
    const bool broken = resolver_looks_broken(run);
    check_row row = {
        .verdict = broken ? VERDICT_UNKNOWN : VERDICT_DEAD,
        .reason = hf_string(broken ? "resolver-looks-broken" : "name-not-found"),
        .message = hf_string(broken ? "no name in the list resolves" : "the name has no address"),
    };
    spool_item item;
    if (!spool_pop(run->spool, &run->doubted, &item)) {
        run->spool_error = errno;
        return;
    }
    hf_request *request = NULL;
    row.line = item.line;
    row.url = item.url;
    if (request_for(run->plan.scopes->model, &item, false, &request) == HF_OK) {
        row.final_url = hf_string(hf_request_url(request));
    }
    checker_emit(run, &row);
    hf_request_free(request);
}

bool checker_wants_recall(const checker *run) {
    return run->probe_url == NULL;
}

static spool_item probe_item(const checker *run) {
    return (spool_item){.line = PROBE_LINE,
                        .url = hf_string(run->probe_url),
                        .lacks_scheme = run->probe_lacks_scheme};
}

// Spares a list of addresses the parsing of every row's URL, in search of a name.
static bool looks_like_address(hf_span host) {
    size_t size = 0;
    while (size < host.size && (host.bytes[size] == '.' || isdigit((uint8_t)host.bytes[size]))) {
        size++;
    }
    return size == host.size || host.bytes[size] == ':' || host.bytes[size] == '[';
}

void checker_recall(checker *run, const check_row *row) {
    if (!checker_wants_recall(run) || row->status == 0 || row->url.size == 0) {
        return;
    }
    const hf_span host = span_host(row->url);
    if (looks_like_address(host)) {
        return;
    }
    const int scheme_size = (int)(span_authority(row->url).bytes - row->url.bytes);
    char *url = NULL;
    const int size =
        asprintf(&url, "%.*s%.*s/", scheme_size, row->url.bytes, (int)host.size, host.bytes);
    run->probe_url = allocated(size >= 0 ? url : NULL);
    run->probe_lacks_scheme = scheme_size == 0;
    const spool_item item = probe_item(run);
    hf_request *request = NULL;
    if (request_for(run->plan.scopes->model, &item, false, &request) != HF_OK ||
        needs_no_resolver(hf_request_host(request))) {
        free(run->probe_url);
        run->probe_url = NULL;
    }
    hf_request_free(request);
}

bool no_name_resolved(const checker *run) {
    return !run->a_name_resolved && run->missing_name_count > 0;
}

void probe_resolver_if_due(checker *run) {
    if (run->probe_url == NULL || run->probed || !no_name_resolved(run)) {
        return;
    }
    run->probed = true;
    const spool_item item = probe_item(run);
    hf_request *request = NULL;
    if (request_for(run->plan.scopes->model, &item, false, &request) == HF_OK) {
        checker_enqueue(run, hf_request_host(request), &item);
    }
    hf_request_free(request);
}
