#include "tests/bench/parser/workloads.h"

#include "tests/support/random.h"

#include <ctype.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    GENERATED_HEADS = 2500,
    HEAD_VISITS = 20000,
    /* Each workload is cut short at about this size, and a round at ten times as much. */
    WORKLOAD_BYTES = 1200000,
};

static void *checked(void *allocation) {
    if (allocation == NULL) {
        err(2, "out of memory");
    }
    return allocation;
}

static void write_text(FILE *out, uint64_t *seed, size_t length, const char *alphabet) {
    for (const size_t choices = strlen(alphabet); length > 0; length--) {
        fputc(alphabet[random_below(seed, choices)], out);
    }
}

static void write_name(FILE *out, const char *name, head_shape shape) {
    for (; *name != '\0'; name++) {
        fputc(shape == HEADS_LOWER_CASE ? tolower(*name) : *name, out);
    }
}

typedef struct {
    const char *name;
    size_t shortest, longest;
} field_kind;

static void write_field(FILE *out, uint64_t *seed, const field_kind *kind, head_shape shape) {
    static const char *const before[] = {": x", ":x", ":  x", ":\tx"};
    static const char *const after[] = {"\r\n", " \r\n", "  \t\r\n"};
    const bool padded = shape == HEADS_PADDED;
    write_name(out, kind->name, shape);
    if (padded && random_below(seed, 4) == 0) {
        fputs(": \r\n", out);
        return;
    }
    fputs(before[padded ? random_below(seed, 4) : 0], out);
    const size_t length = shape == HEADS_HUGE ? random_between(seed, 2500, 3300)
                                              : random_between(seed, kind->shortest, kind->longest);
    write_text(out, seed, length - 1, "abcdefghijklmnopqrstuvwxyzABCDEF0123456789-=/;:,.");
    fputs(after[padded ? random_below(seed, 3) : 0], out);
}

static void write_ordinary_field(FILE *out, uint64_t *seed, head_shape shape) {
    static const field_kind kinds[] = {
        {"Date", 29, 29},
        {"Server", 5, 24},
        {"Content-Type", 9, 31},
        {"Cache-Control", 7, 48},
        {"ETag", 12, 40},
        {"Last-Modified", 29, 29},
        {"Expires", 1, 29},
        {"Vary", 6, 30},
        {"Set-Cookie", 40, 220},
        {"Accept-Ranges", 5, 5},
        {"Age", 1, 6},
        {"Via", 10, 60},
        {"x-request-id", 16, 36},
        {"strict-transport-security", 16, 44},
        {"Content-Encoding", 2, 4},
        {"access-control-allow-origin", 1, 30},
        {"X-Cache", 3, 20},
        {"X-Frame-Options", 4, 10},
    };
    write_field(out, seed, &kinds[random_below(seed, sizeof kinds / sizeof kinds[0])], shape);
}

static size_t field_count_for(head_shape shape, uint64_t *seed) {
    if (shape == HEADS_CROWDED) {
        return random_between(seed, 100, 254);
    }
    return shape == HEADS_TINY ? 0 : random_between(seed, 3, 10) + random_below(seed, 9);
}

static void write_head(FILE *out, uint64_t *seed, head_shape shape) {
    static const char *const statuses[] = {
        "200 OK", "200 OK",    "200 OK",           "200 OK",        "200 OK",
        "200 OK", "302 Found", "304 Not Modified", "404 Not Found", "301 Moved Permanently",
    };
    fprintf(out, "HTTP/1.1 %s\r\n", statuses[random_below(seed, 10)]);
    const size_t count = field_count_for(shape, seed);
    if (count == 0) {
        fputs(random_below(seed, 2) == 0 ? "Content-Length: 0\r\n\r\n" : "\r\n", out);
        return;
    }
    const size_t framing_at = random_below(seed, count + 1);
    const size_t connection_at = random_below(seed, count + count / 2);
    for (size_t index = 0; index < count; index++) {
        if (index == framing_at && random_below(seed, 4) == 0) {
            write_name(out, "Transfer-Encoding", shape);
            fputs(": chunked\r\n", out);
        } else if (index == framing_at) {
            write_name(out, "Content-Length", shape);
            fprintf(out, ": %zu\r\n", random_below(seed, (size_t)1 << random_between(seed, 4, 20)));
        }
        if (index == connection_at) {
            write_name(out, "Connection", shape);
            fprintf(out, ": %s\r\n", random_below(seed, 5) == 0 ? "close" : "keep-alive");
        }
        write_ordinary_field(out, seed, shape);
    }
    fputs("\r\n", out);
}

static void write_request(FILE *out, uint64_t *seed) {
    static const char *const methods[] = {"GET", "GET", "GET", "GET", "GET", "GET", "POST", "HEAD"};
    static const field_kind kinds[] = {
        {"User-Agent", 60, 130}, {"Accept", 3, 110},         {"Accept-Encoding", 4, 23},
        {"Referer", 20, 160},    {"Accept-Language", 5, 30}, {"Cookie", 20, 900},
        {"Origin", 16, 36},      {"Sec-Fetch-Mode", 4, 11},  {"If-None-Match", 12, 40},
    };
    fprintf(out, "%s /", methods[random_below(seed, 8)]);
    write_text(out, seed, random_below(seed, (size_t)1 << random_between(seed, 4, 9)),
               "abcdefghijklmnopqrstuvwxyz0123456789//..-_?&=%");
    fputs(" HTTP/1.1\r\nHost: ", out);
    write_text(out, seed, random_between(seed, 8, 30), "abcdefghijklmnopqrstuvwxyz0123..-");
    fputs(random_below(seed, 8) == 0 ? ":8080\r\n" : "\r\n", out);
    fputs(random_below(seed, 2) == 0 ? "Connection: keep-alive\r\n" : "", out);
    for (size_t kind = 0; kind < sizeof kinds / sizeof kinds[0]; kind++) {
        if (random_below(seed, 4) != 0) {
            write_field(out, seed, &kinds[kind], HEADS_REQUESTS);
        }
    }
    fputs("\r\n", out);
}

