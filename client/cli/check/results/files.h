// What the journal needs to know about paths and descriptors.
#ifndef CLI_CHECK_FILES_H
#define CLI_CHECK_FILES_H

#include <stdbool.h>

bool file_is_regular(int descriptor);

// Whether rows sent there can be resumed. Not in standard output (NULL or "-"), a pipe, a device or
// a name such as /dev/fd/3, with no room beside it.
bool file_is_journal(const char *path);

// Holds until the descriptor is closed. False if another process keeps the lock for two seconds.
bool file_lock(int descriptor);

// Reads a pipe to its end into an unnamed file beside `path`, and points the descriptor at that.
// On false see errno.
bool file_spool(int descriptor, const char *path);

#endif
