// The toy as a program of its own, which shares none of the tool's code for the protocol. It
// reports no ends, and knows only GET.
#include "fuzz/adapter.h"

#include <stdlib.h>
#include <string.h>

static void answer(char *line) {
    static spec_transcript reading;
    printf("%s", strsep(&line, " "));
    const bool is_request = strcmp(strsep(&line, " "), "request") == 0;
    uint8_t *const bytes = (uint8_t *)line;
    size_t size = 0;
    for (; *line > ' '; line += 2) {
        bytes[size++] = (uint8_t)strtoul((char[]){line[0], line[1], '\0'}, NULL, 16);
    }
    spec_transcript_clear(&reading);
    fuzz_own_adapter.run(
        &(spec_input){bytes, size, .direction = is_request ? SPEC_REQUESTS : SPEC_RESPONSES},
        &reading);
    for (size_t index = 0; index < reading.count; index++) {
        const spec_message *const message = &reading.messages[index];
        printf(" %s body=", spec_verdict_name(message->verdict));
        for (size_t at = 0; at < message->body.length; at++) {
            printf("%02X", message->body.data[at]);
        }
    }
    printf("\r\n");
}

int main(void) {
    puts("parser toy no-end no-head no-connect");
    char *line = NULL;
    size_t capacity = 0;
    while (fflush(stdout) == 0 && getline(&line, &capacity, stdin) > 0) {
        answer(line);
    }
    free(line);
    return EXIT_SUCCESS;
}
