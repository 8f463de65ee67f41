// A sentence for the user, with no command name before it and no line end.
#ifndef CLI_CHECK_MESSAGE_H
#define CLI_CHECK_MESSAGE_H

#include "hardframe.h"

#include <errno.h>
#include <string.h>

typedef struct {
    char text[1024];
} check_message;

// Replaces the text. Returns false, for a caller that is giving up.
__attribute__((format(printf, 2, 3))) bool message_set(check_message *message, const char *format,
                                                       ...);

__attribute__((format(printf, 2, 3))) void message_add(check_message *message, const char *format,
                                                       ...);

static inline bool message_errno(check_message *message, const char *verb, const char *name) {
    message_set(message, "cannot %s %s: %s", verb, name, strerror(errno));
    return false;
}

// Adds the start of untrusted text in quotes, with ? for whatever a terminal should not get.
void message_quote(check_message *message, hf_span text);

#endif
