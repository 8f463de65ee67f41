// A baseline is a text file of known classes: one on each line, and `#` starts a comment.
#ifndef FUZZ_DIFF_BASELINE_H
#define FUZZ_DIFF_BASELINE_H

#include "spec/bytes.h"

// Appends each name and a NUL to `names`. Returns 0, or the number of a line that holds no class.
size_t diff_baseline_parse(const spec_bytes *text, spec_bytes *names);

// Exits, saying why, if the file cannot be read or has such a line.
void diff_baseline_load(const char *path, spec_bytes *names);

bool diff_baseline_has(const spec_bytes *names, const char *name);

#endif
