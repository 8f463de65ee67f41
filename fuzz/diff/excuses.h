// Why a peer may decline a message that our writer wrote. Nothing excuses another reading of one.
#ifndef FUZZ_DIFF_EXCUSES_H
#define FUZZ_DIFF_EXCUSES_H

#include "spec/transcript.h"

typedef enum {
    DIFF_REFUSES,
    DIFF_STOPS_AFTER, // it reads the message, and would not reuse the connection
} diff_reaction;

typedef struct {
    const char *peer; // the start of its name
    diff_reaction reaction;
    bool (*applies)(const spec_message *meant);
    const char *reason;
} diff_excuse;

// Ends with a NULL peer.
extern const diff_excuse diff_excuses[];

// The first that fits, or NULL.
const diff_excuse *diff_find_excuse(const char *peer, diff_reaction reaction,
                                    const spec_message *meant);

#endif
