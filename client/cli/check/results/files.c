#include "client/cli/check/results/files.h"

#include "client/cli/interrupt.h"
#include "client/cli/output.h"
#include "client/cli/path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LOCK_TRIES = 40,
    LOCK_PAUSE_MS = 50,
};

bool file_is_regular(int descriptor) {
    struct stat about;
    return fstat(descriptor, &about) == 0 && S_ISREG(about.st_mode);
}

bool file_is_journal(const char *path) {
    struct stat about;
    return path != NULL && strcmp(path, "-") != 0 && !path_ends_in_proc(path) &&
           (stat(path, &about) != 0 || S_ISREG(about.st_mode));
}

// A run that was just killed may take a moment to let go.
bool file_lock(int descriptor) {
    for (int tries = 0; tries < LOCK_TRIES; tries++) {
        // Any other error is a file system without locks, as on some clusters: no reason to stop.
        if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
            return true;
        }
        poll(NULL, 0, LOCK_PAUSE_MS);
    }
    return false;
}

// Returns an errno, or 0.
static int copy_all(int from, int to) {
    cli_output output;
    output_init(&output, to);
    while (!interrupt_signalled()) {
        const ssize_t size = read(from, output.buffer, sizeof output.buffer);
        if (size < 0 && errno == EAGAIN) {
            poll(&(struct pollfd){.fd = from, .events = POLLIN}, 1, -1);
        } else if (size < 0 && errno != EINTR) {
            return errno;
        }
        output.used = size > 0 ? (size_t)size : 0;
        if (!output_flush(&output) || size == 0) {
            return output.error;
        }
    }
    return EINTR;
}

bool file_spool(int descriptor, const char *path) {
    char name[PATH_MAX + sizeof ".XXXXXX"];
    snprintf(name, sizeof name, "%s.XXXXXX", path);
    const int copy = mkostemp(name, O_CLOEXEC);
    if (copy < 0) {
        return false;
    }
    unlink(name);
    int error = copy_all(descriptor, copy);
    if (error == 0 && (lseek(copy, 0, SEEK_SET) != 0 || dup2(copy, descriptor) < 0)) {
        error = errno;
    }
    close(copy);
    errno = error;
    return error == 0;
}
