// A name that should resolve. While it does, the resolver's "no such name" for another is believed.
#ifndef CLI_CHECK_RUN_WITNESS_H
#define CLI_CHECK_RUN_WITNESS_H

#include "client/cli/check/results/row.h"
#include "hardframe_client.h"

typedef struct {
    hf_request *request; // for its look-up
    bool is_recalled;
    bool is_proven; // DNS has found it in this run.
} check_witness;

void witness_init(check_witness *witness);
// The latest name that DNS has found takes over.
void witness_note(check_witness *witness, const hf_reply *reply);
// The names that resolve may all have had their rows in an earlier run.
void witness_recall(check_witness *witness, const check_row *row);

#endif
