// Files that are no list at all. Each function takes the first line, and returns what to tell the
// user, or NULL.
#ifndef CLI_CHECK_FOREIGN_H
#define CLI_CHECK_FOREIGN_H

#include "hardframe.h"

const char *foreign_binary(hf_span start);

#endif
