#include "client/cli/get/destination.h"

#include "client/cli/get/settings.h"
#include "client/cli/path.h"
#include "client/cli/pipe.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_path(get_destination *destination) {
    const char *const path = destination->path;
    // By the given path, so that the kernel's rules on following links apply.
    struct stat about;
    const bool exists = stat(path, &about) == 0;
    if (!exists && errno != ENOENT) {
        return -1;
    }
    destination->replaces = !exists || (S_ISREG(about.st_mode) && path_stream(path) < 0);
    return destination->replaces ? replacement_open(&destination->replacement, path, exists)
                                 : path_open_output(path);
}

bool destination_open(get_destination *destination, const char *path, get_failure *failure) {
    destination->path = path != NULL ? path : "-";
    destination->replaces = false;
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
    const int descriptor = destination->output.descriptor;
    if (destination->replaces) {
        replacement_close(&destination->replacement, descriptor, failure);
    } else if (!is_standard_stream(destination->path) && close(descriptor) != 0) {
        fail_writing(failure, destination->path, errno);
    }
}
