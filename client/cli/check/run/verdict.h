// What one attempt says about a URL. No state and no I/O.
#ifndef CLI_CHECK_RUN_VERDICT_H
#define CLI_CHECK_RUN_VERDICT_H

#include "client/cli/check/results/row.h"
#include "hardframe_client.h"

typedef struct {
    check_verdict verdict;
    const char *reason; // a stable name, in static text
    uint16_t status;    // or 0
    bool transient;     // Another try might do better.
    bool our_trouble;   // It says nothing about the URL.
    bool unreached;     // The first request was never sent, so its method did not matter.
    bool cannot_connect;
    bool name_not_found;
    bool empty_answer; // DNS gave no address, but did not say "no such name".
} check_finding;

check_finding finding_of(const hf_reply *reply);

#endif
