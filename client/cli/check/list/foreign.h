// Files that are no list at all. Each function takes the first line, and returns what to tell the
// user, or NULL.
#ifndef CLI_CHECK_FOREIGN_H
#define CLI_CHECK_FOREIGN_H

#include "hardframe.h"

const char *foreign_binary(hf_span start);

// `line` is trimmed. `room` is as for row_read.
const char *foreign_text(hf_span line, char *room);

#endif
