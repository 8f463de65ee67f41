// Usage: PROGRAM [NAME]
// Makes a child process of a C adapter: the first of the lineup, or the one with that name.
#include "fuzz/diff/protocol.h"
#include "fuzz/harness/input.h"
#include "fuzz/scoreboard/lineup.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void print_hex(FILE *out, const char *key, const void *bytes, size_t size) {
    static spec_bytes hex;
    hex.length = 0;
    diff_append_hex(&hex, bytes, size);
    fprintf(out, " %s=%.*s", key, (int)hex.length, size > 0 ? (const char *)hex.data : "");
}

static void print_message(FILE *out, const spec_message *message, unsigned unreported) {
    fprintf(out, " %s", spec_verdict_name(message->verdict));
    if (message->verdict == SPEC_REFUSED && message->rule != NULL) {
        print_hex(out, "error", message->rule, strlen(message->rule));
    }
    if (message->verdict != SPEC_OK) {
        return;
    }
    // The tool passes over what was declared missing, and over 0 or nothing in a start line.
    fprintf(out, " end=%" PRIu64 " status=%u", (unreported & SPEC_ASPECT_END) ? 0 : message->end,
            (unreported & SPEC_ASPECT_STATUS) ? 0 : message->status);
    print_hex(out, "body", message->body.data, message->body.length);
    print_hex(out, "method", message->method.data,
              (unreported & SPEC_ASPECT_METHOD) ? 0 : message->method.length);
    print_hex(out, "target", message->target.data,
              (unreported & SPEC_ASPECT_TARGET) ? 0 : message->target.length);
}

static spec_request request_named(const char *name) {
    spec_request request = {.upgrade = strchr(name, '+') != NULL};
    if (name[0] != 'G') {
        request.method = name[0] == 'H' ? SPEC_METHOD_HEAD : SPEC_METHOD_CONNECT;
    }
    return request;
}

static void answer(FILE *out, const fuzz_adapter *adapter, char *line) {
    static spec_bytes bytes;
    static spec_transcript reading;
    const char *const number = strsep(&line, " \n");
    const char *const direction = strsep(&line, " \n");
    const char *const hex = strsep(&line, " \n");
    bytes.length = 0;
    if (hex == NULL || !diff_append_unhexed(&bytes, hex, strlen(hex))) {
        errx(EXIT_FAILURE, "this program is for hardframe-diff to run");
    }
    spec_request requests[FUZZ_REQUEST_COUNT];
    size_t count = 0;
    while (line != NULL && *line != '\0' && count < FUZZ_REQUEST_COUNT) {
        requests[count++] = request_named(strsep(&line, " \n"));
    }
    // Of its exact size, so that ASan sees a read past the end.
    uint8_t *const exact = fuzz_place(FUZZ_PLACE_HEAP, bytes.data, bytes.length);
    spec_transcript_clear(&reading);
    adapter->run(&(spec_input){exact, bytes.length, spec_default_limits, requests, count,
                               strcmp(direction, "request") == 0 ? SPEC_REQUESTS : SPEC_RESPONSES},
                 &reading);
    fputs(number, out);
    for (size_t index = 0; index < reading.count; index++) {
        print_message(out, &reading.messages[index], adapter->unreported);
    }
    fputc('\n', out);
    fuzz_unplace(FUZZ_PLACE_HEAP, exact);
}

static void greet(FILE *out, const fuzz_adapter *adapter) {
    char name[64];
    snprintf(name, sizeof name, "%s%s%s", adapter->name, adapter->version != NULL ? "/" : "",
             adapter->version != NULL ? adapter->version : "");
    for (char *space = name; (space = strpbrk(space, " \t\r\n")) != NULL;) {
        *space = '-';
    }
    fprintf(out, "parser %s%s%s%s\n", name, adapter->reads_requests ? "" : " no-requests",
            (adapter->unreported & SPEC_ASPECT_END) ? " no-end" : "",
            (adapter->unreported & SPEC_ASPECT_BODY) ? " no-body" : "");
}

int main(int count, char **arguments) {
    const fuzz_adapter *const *adapter = fuzz_lineup;
    while (count > 1 && *adapter != NULL && strcmp((*adapter)->name, arguments[1]) != 0) {
        adapter++;
    }
    if (*adapter == NULL) {
        errx(EXIT_FAILURE, "no adapter has that name");
    }
    // What the parser itself prints must not pass for a reply.
    const int replies = dup(STDOUT_FILENO);
    FILE *const out = replies >= 0 ? fdopen(replies, "w") : NULL;
    if (out == NULL || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
        err(EXIT_FAILURE, "standard output");
    }
    greet(out, *adapter);
    char *line = NULL;
    size_t capacity = 0;
    while (fflush(out) == 0 && getline(&line, &capacity, stdin) > 0) {
        answer(out, *adapter, line);
    }
    free(line);
    return fclose(out) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
