// The rules of docs/check.md: after an attempt, whether its URL has a verdict yet.
#ifndef CLI_CHECK_RUN_CONCLUDE_H
#define CLI_CHECK_RUN_CONCLUDE_H

#include "client/cli/check/run/chain.h"
#include "client/cli/check/run/hosts.h"

// A second look at a missing name takes the last three in turn. Had it only one query, the resolver
// might fail just after it was seen to work, or recover just before.
typedef enum {
    LOOK_USUAL,
    LOOK_FRESH,
    LOOK_AT_RESOLVER,
    LOOK_LAST,
} look_kind;

// One URL, from when it leaves the spool until it has a row or is parked.
typedef struct {
    spool_item item;
    check_chain chain;
    uint64_t asked_at; // when the chain's latest request went
    look_kind look;
    bool resolver_works; // for LOOK_LAST
    bool use_http;
    check_finding over_https; // what made it `use_http`
} check_trial;

typedef enum {
    NEXT_ATTEMPT,
    NEXT_PARK,
    NEXT_ROW,
} next_step;

// Teaches `host`, where the chain's request ended. Returns false if the finding cannot be used
// before the trial has had another attempt.
HF_MUST_USE bool learn(check_trial *trial, check_finding *finding, check_host *host, uint64_t now);

// For NEXT_ROW, it leaves the finding that the row is to show.
next_step conclude(check_trial *trial, check_finding *finding, unsigned retries);

#endif
