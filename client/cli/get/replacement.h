// A regular file's new content, kept aside until it is whole. Who may read the file stays the same.
#ifndef CLI_GET_REPLACEMENT_H
#define CLI_GET_REPLACEMENT_H

#include "client/cli/get/failure.h"
#include "client/cli/path.h"

typedef struct {
    const char *path; // as given
    path_end target;
    char temporary[PATH_MAX];
    bool beside; // The two share a folder.
} get_replacement;

// Returns the descriptor to write to. On -1 see errno.
HF_MUST_USE int replacement_open(get_replacement *replacement, const char *path, bool exists);

// Puts the content in its place if there is no failure, and otherwise removes it.
void replacement_close(const get_replacement *replacement, int descriptor, get_failure *failure);

#endif
