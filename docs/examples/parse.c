/* Reads one response from standard input, and prints its status, Content-Type and body. */
#include <hardframe.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void print_head(const hf_parser *parser, const hf_section *head) {
    printf("status %d\n", parser->response.status);
    const hf_field *type = hf_find_field(head, "content-type", strlen("content-type"), NULL);
    if (type != NULL) {
        printf("type %.*s\n", (int)type->value.length, head->bytes + type->value.offset);
    }
}

int main(void) {
    static char buffer[HF_DEFAULT_HEAD_BYTES + 1]; /* Room to see a head pass its limit. */
    size_t start = 0;                              /* The unconsumed bytes are start to end. */
    size_t end = 0;
    hf_field fields[HF_DEFAULT_FIELDS];
    hf_parser parser;
    hf_parser_init(&parser, fields, HF_DEFAULT_FIELDS, NULL);
    hf_expect(&parser, HF_REQUEST_PLAIN);

    for (;;) {
        hf_span spans[16];
        hf_result result;
        hf_event event = hf_parse(&parser, buffer + start, end - start, spans, 16, &result);
        start += result.consumed;

        if (event == HF_EVENT_NEED_MORE) {
            if (start > 0) {
                end -= start;
                memmove(buffer, buffer + start, end);
                start = 0;
            }
            const ssize_t got = read(STDIN_FILENO, buffer + end, sizeof buffer - end);
            if (got < 0) {
                perror("read");
                return 1;
            }
            end += (size_t)got;
            event = got == 0 ? hf_finish(&parser, &result) : event;
        }

        switch (event) {
        case HF_EVENT_NEED_MORE:
        case HF_EVENT_INTERIM:
            break;
        case HF_EVENT_HEAD:
            print_head(&parser, &result.section);
            break;
        case HF_EVENT_BODY:
            for (size_t index = 0; index < result.span_count; index++) {
                fwrite(spans[index].bytes, 1, spans[index].size, stdout);
            }
            break;
        case HF_EVENT_END:
        case HF_EVENT_SWITCHED:
            return 0;
        case HF_EVENT_REFUSED:
            fprintf(stderr, "byte %" PRIu64 ": %s [%s]\n", parser.refusal.offset,
                    hf_refusal_message(&parser.refusal), hf_rule_name(parser.refusal.rule));
            return 1;
        case HF_EVENT_TRUNCATED:
        case HF_EVENT_NO_RESPONSE:
            fputs("the input ended early\n", stderr);
            return 1;
        }
    }
}
