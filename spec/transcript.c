#include "spec/transcript.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    KEPT_ITEMS = 1 << 12,
    ITEM_BYTES = 64,
};

void spec_transcript_clear(spec_transcript *transcript) {
    // Or in a long run every slot would come to hold the most that any input has needed.
    size_t items = transcript->count;
    for (size_t index = 0; index < transcript->count; index++) {
        const spec_message *const message = &transcript->messages[index];
        items +=
            message->fields.count + message->trailers.count + message->body.length / ITEM_BYTES;
    }
    if (items > KEPT_ITEMS) {
        spec_transcript_free(transcript);
    }
    transcript->count = 0;
    transcript->no_response = false;
}

static void free_fields(spec_fields *fields) {
    for (size_t index = 0; index < fields->capacity; index++) {
        spec_bytes_free(&fields->items[index].name);
        spec_bytes_free(&fields->items[index].value);
    }
    free(fields->items);
}

void spec_message_free(spec_message *message) {
    spec_bytes_free(&message->reason);
    spec_bytes_free(&message->body);
    spec_bytes_free(&message->method);
    spec_bytes_free(&message->target);
    spec_bytes_free(&message->path);
    spec_bytes_free(&message->host);
    spec_bytes_free(&message->port);
    free_fields(&message->fields);
    free_fields(&message->trailers);
    *message = (spec_message){0};
}

void spec_transcript_free(spec_transcript *transcript) {
    // Slots past the count still hold memory from earlier inputs.
    for (size_t index = 0; index < transcript->capacity; index++) {
        spec_message_free(&transcript->messages[index]);
    }
    free(transcript->messages);
    *transcript = (spec_transcript){0};
}

static spec_bytes emptied(spec_bytes bytes) {
    bytes.length = 0;
    return bytes;
}

spec_message *spec_transcript_add(spec_transcript *transcript, uint64_t start) {
    transcript->messages = spec_grow(transcript->messages, &transcript->capacity,
                                     transcript->count + 1, sizeof *transcript->messages);
    spec_message *const message = &transcript->messages[transcript->count++];
    const spec_message old = *message;
    *message = (spec_message){
        .verdict = SPEC_INCOMPLETE,
        .start = start,
        .reason = emptied(old.reason),
        .body = emptied(old.body),
        .method = emptied(old.method),
        .target = emptied(old.target),
        .path = emptied(old.path),
        .host = emptied(old.host),
        .port = emptied(old.port),
        .fields = {.items = old.fields.items, .capacity = old.fields.capacity},
        .trailers = {.items = old.trailers.items, .capacity = old.trailers.capacity},
    };
    return message;
}

spec_field *spec_fields_add(spec_fields *fields, const void *name, size_t name_length,
                            const void *value, size_t value_length) {
    fields->items =
        spec_grow(fields->items, &fields->capacity, fields->count + 1, sizeof *fields->items);
    spec_field *const field = &fields->items[fields->count++];
    field->name.length = 0;
    field->value.length = 0;
    spec_bytes_append(&field->name, name, name_length);
    spec_bytes_append(&field->value, value, value_length);
    return field;
}

bool spec_message_has_head(const spec_message *message) {
    return message->head_accepted || message->verdict == SPEC_OK;
}

bool spec_message_is_interim(const spec_message *message) {
    return message->verdict == SPEC_OK && message->status / 100 == 1 && message->status != 101;
}

const char *spec_verdict_name(spec_verdict verdict) {
    static const char *const names[] = {
        [SPEC_INCOMPLETE] = "incomplete",
        [SPEC_OK] = "ok",
        [SPEC_REFUSED] = "refused",
    };
    return names[verdict];
}

const char *spec_framing_name(spec_framing framing) {
    static const char *const names[] = {
        [SPEC_FRAMING_NONE] = "none",         [SPEC_FRAMING_LENGTH] = "length",
        [SPEC_FRAMING_CHUNKED] = "chunked",   [SPEC_FRAMING_CLOSE] = "close",
        [SPEC_FRAMING_SWITCHED] = "switched",
    };
    return names[framing];
}

