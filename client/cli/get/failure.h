// A failure that the command finds, rather than the library.
#ifndef CLI_GET_FAILURE_H
#define CLI_GET_FAILURE_H

#include "client/cli/command.h"
#include "hardframe_client.h"

#include <limits.h>

// Start it as {0}. The first failure sticks, as later ones follow from it. With
// CLI_EXIT_OK, a message is only a notice.
typedef struct {
    cli_exit exit;
    hf_error error;
    char message[PATH_MAX];
} get_failure;

// Each of these returns false, for the caller to pass on.
__attribute__((format(printf, 4, 5))) bool fail(get_failure *failure, cli_exit exit, hf_error error,
                                                const char *format, ...);

// The time ran out, or a signal came, while `activity` was going on.
bool fail_interrupted(get_failure *failure, const char *activity, const char *subject);

// `error` is an errno, and EINTR stands for an interruption.
bool fail_reading(get_failure *failure, const char *path, int error);
bool fail_writing(get_failure *failure, const char *path, int error);

#endif
