/* Where a request's body comes from. */
#include "client/base/memory.h"
#include "client/request/message.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* `copied` goes into the body's own allocation. */
static hf_status set_body(hf_request *request, const hf_body *model, hf_span copied) {
    hf_message *const message = hf_request_edit(request);
    hf_body *const body = message != NULL && copied.size < SIZE_MAX / 2
                              ? hf_reallocate(NULL, sizeof *body + copied.size)
                              : NULL;
    if (body == NULL) {
        return HF_NO_RESOURCES;
    }
    *body = *model;
    atomic_init(&body->references, 1);
    if (copied.size > 0) {
        body->bytes = memcpy(body + 1, copied.bytes, copied.size);
    }
    hf_body_release(message->body);
    message->body = body;
    return HF_OK;
}

hf_status hf_request_copy_body(hf_request *request, hf_span bytes) {
    return set_body(request, &(hf_body){.kind = HF_BODY_MEMORY, .length = bytes.size}, bytes);
}

hf_status hf_request_lend_body(hf_request *request, hf_span bytes, hf_release *release,
                               void *context) {
    const hf_body body = {.kind = HF_BODY_MEMORY,
                          .length = bytes.size,
                          .bytes = bytes.bytes,
                          .release = release,
                          .context = context};
    return set_body(request, &body, (hf_span){0});
}

hf_status hf_request_set_producer(hf_request *request, uint64_t length, hf_producer *produce,
                                  hf_release *release, void *context) {
    if (produce == NULL || (length > INT64_MAX && length != HF_NO_LENGTH)) {
        return HF_BAD_OPTION;
    }
    const hf_body body = {.kind = HF_BODY_PRODUCER,
                          .length = length,
                          .produce = produce,
                          .release = release,
                          .context = context};
    return set_body(request, &body, (hf_span){0});
}

hf_status hf_request_set_body_file(hf_request *request, const char *path) {
    /* Without O_NONBLOCK, opening a pipe would wait for its writer before we could refuse it. */
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0) {
        return HF_BAD_BODY_FILE;
    }
    struct stat about;
    char first = 0;
    hf_status status = HF_BAD_BODY_FILE;
    int cause = ESPIPE;
    if (fstat(file, &about) != 0) {
        cause = errno;
    } else if (S_ISDIR(about.st_mode)) {
        cause = EISDIR;
    } else if (S_ISREG(about.st_mode) && (about.st_size > 0 || pread(file, &first, 1, 0) == 0)) {
        /* The test of an empty file catches those in /proc, which have content but no size. */
        const hf_body body = {
            .kind = HF_BODY_FILE, .length = (uint64_t)about.st_size, .file = file};
        status = set_body(request, &body, (hf_span){0});
    }
    if (status != HF_OK) {
        close(file);
        errno = cause;
    }
    return status;
}

bool hf_message_is_replayable(const hf_message *message) {
    return message->body == NULL || message->body->kind != HF_BODY_PRODUCER;
}

bool hf_message_is_chunked(const hf_message *message) {
    return message->trailers.size > 0 ||
           (message->body != NULL && message->body->length == HF_NO_LENGTH);
}