const char *spec_form_name(spec_form form) {
    static const char *const names[] = {
        [SPEC_FORM_ORIGIN] = "origin",
        [SPEC_FORM_ABSOLUTE] = "absolute",
        [SPEC_FORM_AUTHORITY] = "authority",
        [SPEC_FORM_ASTERISK] = "asterisk",
    };
    return names[form];
}

const char *spec_method_name(spec_method method) {
    static const char *const names[] = {
        [SPEC_METHOD_PLAIN] = "GET",
        [SPEC_METHOD_HEAD] = "HEAD",
        [SPEC_METHOD_CONNECT] = "CONNECT",
    };
    return names[method];
}

const char *spec_aspect_name(spec_aspect aspect) {
    switch (aspect) {
    case SPEC_SAME:
        return "nothing";
    case SPEC_ASPECT_START:
        return "start";
    case SPEC_ASPECT_VERDICT:
        return "verdict";
    case SPEC_ASPECT_RULE:
        return "rule";
    case SPEC_ASPECT_OFFSET:
        return "offset";
    case SPEC_ASPECT_STATUS:
        return "status";
    case SPEC_ASPECT_VERSION:
        return "version";
    case SPEC_ASPECT_HEAD_ACCEPTED:
        return "head-accepted";
    case SPEC_ASPECT_REASON:
        return "reason";
    case SPEC_ASPECT_FIELDS:
        return "fields";
    case SPEC_ASPECT_FRAMING:
        return "framing";
    case SPEC_ASPECT_CONTENT_LENGTH:
        return "content-length";
    case SPEC_ASPECT_BODY:
        return "body";
    case SPEC_ASPECT_TRAILERS:
        return "trailers";
    case SPEC_ASPECT_END:
        return "end";
    case SPEC_ASPECT_KEEP_ALIVE:
        return "keep-alive";
    case SPEC_ASPECT_MESSAGE_COUNT:
        return "message-count";
    case SPEC_ASPECT_NO_RESPONSE:
        return "no-response";
    case SPEC_ASPECT_METHOD:
        return "method";
    case SPEC_ASPECT_TARGET:
        return "target";
    case SPEC_ASPECT_FORM:
        return "form";
    case SPEC_ASPECT_PATH:
        return "path";
    case SPEC_ASPECT_HOST:
        return "host";
    case SPEC_ASPECT_PORT:
        return "port";
    case SPEC_ASPECT_ASKED:
        return "asked";
    case SPEC_ASPECT_EXPECTS_CONTINUE:
        return "expects-continue";
    case SPEC_ASPECT_ANSWER:
        return "answer";
    }
    return "several";
}

static bool fields_equal(const spec_fields *left, const spec_fields *right) {
    if (left->count != right->count) {
        return false;
    }
    for (size_t index = 0; index < left->count; index++) {
        if (!spec_bytes_equal(&left->items[index].name, &right->items[index].name) ||
            !spec_bytes_equal(&left->items[index].value, &right->items[index].value)) {
            return false;
        }
    }
    return true;
}

static const char *rule_of(const spec_message *message) {
    return message->rule != NULL ? message->rule : "(unnamed)";
}

static bool lengths_equal(const spec_message *left, const spec_message *right) {
    return left->has_content_length == right->has_content_length &&
           (!left->has_content_length || left->content_length == right->content_length);
}

static unsigned unless(bool same, spec_aspect aspect) {
    return same ? 0 : (unsigned)aspect;
}

static unsigned request_differences(const spec_message *left, const spec_message *right) {
    const bool asked_alike =
        left->asked.method == right->asked.method && left->asked.upgrade == right->asked.upgrade;
    return unless(spec_bytes_equal(&left->method, &right->method), SPEC_ASPECT_METHOD) |
           unless(spec_bytes_equal(&left->target, &right->target), SPEC_ASPECT_TARGET) |
           unless(spec_bytes_equal(&left->path, &right->path), SPEC_ASPECT_PATH) |
           unless(spec_bytes_equal(&left->host, &right->host), SPEC_ASPECT_HOST) |
           unless(spec_bytes_equal(&left->port, &right->port), SPEC_ASPECT_PORT) |

           unless(left->form == right->form, SPEC_ASPECT_FORM) |
           unless(asked_alike, SPEC_ASPECT_ASKED) |
           unless(left->expects_continue == right->expects_continue, SPEC_ASPECT_EXPECTS_CONTINUE);
}

