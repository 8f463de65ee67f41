#include "client/cli/get/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

// Unlike mkstemp, this lets the umask or the folder's default ACL decide a new file's rights.
static int create_in(const char *folder, mode_t mode, char name[PATH_MAX]) {
    uint64_t number = 0;
    if (getrandom(&number, sizeof number, 0) < 0) {
        return -1;
    }
    if (snprintf(name, PATH_MAX, "%s.hardframe-%016" PRIx64, folder, number) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return -1;
    }
    return open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
}

int replacement_open(get_replacement *replacement, const char *path, bool exists) {
    replacement->path = path;
    // A rename would get past a read-only file's protection.
    if (!path_follow(path, &replacement->target) || (exists && access(path, W_OK) != 0)) {
        return -1;
    }
    const mode_t mode = exists ? S_IRUSR | S_IWUSR : DEFFILEMODE;
    const int descriptor = create_in(replacement->target.folder, mode, replacement->temporary);
    replacement->beside = descriptor >= 0;
    if (replacement->beside || !exists) {
        return descriptor;
    }
    const char *const chosen = getenv("TMPDIR");
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/", chosen != NULL && *chosen != '\0' ? chosen : "/var/tmp");
    return create_in(folder, mode, replacement->temporary);
}

// These vouch for the old content, and a write in place would void them too.
static bool belongs_to_content(const char *attribute) {
    return strcmp(attribute, "security.capability") == 0 ||
           strcmp(attribute, "security.ima") == 0 || strcmp(attribute, "security.evm") == 0;
}

// ACLs and security labels are among them.
static bool copy_attributes(const char *from, int to) {
    static char names[XATTR_LIST_MAX];
    static char value[XATTR_SIZE_MAX];
    // The folder may have handed down an ACL that the old file does not have.
    if (fremovexattr(to, "system.posix_acl_access") != 0 && errno != ENODATA && errno != ENOTSUP) {
        return false;
    }
    const ssize_t size = listxattr(from, names, sizeof names);
    if (size < 0) {
        return errno == ENOTSUP;
    }
    for (const char *name = names; name < names + size; name += strlen(name) + 1) {
        if (belongs_to_content(name)) {
            continue;
        }
        const ssize_t length = getxattr(from, name, value, sizeof value);
        if (length < 0 || fsetxattr(to, name, value, (size_t)length, 0) != 0) {
            return false;
        }
    }
    return true;
}

// Whether the new file now differs from the old only in its content, and in having no set-ID bit.
static bool take_identity(int descriptor, const char *path) {
    struct stat old;
    if (stat(path, &old) != 0) {
        return errno == ENOENT;
    }
    return old.st_nlink == 1 && fchown(descriptor, old.st_uid, old.st_gid) == 0 &&
           copy_attributes(path, descriptor) && fchmod(descriptor, old.st_mode & ACCESSPERMS) == 0;
}

// A network file system may report a full disk only now. Some others have nothing to sync.
static bool sync_file(int descriptor) {
    return fsync(descriptor) == 0 || errno == EINVAL;
}

// Changes no byte, so that a full disk leaves the old content whole.
static bool prepare(int descriptor, off_t size) {
    struct stat old;
    if (fstat(descriptor, &old) != 0 || (fallocate(descriptor, FALLOC_FL_KEEP_SIZE, 0, size) != 0 &&
                                         (errno == ENOSPC || errno == EDQUOT))) {
        return false;
    }
    if ((old.st_mode & (S_ISUID | S_ISGID)) != 0) {
        fchmod(descriptor, old.st_mode & ACCESSPERMS); // Anyone's write but root's drops them.
    }
    return true;
}

static bool copy_content(int from, int to, off_t size) {
    for (off_t done = 0; done < size;) {
        errno = EIO; // if it ends early
        if (sendfile(to, from, &done, (size_t)(size - done)) <= 0 && errno != EINTR) {
            return false;
        }
    }
    return ftruncate(to, size) == 0 && sync_file(to);
}

static void write_in_place(const get_replacement *replacement, int from, get_failure *failure) {
    const off_t size = lseek(from, 0, SEEK_END);
    // With O_CREAT, the kernel can refuse a file that another user has planted in /tmp.
    const int to = open(replacement->path, O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    if (to < 0 || !prepare(to, size)) {
        fail_writing(failure, replacement->path, errno);
        unlink(replacement->temporary);
    } else if (copy_content(from, to, size)) {
        unlink(replacement->temporary);
    } else {
        fail(failure, CLI_EXIT_TROUBLE, HF_ERROR_IO, "cannot write to %s: %s; the body is in %s",
             replacement->path, strerror(errno), replacement->temporary);
    }
    if (to >= 0) {
        close(to);
    }
}

void replacement_close(const get_replacement *replacement, int descriptor, get_failure *failure) {
    const bool renamable = failure->exit == CLI_EXIT_OK && replacement->beside &&
                           take_identity(descriptor, replacement->path);
    if (failure->exit == CLI_EXIT_OK && !sync_file(descriptor)) {
        fail_writing(failure, replacement->path, errno);
    }
    if (failure->exit != CLI_EXIT_OK) {
        unlink(replacement->temporary);
    } else if (!renamable || rename(replacement->temporary, replacement->target.whole) != 0) {
        write_in_place(replacement, descriptor, failure); // A mount point refuses a rename.
    }
    close(descriptor);
}
