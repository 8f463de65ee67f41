// What a path that is to be written leads to.
#ifndef CLI_PATH_H
#define CLI_PATH_H

#include "hardframe.h"

#include <limits.h>

typedef struct {
    char whole[PATH_MAX];
    char folder[PATH_MAX]; // ends in a slash
    bool in_proc;          // A link there, such as /dev/stdout leads to, is not followed.
} path_end;

// Follows the links at the end of a path: unlike realpath, to a file that does not exist yet too.
// On false see errno.
HF_MUST_USE bool path_follow(const char *path, path_end *end);

bool path_ends_in_proc(const char *path);

// The descriptor that the path stands for, if that is standard output, standard error or one opened
// to append; or -1. What such a stream already holds is not ours to replace.
int path_stream(const char *path);

// Joins a stream, and empties or makes any other file. On -1 see errno.
HF_MUST_USE int path_open_output(const char *path);

// Whether path_open_output is likely to succeed. It changes no file. On false see errno.
HF_MUST_USE bool path_can_write(const char *path);

#endif