static bool has_version(const spec_message *message) {
    return message->status != 0 || spec_message_has_head(message);
}

unsigned spec_message_differences(const spec_message *left, const spec_message *right) {
    unsigned found = unless(left->start == right->start, SPEC_ASPECT_START);
    found |= unless(left->verdict == right->verdict, SPEC_ASPECT_VERDICT);
    found |= unless(left->status == right->status, SPEC_ASPECT_STATUS);
    found |= unless(spec_message_has_head(left) == spec_message_has_head(right),
                    SPEC_ASPECT_HEAD_ACCEPTED);
    if (has_version(left) && has_version(right)) {
        found |= unless(left->minor_version == right->minor_version, SPEC_ASPECT_VERSION);
    }
    if (spec_message_has_head(left) && spec_message_has_head(right)) {
        found |= unless(spec_bytes_equal(&left->reason, &right->reason), SPEC_ASPECT_REASON);
        found |= unless(fields_equal(&left->fields, &right->fields), SPEC_ASPECT_FIELDS);
        found |= unless(left->framing == right->framing, SPEC_ASPECT_FRAMING);
        found |= unless(lengths_equal(left, right), SPEC_ASPECT_CONTENT_LENGTH);
        found |= unless(spec_bytes_equal(&left->body, &right->body), SPEC_ASPECT_BODY);
        found |= unless(left->keep_alive == right->keep_alive, SPEC_ASPECT_KEEP_ALIVE);
        found |= request_differences(left, right);
    }
    if (left->verdict == SPEC_OK && right->verdict == SPEC_OK) {
        found |= unless(fields_equal(&left->trailers, &right->trailers), SPEC_ASPECT_TRAILERS);
        found |= unless(left->end == right->end, SPEC_ASPECT_END);
    }
    if (left->verdict == SPEC_REFUSED && right->verdict == SPEC_REFUSED) {
        found |= unless(strcmp(rule_of(left), rule_of(right)) == 0, SPEC_ASPECT_RULE);
        found |= unless(left->offset == right->offset, SPEC_ASPECT_OFFSET);
        found |= unless(left->answer == right->answer, SPEC_ASPECT_ANSWER);
    }
    return found;
}

spec_aspect spec_first_aspect(unsigned aspects) {
    return (spec_aspect)(aspects & (0U - aspects)); // the lowest set bit
}

spec_difference spec_transcript_compare(const spec_transcript *left, const spec_transcript *right,
                                        unsigned ignored) {
    size_t index = 0;
    for (; index < left->count && index < right->count; index++) {
        const unsigned found =
            spec_message_differences(&left->messages[index], &right->messages[index]) & ~ignored;
        if (found != 0) {
            return (spec_difference){spec_first_aspect(found), index};
        }
    }
    const unsigned found = unless(left->count == right->count, SPEC_ASPECT_MESSAGE_COUNT) |
                           unless(left->no_response == right->no_response, SPEC_ASPECT_NO_RESPONSE);
    return (spec_difference){spec_first_aspect(found & ~ignored), index};
}

typedef struct {
    FILE *stream;
    unsigned unreported;
} page;

// Prints the label, and then a question mark unless the value is to follow.
static bool label(page out, const char *text, spec_aspect aspect) {
    const bool reported = (out.unreported & aspect) == 0;
    fprintf(out.stream, "%s%s", text, reported ? "" : "?");
    return reported;
}

static void print_bytes(page out, const char *text, spec_aspect aspect, const spec_bytes *bytes) {
    if (label(out, text, aspect)) {
        spec_bytes_print(out.stream, bytes);
    }
}

static void print_word(page out, const char *text, spec_aspect aspect, const char *word) {
    if (label(out, text, aspect)) {
        fputs(word, out.stream);
    }
}