static void copy_file(const char *path, FILE *out) {
    FILE *const file = fopen(path, "rb");
    if (file == NULL) {
        err(2, "%s", path);
    }
    char block[4096];
    while (!feof(file) && !ferror(file)) {
        fwrite(block, 1, fread(block, 1, sizeof block, file), out);
    }
    fclose(file);
}

/* `starts` has an entry for each item and one for the end. It is freed. */
static void plan_visits(workload *work, size_t *starts, size_t passes) {
    work->passes = passes;
    work->visits = passes * work->count;
    work->order = checked(calloc(work->visits, sizeof *work->order));
    for (size_t visit = 0; visit < work->visits; visit++) {
        const size_t *const start = &starts[visit % work->count];
        work->order[visit] = (item){work->bytes + start[0], start[1] - start[0]};
    }
    work->expected *= passes;
    free(starts);
}

workload make_heads(const char *path, head_shape shape) {
    workload work = {.requests = shape == HEADS_REQUESTS};
    FILE *const out = checked(open_memstream(&work.bytes, &work.size));
    uint64_t seed = 2;
    for (int index = 0; path == NULL && index < GENERATED_HEADS && ftell(out) < WORKLOAD_BYTES;
         index++) {
        if (work.requests) {
            write_request(out, &seed);
        } else {
            write_head(out, &seed, shape);
        }
    }
    if (path != NULL) {
        copy_file(path, out);
    }
    fclose(out);

    size_t *const starts = checked(calloc(work.size / 4 + 1, sizeof *starts));
    for (size_t start = 0; start < work.size || work.count == 0;) {
        const char *const head = work.bytes + start;
        const char *const end = memmem(head, work.size - start, "\r\n\r\n", 4);
        if (end == NULL || end - head < (ptrdiff_t)strlen("HTTP/1.1 200")) {
            errx(2, "%s: no whole head at byte %zu", path, start);
        }
        const char *const second_word = head + strcspn(head, " ") + 1;
        work.expected += work.requests ? strcspn(second_word, " ") : strtoul(second_word, NULL, 10);
        for (const char *byte = head; byte < end; byte++) {
            work.expected += *byte == '\n';
        }
        start = (size_t)(end - work.bytes) + 4;
        starts[++work.count] = start;
    }
    const size_t by_count = HEAD_VISITS / work.count;
    const size_t by_size = (size_t)WORKLOAD_BYTES * 10 / (work.size + 1);
    plan_visits(&work, starts, (by_count < by_size ? by_count : by_size) + 1);
    return work;
}

/* Returns the size of its data. */
static size_t write_chunk(FILE *out, uint64_t *seed, body_shape shape) {
    const size_t size = random_between(seed, shape.smallest, shape.largest);
    fprintf(out, shape.coding == BODY_COUNTED ? "Content-Length: %.*zu\r\n" : "%.*zx",
            shape.coding == BODY_PADDED ? 8 : 1, size);
    if (shape.coding == BODY_EXTENDED || shape.coding == BODY_PADDED) {
        fputs(";signature=", out);
        write_text(out, seed, random_between(seed, 8, 40), "0123456789abcdef");
    }
    fputs("\r\n", out);
    write_text(out, seed, size, "abcdefgh 0123\r\n");
    fputs(shape.coding == BODY_COUNTED ? "" : "\r\n", out);
    return size;
}

workload make_responses(body_shape shape, size_t *chunk_count) {
    static const char *const endings[] = {
        [BODY_COUNTED] = "",
        [BODY_CHUNKED] = "0\r\n\r\n",
        [BODY_EXTENDED] = "0\r\n\r\n",
        [BODY_PADDED] = "0\r\n\r\n",
        [BODY_TRAILED] = "0\r\nServer-Timing: total;dur=12\r\n\r\n",
    };
    workload work = {0};
    size_t *const starts = checked(calloc(WORKLOAD_BYTES / 32, sizeof *starts));
    FILE *const out = checked(open_memstream(&work.bytes, &work.size));
    uint64_t seed = 3;
    *chunk_count = 0;
    while (starts[work.count] < WORKLOAD_BYTES) {
        fputs("HTTP/1.1 200 OK\r\n", out);
        for (size_t fields = random_between(&seed, 0, shape.most_fields); fields > 0; fields--) {
            write_ordinary_field(out, &seed, HEADS_TYPICAL);
        }
        fputs(shape.coding == BODY_COUNTED ? "" : "Transfer-Encoding: chunked\r\n\r\n", out);
        for (const uint64_t enough = work.expected + shape.body_bytes; work.expected < enough;
             ++*chunk_count) {
            work.expected += write_chunk(out, &seed, shape);
        }
        fputs(endings[shape.coding], out);
        starts[++work.count] = (size_t)ftell(out);
    }
    fclose(out);
    plan_visits(&work, starts, 1);
    return work;
}

void free_workload(workload *work) {
    free(work->bytes);
    free(work->order);
}
