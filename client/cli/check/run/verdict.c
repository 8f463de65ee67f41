#include "client/cli/check/run/verdict.h"

#include "client/cli/check/text/span.h"

#include <errno.h>

static check_finding unknown(const char *reason, bool transient) {
    return (check_finding){.verdict = VERDICT_UNKNOWN, .reason = reason, .transient = transient};
}

static check_finding dead(const char *reason) {
    return (check_finding){.verdict = VERDICT_DEAD, .reason = reason};
}

// These come with any status: AWS sends its challenge as a 202.
static bool is_challenge(const hf_section *head) {
    static const char *const markers[] = {"cf-mitigated", "x-amzn-waf-action",
                                          "x-vercel-mitigated"};
    for (size_t index = 0; index < sizeof markers / sizeof *markers; index++) {
        if (hf_field_named(head, markers[index], NULL) != NULL) {
            return true;
        }
    }
    return false;
}

// Dead is only for a status that faults the URL itself, and not who asked, how or when.
static check_finding of_status(unsigned status) {
    switch (status) {
    case 400:
    case 414:
        return dead("bad-request");
    case 404:
        return dead("not-found");
    case 410:
        return dead("gone");
    case 401:
        return unknown("unauthorized", false);
    case 403:
    case 451:
    case 999:
        return unknown("forbidden", false);
    case 429:
        return unknown("rate-limited", true);
    default:
        break;
    }
    if (status / 100 == 2) {
        return (check_finding){.verdict = VERDICT_ALIVE, .reason = "ok"};
    }
    return status / 100 == 5 ? unknown("server-error", status >= 502 && status <= 504)
                             : unknown("other-status", status == 408);
}

static check_finding of_response(const hf_reply *reply) {
    if (is_challenge(&reply->head)) {
        return unknown("bot-challenge", false);
    }
    if (reply->unfollowed == HF_UNFOLLOWED_NONE) {
        return of_status(reply->status);
    }
    return unknown(reply->unfollowed == HF_UNFOLLOWED_LIMIT ? "too-many-redirects" : "bad-redirect",
                   false);
}

// The library reports a name under .onion as missing, without asking.
static bool dns_denies_name(const hf_reply *reply) {
    if (!reply->name_not_found) {
        return false;
    }
    hf_span host = span_host(hf_string(reply->url));
    const hf_span name = span_take(&host, ':');
    const hf_span dotless = span_first(name, name.size - span_ends(name, '.'));
    return !span_is(span_last_piece(dotless, "."), "onion");
}

static check_finding of_failure(const hf_reply *reply) {
    const hf_error error = reply->error;
    if (error == HF_ERROR_PROTOCOL) {
        check_finding finding = reply->status != 0 ? of_status(reply->status) : unknown("", false);
        finding.reason = hf_rule_name(reply->rule);
        return finding;
    }
    if (dns_denies_name(reply)) {
        return dead("name-not-found");
    }
    if (error == HF_ERROR_CONNECT && reply->system_error == ECONNREFUSED) {
        return dead("connection-refused");
    }
    return unknown(hf_error_name(error),
                   error == HF_ERROR_CONNECT || error == HF_ERROR_IO ||
                       error == HF_ERROR_TRUNCATED || error == HF_ERROR_TIMEOUT_CONNECT ||
                       error == HF_ERROR_TIMEOUT_STALL || error == HF_ERROR_TIMEOUT_TOTAL);
}

check_finding finding_of(const hf_reply *reply) {
    const hf_error error = reply->error;
    const hf_call_phase phase = reply->progress.phase;
    check_finding finding = error == HF_ERROR_NONE ? of_response(reply) : of_failure(reply);
    finding.status = (uint16_t)reply->status;
    finding.name_not_found = dns_denies_name(reply);
    finding.empty_answer = finding.name_not_found && strstr(reply->message, "no such name") == NULL;
    finding.our_trouble = error == HF_ERROR_RESOURCES || error == HF_ERROR_POOL_FULL ||
                          error == HF_ERROR_TIMEOUT_ACQUIRE ||
                          (error == HF_ERROR_TIMEOUT_TOTAL && phase <= HF_CALL_ACQUIRING);
    finding.unreached = error != HF_ERROR_NONE && reply->redirects == 0 && phase < HF_CALL_SENDING;
    // A server that speaks no TLS fails the handshake. One with a bad certificate does speak it.
    finding.cannot_connect =
        finding.unreached && (error == HF_ERROR_CONNECT || error == HF_ERROR_TIMEOUT_CONNECT ||
                              error == HF_ERROR_TLS || error == HF_ERROR_PROXY ||
                              (error == HF_ERROR_TIMEOUT_TOTAL && phase >= HF_CALL_CONNECTING));
    return finding;
}
