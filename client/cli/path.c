#include "client/cli/path.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40, // as in the kernel
};

static bool move_to(path_end *end, const char *path) {
    if (snprintf(end->whole, PATH_MAX, "%s%s", path[0] == '/' ? "" : end->folder, path) >=
        PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    stpcpy(end->folder, end->whole);
    strrchr(end->folder, '/')[1] = '\0';
    struct statfs system;
    end->in_proc = statfs(end->folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
    return true;
}

bool path_follow(const char *path, path_end *end) {
    stpcpy(end->folder, "./");
    char link[PATH_MAX];
    for (int count = 0; move_to(end, count == 0 ? path : link); count++) {
        const ssize_t size = end->in_proc ? -1 : readlink(end->whole, link, sizeof link - 1);
        if (size <= 0) {
            return true;
        }
        if (count == MOST_LINKS) {
            errno = ELOOP;
            break;
        }
        link[size] = '\0';
    }
    return false;
}

bool path_ends_in_proc(const char *path) {
    path_end end;
    return path_follow(path, &end) && end.in_proc;
}

int path_stream(const char *path) {
    path_end end;
    if (!path_follow(path, &end) || !end.in_proc) {
        return -1;
    }
    const int descriptor = (int)strtol(basename(end.whole), NULL, 10);
    struct stat named;
    struct stat own;
    if (stat(path, &named) != 0 || fstat(descriptor, &own) != 0 || named.st_dev != own.st_dev ||
        named.st_ino != own.st_ino) {
        return -1;
    }
    const bool standard = descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO;
    return standard || (fcntl(descriptor, F_GETFL) & O_APPEND) != 0 ? descriptor : -1;
}

int path_open_output(const char *path) {
    const int stream = path_stream(path);
    return stream >= 0
               ? fcntl(stream, F_DUPFD_CLOEXEC, 0)
               : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, DEFFILEMODE);
}

bool path_can_write(const char *path) {
    struct stat about;
    if (stat(path, &about) == 0) {
        errno = EISDIR;
        return !S_ISDIR(about.st_mode) && access(path, W_OK) == 0;
    }
    path_end end;
    return errno == ENOENT && path_follow(path, &end) && access(end.folder, W_OK) == 0;
}
