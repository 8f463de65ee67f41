// A ledger lists every way in which another parser is known to differ from ours. Neither is taken
// as the truth: a difference is allowed only if an entry describes it.
#ifndef FUZZ_LEDGER_H
#define FUZZ_LEDGER_H

#include "fuzz/adapter.h"

// The kind of an entry fixes which verdicts it applies to and what it can excuse.
typedef enum {
    FUZZ_WE_REFUSE,          // by the entry's rule, while the peer accepts or waits for more
    FUZZ_PEER_REFUSES,       // while we accept or wait for more
    FUZZ_FRAMED_DIFFERENTLY, // both accept the head, and disagree on where the message ends
    FUZZ_REUSE_DIFFERS,      // both accept the message, and only one would reuse the connection
    FUZZ_UPGRADE_DIFFERS, // both accept a request's head, and only one sees it ask for an upgrade
} fuzz_entry_kind;

// One message, as each side read it.
typedef struct {
    const spec_input *input;
    const spec_message *ours;
    const spec_message *theirs;
    spec_request request;
    size_t interim_count;       // interim responses to this request so far
    bool interim_forbids_reuse; // in our reading of the latest of them
    bool peer_has_closed;       // it would not reuse the connection after the last message
    uint64_t previous_end;      // of the last message, or 0
} fuzz_dispute;

typedef struct {
    const char *wire;
    spec_request request;
    spec_limits limits; // zero selects the default
    spec_direction direction;
} fuzz_witness;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): users' ledgers may rely on the order.
typedef struct {
    const char *name;
    fuzz_entry_kind kind;
    const char *rule; // FUZZ_WE_REFUSE only
    bool (*applies)(const fuzz_dispute *dispute);
    const char *reason;
    fuzz_witness witness; // an input that this entry explains, and no other does
    bool both_directions; // or else it holds only in its witness's direction
} fuzz_entry;

// Which differences need an entry.
typedef enum {
    FUZZ_COMPARE_ALL,
    // Only where both accept the head and neither refuses the rest: whether and where the message
    // ends, its framing and its body.
    FUZZ_COMPARE_FRAMING,
} fuzz_scope;

typedef struct {
    const fuzz_adapter *peer;
    fuzz_scope scope;
    const char *version; // of the peer that the entries were written for
    const fuzz_entry *entries;
    size_t entry_count;
} fuzz_ledger;

// May be defined by a file that ADAPTER= names.
extern const fuzz_ledger fuzz_own_ledger;

// Runs the peer into `theirs`, and returns its first difference from `ours` that no entry allows.
// The aspect is SPEC_SAME when there is none. Nothing is compared once the two have parted ways,
// after we have closed the connection, or in a direction that the peer does not read.
spec_difference fuzz_unlisted_difference(const fuzz_ledger *ledger, const spec_input *input,
                                         const spec_transcript *ours, spec_transcript *theirs);

// Says so on `stream`, and returns false, if the peer is not the version the ledger is for.
bool fuzz_ledger_check_version(const fuzz_ledger *ledger, FILE *stream);

#endif
