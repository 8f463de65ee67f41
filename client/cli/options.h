// What the subcommands' option readers share. `command` is the name that starts a message.
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "hardframe_client.h"

typedef enum {
    SETTINGS_READY,
    SETTINGS_ANSWERED, // --help or the like: nothing is left to do
    SETTINGS_INVALID,  // and reported
} settings_outcome;

// Returns false, for a caller that is giving up.
__attribute__((format(printf, 2, 3))) bool usage_error(const char *command, const char *format,
                                                       ...);

// Reads the value of --`name` as plain decimal digits, or reports a usage error.
HF_MUST_USE bool option_number(const char *command, const char *name, const char *text,
                               uint64_t minimum, uint64_t maximum, uint64_t *number);

// Reads seconds, such as 2 or 0.25, rounding up. The result is at most 30 days.
HF_MUST_USE bool option_seconds(const char *command, const char *name, const char *text,
                                uint32_t *milliseconds);

// Reads a count of bytes, which may end in K, M, G or T.
HF_MUST_USE bool option_bytes(const char *command, const char *name, const char *text,
                              uint64_t *bytes);

// Refuses an empty path, and a second: curl pairs repeats with URLs, so taking the last would
// silently do something else.
HF_MUST_USE bool option_path(const char *command, const char *text, const char **path,
                             const char *refusal);

// Exits if `memory` is NULL: a command that cannot hold its own arguments has nothing to fall back
// on.
__attribute__((returns_nonnull)) void *allocated(void *memory);

// The same for a library call that is given only what the library has already accepted.
void need_memory(hf_status status);

#endif
