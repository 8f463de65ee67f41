// A toy parser that takes a narrow, safe part of HTTP. TOY_FLAWS, in the environment, names the
// ways in which it goes wrong.
#include "fuzz/adapter.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-." DIGITS

typedef struct {
    const uint8_t *at;
    const uint8_t *end;
    char line[256];
    unsigned lengths;
    unsigned codings;
    unsigned hosts;
    uint64_t length;
} toy;

static bool has_flaw(const char *name) {
    const char *const flaws = getenv("TOY_FLAWS");
    return flaws != NULL && strstr(flaws, name) != NULL;
}

static bool consists_of(const char *text, const char *bytes) {
    return text[0] != '\0' && text[strspn(text, bytes)] == '\0';
}

static bool read_line(toy *self) {
    size_t size = 0;
    while (self->at < self->end && *self->at >= ' ' && *self->at <= '~' &&
           size + 1 < sizeof self->line) {
        self->line[size++] = (char)*self->at++;
    }
    self->line[size] = '\0';
    const bool ends = self->end - self->at >= 2 && memcmp(self->at, "\r\n", 2) == 0;
    self->at += ends ? 2 : 0;
    return ends;
}

static bool read_data(toy *self, uint64_t size, spec_bytes *body) {
    if (size > (uint64_t)(self->end - self->at)) {
        return false;
    }
    spec_bytes_append(body, self->at, size);
    self->at += size;
    return true;
}

static bool read_length(toy *self, const char *value) {
    uint64_t length = 0;
    for (const char *digit = value; *digit != '\0'; digit++) {
        length = length * 10 + (uint64_t)(*digit - '0');
    }
    length = has_flaw("narrow-length") ? (uint32_t)length : length;
    self->length = self->lengths++ == 0 ? length : self->length;
    return consists_of(value, DIGITS) && (strlen(value) < 19 || has_flaw("lengths-wrap")) &&
           (self->lengths == 1 || has_flaw("first-length-wins"));
}

static bool read_field(toy *self) {
    char *value = self->line;
    const char *const name = strsep(&value, ":");
    if (value == NULL || !consists_of(name, NAME_BYTES)) {
        return false;
    }
    value += strspn(value, " ");
    if (strcasecmp(name, "content-length") == 0) {
        return read_length(self, value);
    }
    if (strcasecmp(name, "transfer-encoding") == 0) {
        return ++self->codings == 1 && strcasecmp(value, "chunked") == 0;
    }
    if (strcasecmp(name, "host") == 0) {
        return ++self->hosts == 1 && consists_of(value, NAME_BYTES);
    }
    return strcasecmp(name, "connection") != 0;
}

static bool read_chunks(toy *self, spec_bytes *body) {
    for (uint64_t size = 1; size > 0;) {
        if (!read_line(self) || !consists_of(self->line, DIGITS "abcdefABCDEF")) {
            return false;
        }
        size = strtoull(self->line, NULL, 16);
        if (!read_data(self, size, body) || !read_line(self) || self->line[0] != '\0') {
            return false;
        }
    }
    return true;
}

static bool read_head(toy *self, bool is_request) {
    bool fits = read_line(self);
    if (is_request) {
        fits &=
            strcmp(self->line, "GET / HTTP/1.1") == 0 || strcmp(self->line, "POST / HTTP/1.1") == 0;
    } else {
        fits &= strncmp(self->line, "HTTP/1.1 200 ", strlen("HTTP/1.1 200 ")) == 0;
    }
    while (fits && (fits = read_line(self)) && self->line[0] != '\0') {
        fits = read_field(self);
    }
    return fits && (is_request ? self->hosts : self->lengths + self->codings) > 0 &&
           (self->lengths == 0 || self->codings == 0 || has_flaw("beats"));
}

static bool read_message(void *parser, const spec_input *input, spec_request request,
                         spec_message *message) {
    (void)parser;
    const bool is_request = input->direction == SPEC_REQUESTS;
    toy self = {.at = input->bytes + message->start, .end = input->bytes + input->length};
    bool read = (is_request || request.method == SPEC_METHOD_PLAIN) && read_head(&self, is_request);
    if (self.codings > 0 && !(self.lengths > 0 && has_flaw("length-beats-chunked"))) {
        read = read && read_chunks(&self, &message->body);
    } else {
        read = read && read_data(&self, self.length, &message->body);
    }
    message->verdict = read ? SPEC_OK : SPEC_REFUSED;
    message->status = is_request ? 0 : 200;
    message->end = (uint64_t)(self.at - input->bytes);
    return read;
}

static void run(const spec_input *input, spec_transcript *transcript) {
    fuzz_read_messages(input, transcript, read_message, NULL);
}

const fuzz_adapter fuzz_own_adapter = {
    .name = "toy",
    .version = "2",
    .unreported =
        ~(unsigned)(SPEC_ASPECT_VERDICT | SPEC_ASPECT_STATUS | SPEC_ASPECT_BODY | SPEC_ASPECT_END),
    .run = run,
    .reads_requests = true,
};
