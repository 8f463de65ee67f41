#ifndef CLI_PIPE_H
#define CLI_PIPE_H

#include <fcntl.h>

// A pipe's usual 64 KiB makes its two ends take turns. With room for two of our reads or writes,
// both can work at once. Any other descriptor, or a refusal, changes nothing.
static inline void pipe_widen(int descriptor) {
    enum {
        WIDE = 256 * 1024,
    };
    const int capacity = fcntl(descriptor, F_GETPIPE_SZ);
    if (capacity > 0 && capacity < WIDE) {
        fcntl(descriptor, F_SETPIPE_SZ, WIDE);
    }
}

#endif