static void print_number(page out, const char *text, spec_aspect aspect, uint64_t number) {
    if (label(out, text, aspect)) {
        fprintf(out.stream, "%" PRIu64, number);
    }
}

static void print_fields(page out, const char *text, spec_aspect aspect,
                         const spec_fields *fields) {
    for (size_t index = 0; index < fields->count; index++) {
        print_bytes(out, text, aspect, &fields->items[index].name);
        print_bytes(out, " ", aspect, &fields->items[index].value);
    }
}

static void print_request(page out, const spec_message *message) {
    print_bytes(out, "\n  method ", SPEC_ASPECT_METHOD, &message->method);
    print_bytes(out, ", target ", SPEC_ASPECT_TARGET, &message->target);
    print_number(out, ", HTTP/1.", SPEC_ASPECT_VERSION, message->minor_version);
    print_word(out, "\n  form ", SPEC_ASPECT_FORM, spec_form_name(message->form));
    print_bytes(out, ", path ", SPEC_ASPECT_PATH, &message->path);
    print_bytes(out, ", host ", SPEC_ASPECT_HOST, &message->host);
    print_bytes(out, ", port ", SPEC_ASPECT_PORT, &message->port);
    print_word(out, "\n  asked ", SPEC_ASPECT_ASKED, spec_method_name(message->asked.method));
    fputs(message->asked.upgrade ? " upgrade" : "", out.stream);
    print_word(out, ", expects-continue ", SPEC_ASPECT_EXPECTS_CONTINUE,
               message->expects_continue ? "yes" : "no");
}

static void print_head_and_body(page out, const spec_message *message) {
    if (message->method.length > 0) {
        print_request(out, message);
    } else {
        print_bytes(out, "\n  reason ", SPEC_ASPECT_REASON, &message->reason);
    }
    print_fields(out, "\n  field ", SPEC_ASPECT_FIELDS, &message->fields);
    print_word(out, "\n  framing ", SPEC_ASPECT_FRAMING, spec_framing_name(message->framing));
    print_word(out, ", keep-alive ", SPEC_ASPECT_KEEP_ALIVE, message->keep_alive ? "yes" : "no");
    if (message->has_content_length) {
        print_number(out, ", content-length ", SPEC_ASPECT_CONTENT_LENGTH, message->content_length);
    }
    print_bytes(out, "\n  body ", SPEC_ASPECT_BODY, &message->body);
}

static void print_message(page out, size_t index, const spec_message *message) {
    fprintf(out.stream, "message %zu", index);
    print_number(out, " at ", SPEC_ASPECT_START, message->start);
    fprintf(out.stream, ": %s", spec_verdict_name(message->verdict));
    // A recipient that does not name a refusal does not place it either.
    if (message->verdict == SPEC_REFUSED && message->rule != NULL) {
        print_word(out, " by ", SPEC_ASPECT_RULE, message->rule);
        print_number(out, " at ", SPEC_ASPECT_OFFSET, message->offset);
        if (message->answer != 0) {
            print_number(out, ", answer ", SPEC_ASPECT_ANSWER, message->answer);
        }
    }
    if (message->status != 0) {
        print_number(out, "\n  HTTP/1.", SPEC_ASPECT_VERSION, message->minor_version);
        print_number(out, " ", SPEC_ASPECT_STATUS, message->status);
    }
    if (spec_message_has_head(message)) {
        print_head_and_body(out, message);
    }
    if (message->verdict == SPEC_OK) {
        print_fields(out, "\n  trailer ", SPEC_ASPECT_TRAILERS, &message->trailers);
        print_number(out, "\n  end ", SPEC_ASPECT_END, message->end);
    }
    fputc('\n', out.stream);
}

void spec_transcript_print_reported(FILE *stream, const spec_transcript *transcript,
                                    unsigned unreported) {
    for (size_t index = 0; index < transcript->count; index++) {
        print_message((page){stream, unreported}, index, &transcript->messages[index]);
    }
    if (transcript->no_response) {
        fputs("no byte of the awaited message\n", stream);
    }
}

void spec_transcript_print(FILE *stream, const spec_transcript *transcript) {
    spec_transcript_print_reported(stream, transcript, 0);
}
