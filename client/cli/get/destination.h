// Where bodies go: standard output, or what -o names.
#ifndef CLI_GET_DESTINATION_H
#define CLI_GET_DESTINATION_H

#include "client/cli/get/failure.h"
#include "client/cli/get/replacement.h"

typedef struct {
    cli_output output;
    const char *path; // as given; "-" for standard output
    bool terminal;
    uint64_t head_bytes;         // those of the output that come before the body
    get_replacement replacement; // for a regular file
    bool replaces;
} get_destination;

// A NULL path is standard output.
HF_MUST_USE bool destination_open(get_destination *destination, const char *path,
                                  get_failure *failure);

// The bytes of the body that have been written.
uint64_t destination_body_bytes(const get_destination *destination);

// Puts a regular file in its place if there is no failure, and otherwise removes what was written.
void destination_close(get_destination *destination, get_failure *failure);

#endif
