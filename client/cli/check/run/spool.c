#include "client/cli/check/run/spool.h"

#include "client/cli/options.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SEGMENT = 4 << 20,
    USUAL_RECORD = 256, // One read takes this much, and so nearly always the whole record.
};

// Its URL follows it.
typedef struct {
    uint64_t next;
    spool_item item;
} record;

// Records are addressed by their place in the file. The segment being filled is only in `buffer`,
// and one whose records have all been popped is used again, so the file is no larger than it need
// be.
struct check_spool {
    int file; // or -1
    int open_error, error;
    uint32_t *live_records;
    size_t segment_count;
    size_t current;
    size_t used;
    char popped[sizeof(record) + SPOOL_LONGEST_URL];
    char buffer[SEGMENT];
};

// Not /tmp, which is often memory.
const char *spool_folder(void) {
    const char *const folder = getenv("TMPDIR");
    return folder != NULL && *folder != '\0' ? folder : "/var/tmp";
}

check_spool *spool_new(void) {
    check_spool *const spool = allocated(calloc(1, sizeof *spool));
    spool->live_records = allocated(calloc(1, sizeof *spool->live_records));
    spool->segment_count = 1;
    // Later, sockets may have every descriptor. A failure matters only if the file is ever needed.
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/hardframe-XXXXXX", spool_folder());
    spool->file = mkostemp(path, O_CLOEXEC);
    spool->open_error = spool->file >= 0 && unlink(path) == 0 ? 0 : errno;
    return spool;
}

static bool write_at(const check_spool *spool, const void *bytes, size_t size, uint64_t place) {
    errno = spool->file < 0 ? spool->open_error : ENOSPC; // What a short write to a file means.
    return spool->file >= 0 && pwrite(spool->file, bytes, size, (off_t)place) == (ssize_t)size;
}

static bool next_segment(check_spool *spool) {
    if (spool->live_records[spool->current] > 0 &&
        !write_at(spool, spool->buffer, SEGMENT, (uint64_t)spool->current * SEGMENT)) {
        return false;
    }
    spool->used = 0;
    spool->current = 0;
    while (spool->current < spool->segment_count && spool->live_records[spool->current] > 0) {
        spool->current++;
    }
    if (spool->current == spool->segment_count) {
        spool->live_records = allocated(
            reallocarray(spool->live_records, ++spool->segment_count, sizeof *spool->live_records));
        spool->live_records[spool->current] = 0;
    }
    return true;
}

int spool_error(const check_spool *spool) {
    return spool->error;
}

static bool fail(check_spool *spool) {
    spool->error = errno;
    return false;
}

static bool append(check_spool *spool, spool_queue *queue, spool_queue back) {
    if (queue->count == 0) {
        queue->first = back.first;
    } else if (queue->last / SEGMENT == spool->current) {
        memcpy(spool->buffer + queue->last % SEGMENT, &back.first, sizeof back.first);
    } else if (!write_at(spool, &back.first, sizeof back.first, queue->last)) {
        return fail(spool);
    }
    queue->last = back.last;
    queue->count += back.count;
    return true;
}

void spool_join(check_spool *spool, spool_queue *queue, spool_queue *back) {
    append(spool, queue, *back);
    *back = (spool_queue){0};
}

bool spool_push(check_spool *spool, spool_queue *queue, const spool_item *item) {
    if (spool->used + sizeof(record) + item->url.size > SEGMENT && !next_segment(spool)) {
        return fail(spool);
    }
    const uint64_t place = (uint64_t)spool->current * SEGMENT + spool->used;
    const record added = {.item = *item};
    memcpy(spool->buffer + spool->used, &added, sizeof added);
    memcpy(spool->buffer + spool->used + sizeof added, item->url.bytes, item->url.size);
    spool->used += sizeof added + item->url.size;
    spool->live_records[spool->current]++;
    return append(spool, queue, (spool_queue){place, place, 1});
}

bool spool_pop(check_spool *spool, spool_queue *queue, spool_item *item) {
    const uint64_t place = queue->first;
    const char *bytes = spool->buffer + place % SEGMENT;
    record taken = {0};
    if (place / SEGMENT != spool->current) {
        bytes = spool->popped;
        errno = EIO; // What a short read means.
        const ssize_t got = pread(spool->file, spool->popped, USUAL_RECORD, (off_t)place);
        memcpy(&taken, bytes, sizeof taken);
        const ssize_t size = (ssize_t)(sizeof taken + taken.item.url.size);
        if (got < (ssize_t)sizeof taken ||
            (got < size && pread(spool->file, spool->popped, (size_t)size, (off_t)place) < size)) {
            return fail(spool);
        }
    }
    memcpy(&taken, bytes, sizeof taken);
    *item = taken.item;
    item->url.bytes = bytes + sizeof taken;
    spool->live_records[place / SEGMENT]--;
    queue->first = taken.next;
    queue->count--;
    return true;
}
