#include "client/cli/get/upload.h"

#include "client/cli/pipe.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

// Blocking here would hide an early response. Standard input is shared with other processes, so it
// is polled rather than made non-blocking.
static hf_produced produce(void *context, void *buffer, size_t capacity, size_t *size) {
    get_upload *const upload = context;
    struct pollfd input = {.fd = upload->descriptor, .events = POLLIN};
    if (upload->regular || poll(&input, 1, 0) > 0) {
        const ssize_t count = read(upload->descriptor, buffer, capacity);
        if (count >= 0) {
            *size = (size_t)count;
            return count > 0 ? HF_PRODUCED_DATA : HF_PRODUCED_END;
        }
        if (errno != EAGAIN && errno != EINTR) {
            upload->error = errno;
            return HF_PRODUCED_FAILURE;
        }
    }
    upload->starved = true;
    return HF_PRODUCED_PAUSE;
}

static void release(void *context) {
    const get_upload *const upload = context;
    if (upload->descriptor != STDIN_FILENO) {
        close(upload->descriptor);
    }
}

static bool attach_stream(get_upload *upload, const get_settings *settings, hf_request *request,
                          get_failure *failure) {
    const char *const path = settings->upload_path;
    struct stat about;
    if (fstat(upload->descriptor, &about) != 0) {
        return fail_reading(failure, path, errno);
    }
    if (S_ISDIR(about.st_mode)) {
        return fail_reading(failure, path, EISDIR);
    }
    if (settings->url_count > 1) {
        return fail(failure, CLI_EXIT_TROUBLE, HF_ERROR_INVALID_REQUEST,
                    "-T %s can be read only once, so it takes one URL", path);
    }
    pipe_widen(upload->descriptor);
    upload->regular = S_ISREG(about.st_mode);
    // Files in /proc have content but no size.
    const off_t start = upload->regular ? lseek(upload->descriptor, 0, SEEK_CUR) : -1;
    const uint64_t length =
        start >= 0 && about.st_size > start ? (uint64_t)(about.st_size - start) : HF_NO_LENGTH;
    return hf_request_set_producer(request, length, produce, release, upload) == HF_OK ||
           fail_reading(failure, path, ENOMEM);
}

bool upload_attach(get_upload *upload, const get_settings *settings, hf_request *request,
                   get_failure *failure) {
    const char *const path = settings->upload_path;
    if (path == NULL) {
        return true;
    }
    upload->descriptor = STDIN_FILENO;
    if (!is_standard_stream(path)) {
        // A named pipe is opened only once, or its writer would lose its reader in between.
        struct stat about;
        if (stat(path, &about) == 0 && S_ISREG(about.st_mode) &&
            hf_request_set_body_file(request, path) == HF_OK) {
            return true;
        }
        upload->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
        if (upload->descriptor < 0) {
            return fail_reading(failure, path, errno);
        }
    }
    if (!attach_stream(upload, settings, request, failure)) {
        release(upload);
        return false;
    }
    return true;
}

const char *upload_name(const get_settings *settings) {
    const char *const path = settings->upload_path;
    return path != NULL && !is_standard_stream(path) ? basename(path) : NULL;
}
