#include "client/cli/get/destination.h"

#include "client/cli/get/settings.h"
#include "client/cli/pipe.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40, // as in the kernel
};

// Keeps the first `kept` bytes of `path`, and puts `rest` after them.
static bool set_tail(char path[PATH_MAX], size_t kept, const char *rest) {
    if (kept + strlen(rest) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    stpcpy(path + kept, rest);
    return true;
}

static size_t folder_size(const char *path) {
    return (size_t)(basename(path) - path);
}

// Such as /dev/stdout leads to. Replacing the file behind it would cut off whoever has it open.
static bool names_descriptor(const char *path) {
    return strncmp(path, "/proc/", strlen("/proc/")) == 0 ||
           strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0;
}

// Unlike realpath, this follows a link to a file that does not exist yet.
static bool follow_links(char path[PATH_MAX]) {
    for (int count = 0; count < MOST_LINKS; count++) {
        char link[PATH_MAX];
        const ssize_t size = names_descriptor(path) ? -1 : readlink(path, link, sizeof link - 1);
        if (size <= 0) {
            return true;
        }
        link[size] = '\0';
        if (!set_tail(path, link[0] == '/' ? 0 : folder_size(path), link)) {
            return false;
        }
    }
    errno = ELOOP;
    return false;
}

static mode_t new_file_mode(void) {
    const mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

// `existing` is NULL if there is nothing to replace.
static int open_temporary(get_destination *destination, const struct stat *existing) {
    char name[PATH_MAX];
    stpcpy(name, destination->target);
    // A rename would get past a read-only file's protection.
    if ((existing != NULL && access(name, W_OK) != 0) ||
        !set_tail(name, folder_size(name), ".hardframe-XXXXXX")) {
        return -1;
    }
    const int descriptor = mkostemp(name, O_CLOEXEC);
    if (descriptor < 0) {
        return -1;
    }
    stpcpy(destination->temporary, name);
    // Set-user-ID is dropped, as a write in place would drop it. Only root can keep another's
    // ownership, and a group that cannot be kept must not hand its rights to ours.
    mode_t mode = existing != NULL ? existing->st_mode & ACCESSPERMS : new_file_mode();
    if (existing != NULL && fchown(descriptor, existing->st_uid, existing->st_gid) != 0 &&
        fchown(descriptor, (uid_t)-1, existing->st_gid) != 0) {
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    }
    fchmod(descriptor, mode); // Some file systems have no modes.
    return descriptor;
}

static int open_path(get_destination *destination) {
    char *const target = destination->target;
    if (!set_tail(target, 0, destination->path) || !follow_links(target)) {
        return -1;
    }
    struct stat about;
    // By the given path, so that the kernel's rules on following links apply.
    if (stat(destination->path, &about) != 0) {
        return errno == ENOENT ? open_temporary(destination, NULL) : -1;
    }
    if (!S_ISREG(about.st_mode)) {
        return open(target, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    }
    return names_descriptor(target) ? open(target, O_WRONLY | O_CLOEXEC | O_APPEND)
                                    : open_temporary(destination, &about);
}

bool destination_open(get_destination *destination, const char *path, get_failure *failure) {
    destination->path = path != NULL ? path : "-";
    destination->temporary[0] = '\0';
    destination->head_bytes = 0;
    const int descriptor =
        is_standard_stream(destination->path) ? STDOUT_FILENO : open_path(destination);
    if (descriptor < 0) {
        return fail_writing(failure, destination->path, errno);
    }
    output_init(&destination->output, descriptor);
    pipe_widen(descriptor);
    destination->terminal = isatty(descriptor);
    return true;
}

uint64_t destination_body_bytes(const get_destination *destination) {
    const uint64_t written = destination->output.written;
    return written > destination->head_bytes ? written - destination->head_bytes : 0;
}

void destination_close(get_destination *destination, get_failure *failure) {
    // A network file system may report a full disk only now.
    if (!is_standard_stream(destination->path) && close(destination->output.descriptor) != 0) {
        fail_writing(failure, destination->path, errno);
    }
    if (destination->temporary[0] == '\0') {
        return;
    }
    if (failure->exit == CLI_EXIT_OK && rename(destination->temporary, destination->target) != 0) {
        fail_writing(failure, destination->path, errno);
    }
    if (failure->exit != CLI_EXIT_OK) {
        unlink(destination->temporary);
    }
}
