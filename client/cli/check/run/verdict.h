// What one attempt says about a URL. No state and no I/O.
#ifndef CLI_CHECK_RUN_VERDICT_H
#define CLI_CHECK_RUN_VERDICT_H

#include "client/cli/check/results/row.h"
#include "client/cli/check/run/chain.h"

#define REASON_RESOLVER "resolver-looks-broken"

enum {
    LONGEST_WAIT_MS = 60000, // that a server may ask of us
};

// Whose doing a finding is.
typedef enum {
    CAUSE_URL,       // The origin was reached, so it speaks of this URL alone.
    CAUSE_UNREACHED, // The dial failed, as it would for any URL of the origin.
    CAUSE_SILENCE,
    CAUSE_THROTTLE,
    CAUSE_POLICY,
    CAUSE_OURS, // We ran short of something.
} finding_cause;

typedef struct {
    check_verdict verdict;
    const char *reason;  // a stable name, in static text
    const char *message; // static, or NULL for the library's
    finding_cause cause;
    hf_error error;
    hf_call_phase phase;
    uint16_t status; // or 0
    uint64_t wait_ms;
    bool transient;   // Another try might do better.
    bool provisional; // It needs a second look.
    bool foregone;    // It is another URL's, and this one was not asked for.
} check_finding;

check_finding finding_of(const hf_reply *reply, const check_chain *chain);

static inline bool is_missing_name(const check_finding *finding) {
    return finding->verdict == VERDICT_DEAD && finding->error == HF_ERROR_DNS;
}

#endif
