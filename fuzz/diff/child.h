// An adapter as a long-lived child process, which is started afresh whenever it fails.
#ifndef FUZZ_DIFF_CHILD_H
#define FUZZ_DIFF_CHILD_H

#include "fuzz/diff/protocol.h"

#include <sys/types.h>

// Set the first two members, and zero the rest.
typedef struct {
    char *const *command;
    double timeout; // seconds for each reply

    diff_parser parser;
    pid_t process; // or 0
    int pipes[3];  // by the child's descriptor
    uint64_t asked;
    spec_bytes question;
    spec_bytes reply;
    spec_bytes errors; // the start of what it wrote to standard error for this input
    spec_bytes detail; // after a failure: lines that say what happened
} diff_child;

// Exits, saying why, unless the adapter starts and greets.
void diff_child_start(diff_child *child);
void diff_child_free(diff_child *child);

// Returns NULL, or the cause of failure: "crash", "hang" or "bad-reply". No input may be empty.
const char *diff_child_read(diff_child *child, const spec_input *input, spec_transcript *reading);

// Indented, and escaped for a terminal.
void diff_print_lines(FILE *stream, const spec_bytes *lines);

double diff_seconds(void);

#endif
