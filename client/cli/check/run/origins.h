// What a host's origins have lately shown of themselves, so that one URL's lesson serves the rest.
// Only an origin that is failing has a record. Times are milliseconds on a monotonic clock.
#ifndef CLI_CHECK_RUN_ORIGINS_H
#define CLI_CHECK_RUN_ORIGINS_H

#include "client/cli/check/run/verdict.h"

enum {
    SECOND_LOOK_MS = 3001, // The clock is in whole milliseconds, and must not come out short.
};

// A missing name is asked for both before and after the resolver is tried. Otherwise that might
// fail just after it was seen to work, or recover just before.
typedef enum {
    LOOK_USUAL,
    LOOK_FRESH,
    LOOK_AT_RESOLVER,
    LOOK_DOUBTED, // The last look, after the resolver has failed
    LOOK_VOUCHED, // or worked.
} look_kind;

// Start it as NULL.
typedef void *check_origins;

void origins_free(check_origins origins);

// What a request for the URL would find, if the origin is not to be asked now; or NULL.
const check_finding *origins_foregone(check_origins origins, const char *url, uint64_t now);

// For a request that is about to go. Returns whether it is the origin's second look.
bool origins_note_start(check_origins origins, const char *url, uint64_t now);

void origins_note_answer(check_origins *origins, const char *url);

// Says whether the finding, which its URL may have `seen` before it was parked, is provisional; or
// returns false if it needs the next kind of look.
HF_MUST_USE bool origins_note_unreached(check_origins *origins, const char *url,
                                        check_finding *finding, look_kind look, bool seen,
                                        uint64_t now);

// For silence, throttling or our own trouble. Returns whether the origin is now given up on.
bool origins_note_strike(check_origins *origins, const char *url, const check_finding *finding,
                         uint64_t started, uint64_t now);

#endif
