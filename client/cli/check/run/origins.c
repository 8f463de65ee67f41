#include "client/cli/check/run/origins.h"

#include "client/cli/options.h"
#include "client/cli/span.h"

#include <search.h>
#include <stdlib.h>

enum {
    STRIKES_TO_GIVE_UP = 4,
};

typedef struct {
    hf_span name;
    check_finding finding;
    uint64_t until; // The finding answers for the origin's URLs up to this time.
    unsigned strikes;
    uint64_t struck_at;
    uint64_t strike_ms; // how long the last one took
} origin_record;

void origins_free(check_origins origins) {
    tdestroy(origins, free);
}

static origin_record *find(check_origins origins, const char *url) {
    if (origins == NULL) {
        return NULL;
    }
    const hf_span name = origin_of(url);
    origin_record *const *const found = tfind(&name, &origins, span_order);
    return found != NULL ? *found : NULL;
}

static origin_record *record_for(check_origins *origins, const char *url) {
    origin_record *record = find(*origins, url);
    if (record == NULL) {
        const hf_span name = origin_of(url);
        record = allocated(calloc(1, sizeof *record + name.size));
        record->name = (hf_span){memcpy(record + 1, name.bytes, name.size), name.size};
        allocated(tsearch(record, origins, span_order));
    }
    return record;
}

const check_finding *origins_foregone(check_origins origins, const char *url, uint64_t now) {
    const origin_record *const record = find(origins, url);
    return record != NULL && now < record->until ? &record->finding : NULL;
}

bool origins_note_start(check_origins origins, const char *url, uint64_t now) {
    origin_record *const record = find(origins, url);
    // This request is a probe, and the origin's other URLs are not to wait for it.
    if (record != NULL && record->strikes >= STRIKES_TO_GIVE_UP) {
        record->until = now + record->strike_ms + SECOND_LOOK_MS;
    }
    return record != NULL && record->finding.cause == CAUSE_UNREACHED;
}

void origins_note_answer(check_origins *origins, const char *url) {
    origin_record *const record = find(*origins, url);
    if (record != NULL) {
        tdelete(record, origins, span_order);
        free(record);
    }
}

static void hold(origin_record *record, const check_finding *finding, uint64_t until) {
    record->finding = *finding;
    record->finding.status = 0;
    record->finding.transient = false;
    record->finding.foregone = true;
    record->finding.message = "not asked: its origin has just failed in this way";
    record->until = until;
}

bool origins_note_unreached(check_origins *origins, const char *url, check_finding *finding,
                            look_kind look, bool seen, uint64_t now) {
    origin_record *const record = record_for(origins, url);
    const bool repeat = record->finding.reason == NULL
                            ? seen
                            : record->finding.cause == CAUSE_UNREACHED &&
                                  record->finding.error == finding->error &&
                                  record->finding.verdict == finding->verdict;
    if (repeat && now >= record->until &&
        look < (is_missing_name(finding) ? LOOK_DOUBTED : LOOK_FRESH)) {
        return false;
    }
    if (!repeat || now >= record->until) {
        hold(record, finding, now + SECOND_LOOK_MS);
        record->finding.provisional = !repeat || (look == LOOK_DOUBTED && is_missing_name(finding));
        record->strikes = 0;
    }
    finding->provisional = record->finding.provisional;
    return true;
}

bool origins_note_strike(check_origins *origins, const char *url, const check_finding *finding,
                         uint64_t started, uint64_t now) {
    origin_record *const record = record_for(origins, url);
    // Requests that ran together are one strike: on a sound host, slow URLs gather in every slot.
    if (started >= record->struck_at) {
        record->strikes++;
        record->struck_at = now;
        record->strike_ms = now - started;
    }
    const bool given_up = record->strikes >= STRIKES_TO_GIVE_UP;
    const uint64_t wait = finding->wait_ms < LONGEST_WAIT_MS ? finding->wait_ms : LONGEST_WAIT_MS;
    hold(record, finding, given_up ? now + wait + SECOND_LOOK_MS : 0);
    return given_up;
}
