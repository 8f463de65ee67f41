// The rules of docs/check.md: after an attempt, whether its URL has a verdict yet.
#ifndef CLI_CHECK_RUN_CONCLUDE_H
#define CLI_CHECK_RUN_CONCLUDE_H

#include "client/cli/check/run/chain.h"
#include "client/cli/check/run/hosts.h"

// One URL, from when it leaves the spool until it has a row or is parked.
typedef struct {
    spool_item item;
    check_chain chain;
    uint64_t asked_at; // when the chain's latest request went
    look_kind look;
    bool use_http;
    check_finding over_https; // what made it `use_http`
} check_trial;

typedef enum {
    NEXT_ATTEMPT,
    NEXT_PARK,
    NEXT_ROW,
} next_step;

// Teaches `host`, where the chain's request ended. Returns false if the finding cannot be used
// before the trial has had its next kind of look.
HF_MUST_USE bool learn(check_trial *trial, check_finding *finding, check_host *host, uint64_t now);

// For NEXT_ROW, it leaves the finding that the row is to show.
next_step conclude(check_trial *trial, check_finding *finding, unsigned retries);

#endif
