// The keywords of a case file.
#include "spec/cases_scanner.h"

#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// What only an accepted head has.
static const unsigned head_aspects =
    SPEC_ASPECT_REASON | SPEC_ASPECT_FIELDS | SPEC_ASPECT_FRAMING | SPEC_ASPECT_CONTENT_LENGTH |
    SPEC_ASPECT_BODY | SPEC_ASPECT_KEEP_ALIVE | SPEC_ASPECT_METHOD | SPEC_ASPECT_TARGET |
    SPEC_ASPECT_FORM | SPEC_ASPECT_PATH | SPEC_ASPECT_HOST | SPEC_ASPECT_PORT | SPEC_ASPECT_ASKED |
    SPEC_ASPECT_EXPECTS_CONTINUE;

// The case being read.
typedef struct {
    case_scanner *scanner;
    spec_case *item;
    spec_message *expected;
    spec_request *latest_request; // given by `request` or `asked`
    bool has_wire;
    bool has_mark;
    uint64_t mark;
} draft;

static bool read_choice(draft *current, const char *const *names, size_t count, size_t *choice) {
    char word[SPEC_NAME_SIZE];
    if (!scanner_word(current->scanner, word)) {
        return false;
    }
    for (*choice = 0; *choice < count; *choice += 1) {
        if (strcmp(word, names[*choice]) == 0) {
            return true;
        }
    }
    scanner_fail(current->scanner, "unknown value", word);
    return false;
}

static bool read_flag(draft *current, bool *flag) {
    static const char *const names[] = {"no", "yes"};
    size_t choice = 0;
    const bool valid = read_choice(current, names, COUNT_OF(names), &choice);
    *flag = choice == 1;
    return valid;
}

static bool read_count(draft *current, size_t *count) {
    uint64_t number = 0;
    const bool valid = scanner_number(current->scanner, 0, UINT32_MAX, &number);
    *count = (size_t)number;
    return valid;
}

static bool read_strings(draft *current, spec_bytes *bytes) {
    do {
        if (!scanner_string(current->scanner, bytes)) {
            return false;
        }
    } while (scanner_sees(current->scanner, '"'));
    return true;
}

static bool read_name_and_value(draft *current, spec_fields *fields) {
    spec_field *const field = spec_fields_add(fields, NULL, 0, NULL, 0);
    return scanner_string(current->scanner, &field->name) && read_strings(current, &field->value);
}

static bool read_wire(draft *current) {
    current->has_wire = true;
    do {
        if (scanner_accept(current->scanner, '^')) {
            if (current->has_mark) {
                return scanner_fail(current->scanner, "more than one ^", NULL);
            }
            current->has_mark = true;
            current->mark = current->item->wire.length;
        } else if (!scanner_string(current->scanner, &current->item->wire)) {
            return false;
        }
    } while (scanner_sees(current->scanner, '"') || scanner_sees(current->scanner, '^'));
    return true;
}

static bool read_request_wire(draft *current) {
    current->item->direction = SPEC_REQUESTS;
    return read_wire(current);
}

static bool read_what_is_asked(draft *current, spec_request *request) {
    const char *names[SPEC_METHOD_CONNECT + 1];
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        names[index] = spec_method_name((spec_method)index);
    }
    size_t choice = 0;
    if (!read_choice(current, names, COUNT_OF(names), &choice)) {
        return false;
    }
    request->method = (spec_method)choice;
    current->latest_request = request;
    return true;
}

static bool read_request(draft *current) {
    if (current->item->request_count == SPEC_MAX_REQUESTS) {
        return scanner_fail(current->scanner, "too many requests", NULL);
    }
    return read_what_is_asked(current, &current->item->requests[current->item->request_count++]);
}

static bool read_asked(draft *current) {
    return read_what_is_asked(current, &current->expected->asked);
}

static bool read_upgrade(draft *current) {
    if (current->latest_request == NULL) {
        return scanner_fail(current->scanner, "upgrade must follow a request", NULL);
    }
    current->latest_request->upgrade = true;
    return true;
}

static bool read_limit(draft *current) {
    static const char *const names[] = {
        "head-bytes",           "fields",        "interim-responses", "chunk-line-bytes",
        "chunk-overhead-bytes", "trailer-bytes",
    };
    spec_limits *const limits = &current->item->limits;
    uint32_t *const members[] = {
        &limits->head_bytes,           &limits->fields,
        &limits->interim_responses,    &limits->chunk_line_bytes,
        &limits->chunk_overhead_bytes, &limits->trailer_bytes,
    };
    size_t choice = 0;
    uint64_t number = 0;
    if (!read_choice(current, names, COUNT_OF(names), &choice) ||
        !scanner_number(current->scanner, 1, UINT32_MAX, &number)) {
        return false;
    }
    *members[choice] = (uint32_t)number;
    return true;
}

static bool read_near_miss(draft *current) {
    spec_case *const item = current->item;
    if (item->near_miss_count == SPEC_MAX_NEAR_MISSES) {
        return scanner_fail(current->scanner, "too many near misses", NULL);
    }
    return scanner_word(current->scanner, item->near_misses[item->near_miss_count++]);
}

static bool read_verdict(draft *current) {
    static const spec_verdict verdicts[] = {SPEC_OK, SPEC_REFUSED, SPEC_INCOMPLETE};
    const char *names[COUNT_OF(verdicts)];
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        names[index] = spec_verdict_name(verdicts[index]);
    }
    size_t choice = 0;
    if (!read_choice(current, names, COUNT_OF(names), &choice)) {
        return false;
    }
    current->expected->verdict = verdicts[choice];
    return true;
}

static bool read_framing(draft *current) {
    const char *names[SPEC_FRAMING_SWITCHED + 1];
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        names[index] = spec_framing_name((spec_framing)index);
    }
    size_t choice = 0;
    if (!read_choice(current, names, COUNT_OF(names), &choice)) {
        return false;
    }
    current->expected->framing = (spec_framing)choice;
    return true;
}

static bool read_form(draft *current) {
    const char *names[SPEC_FORM_ASTERISK + 1];
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        names[index] = spec_form_name((spec_form)index);
    }
    size_t choice = 0;
    if (!read_choice(current, names, COUNT_OF(names), &choice)) {
        return false;
    }
    current->expected->form = (spec_form)choice;
    return true;
}

static bool read_up_to(draft *current, unsigned most, unsigned *value) {
    uint64_t number = 0;
    const bool valid = scanner_number(current->scanner, 0, most, &number);
    *value = (unsigned)number;
    return valid;
}

static bool read_status(draft *current) {
    return read_up_to(current, 999, &current->expected->status);
}

static bool read_answer(draft *current) {
    return read_up_to(current, 999, &current->expected->answer);
}

static bool read_minor_version(draft *current) {
    return read_up_to(current, 1, &current->expected->minor_version);
}

static bool read_content_length(draft *current) {
    current->expected->has_content_length = true;
    return scanner_number(current->scanner, 0, INT64_MAX, &current->expected->content_length);
}

static bool read_response(draft *current) {
    return read_count(current, &current->item->response);
}

static bool read_interim(draft *current) {
    return read_count(current, &current->item->interim_count);
}

static bool read_rule(draft *current) {
    return scanner_word(current->scanner, current->item->rule);
}

static bool read_offset(draft *current) {
    return scanner_number(current->scanner, 0, UINT64_MAX, &current->expected->offset);
}

static bool read_end(draft *current) {
    return scanner_number(current->scanner, 0, UINT64_MAX, &current->expected->end);
}

static bool read_reason(draft *current) {
    return read_strings(current, &current->expected->reason);
}

static bool read_method(draft *current) {
    return read_strings(current, &current->expected->method);
}

static bool read_target(draft *current) {
    return read_strings(current, &current->expected->target);
}

static bool read_path(draft *current) {
    return read_strings(current, &current->expected->path);
}

static bool read_host(draft *current) {
    return read_strings(current, &current->expected->host);
}

static bool read_port(draft *current) {
    return read_strings(current, &current->expected->port);
}

static bool read_body(draft *current) {
    return read_strings(current, &current->expected->body);
}

static bool read_field(draft *current) {
    return read_name_and_value(current, &current->expected->fields);
}

static bool read_trailer(draft *current) {
    return read_name_and_value(current, &current->expected->trailers);
}

static bool read_keep_alive(draft *current) {
    return read_flag(current, &current->expected->keep_alive);
}

static bool read_expects_continue(draft *current) {
    return read_flag(current, &current->expected->expects_continue);
}

static bool read_no_response(draft *current) {
    return read_flag(current, &current->item->no_response);
}

static const struct {
    const char *word;
    bool (*read)(draft *current);
    spec_aspect states;
    bool repeats;
} keywords[] = {
    {"wire", read_wire, SPEC_SAME, true},
    {"request", read_request, SPEC_SAME, true},
    {"upgrade", read_upgrade, SPEC_SAME, true},
    {"limit", read_limit, SPEC_SAME, true},
    {"near-miss", read_near_miss, SPEC_SAME, true},
    {"response", read_response, SPEC_SAME, false},
    {"expect", read_verdict, SPEC_ASPECT_VERDICT, false},
    {"rule", read_rule, SPEC_ASPECT_RULE, false},
    {"offset", read_offset, SPEC_ASPECT_OFFSET, false},
    {"end", read_end, SPEC_ASPECT_END, false},
    {"interim", read_interim, SPEC_ASPECT_MESSAGE_COUNT, false},
    {"status", read_status, SPEC_ASPECT_STATUS, false},
    {"minor-version", read_minor_version, SPEC_ASPECT_VERSION, false},
    {"reason", read_reason, SPEC_ASPECT_REASON, false},
    {"field", read_field, SPEC_ASPECT_FIELDS, true},
    {"framing", read_framing, SPEC_ASPECT_FRAMING, false},
    {"content-length", read_content_length, SPEC_ASPECT_CONTENT_LENGTH, false},
    {"keep-alive", read_keep_alive, SPEC_ASPECT_KEEP_ALIVE, false},
    {"body", read_body, SPEC_ASPECT_BODY, false},
    {"trailer", read_trailer, SPEC_ASPECT_TRAILERS, true},
    {"no-response", read_no_response, SPEC_ASPECT_NO_RESPONSE, false},
    {"request-wire", read_request_wire, SPEC_SAME, true},
    {"after", read_response, SPEC_SAME, false},
    {"no-request", read_no_response, SPEC_ASPECT_NO_RESPONSE, false},
    {"method", read_method, SPEC_ASPECT_METHOD, false},
    {"target", read_target, SPEC_ASPECT_TARGET, false},
    {"form", read_form, SPEC_ASPECT_FORM, false},
    {"path", read_path, SPEC_ASPECT_PATH, false},
    {"host", read_host, SPEC_ASPECT_HOST, false},
    {"port", read_port, SPEC_ASPECT_PORT, false},
    {"asked", read_asked, SPEC_ASPECT_ASKED, false},
    {"expects-continue", read_expects_continue, SPEC_ASPECT_EXPECTS_CONTINUE, false},
    {"answer", read_answer, SPEC_ASPECT_ANSWER, false},
};

static bool read_keyword(draft *current, const char *word, bool seen[COUNT_OF(keywords)]) {
    for (size_t index = 0; index < COUNT_OF(keywords); index++) {
        if (strcmp(word, keywords[index].word) != 0) {
            continue;
        }
        if (seen[index] && !keywords[index].repeats) {
            return scanner_fail(current->scanner, "repeated keyword", word);
        }
        seen[index] = true;
        current->item->stated |= (unsigned)keywords[index].states;
        return keywords[index].read(current);
    }
    return scanner_fail(current->scanner, "unknown keyword", word);
}

static bool states(const draft *current, unsigned aspects) {
    return (current->item->stated & aspects) != 0;
}

// Each function named *_problem returns what is wrong with the case, or NULL.

static const char *position_problem(draft *current, spec_aspect aspect, uint64_t *position) {
    if (!current->has_mark) {
        return states(current, aspect) ? NULL : "no ^, end or offset in case";
    }
    if (states(current, aspect) && *position != current->mark) {
        return "the ^ is not at the given end or offset in case";
    }
    *position = current->mark;
    current->item->stated |= (unsigned)aspect;
    return NULL;
}

// A statement that the check would pass over is an error, or it would look tested.
static const char *case_problem(draft *current) {
    spec_message *const expected = current->expected;
    if (!current->has_wire || !states(current, SPEC_ASPECT_VERDICT)) {
        return "no wire or no expect in case";
    }
    const bool of_requests = current->item->direction == SPEC_REQUESTS;
    if (of_requests && current->item->request_count > 0) {
        return "request means nothing beside request-wire in case";
    }
    if (states(current, SPEC_ASPECT_VERSION) && expected->status == 0 &&
        !(of_requests && expected->verdict == SPEC_OK)) {
        return "minor-version needs a status or an accepted request in case";
    }
    if (expected->verdict != SPEC_REFUSED && states(current, SPEC_ASPECT_ANSWER)) {
        return "answer needs expect refused in case";
    }
    if (expected->verdict != SPEC_REFUSED &&
        states(current, SPEC_ASPECT_RULE | SPEC_ASPECT_OFFSET)) {
        return "rule and offset need expect refused in case";
    }
    if (expected->verdict == SPEC_OK) {
        return position_problem(current, SPEC_ASPECT_END, &expected->end);
    }
    if (states(current, SPEC_ASPECT_END | SPEC_ASPECT_TRAILERS) ||
        current->item->near_miss_count > 0) {
        return "end, trailer and near-miss need expect ok in case";
    }
    if (expected->verdict == SPEC_INCOMPLETE) {
        return current->has_mark ? "a ^ means nothing in incomplete case" : NULL;
    }
    if (!states(current, SPEC_ASPECT_RULE)) {
        return "no rule in case";
    }
    return position_problem(current, SPEC_ASPECT_OFFSET, &expected->offset);
}

static bool finish_case(draft *current) {
    spec_case *const item = current->item;
    const char *const problem = case_problem(current);
    if (problem != NULL) {
        current->scanner->line = item->line;
        return scanner_fail(current->scanner, problem, item->name);
    }
    if (states(current, head_aspects)) {
        item->expected.head_accepted = true;
        item->stated |= SPEC_ASPECT_HEAD_ACCEPTED;
    }
    if (item->request_count == 0) {
        item->request_count = 1; // zeroed, so plain
    }
    return true;
}

static void set_topic(spec_case *item, const char *path) {
    const char *const slash = strrchr(path, '/');
    const char *const file = slash != NULL ? slash + 1 : path;
    snprintf(item->topic, sizeof item->topic, "%.*s", (int)strcspn(file, "."), file);
}

// Reads what follows the word `case`, through the next such word if there is one.
static bool read_case(case_scanner *scanner, spec_cases *cases, bool *more) {
    cases->items = spec_grow(cases->items, &cases->capacity, cases->count + 1, sizeof(spec_case));
    spec_case *const item = &cases->items[cases->count++];
    item->line = scanner->line;
    item->limits = spec_default_limits;
    set_topic(item, scanner->path);
    if (!scanner_word(scanner, item->name)) {
        return false;
    }
    for (const spec_case *earlier = cases->items; earlier != item; earlier++) {
        if (strcmp(earlier->name, item->name) == 0) {
            return scanner_fail(scanner, "repeated case name", item->name);
        }
    }
    draft current = {.scanner = scanner, .item = item, .expected = &item->expected};
    bool seen[COUNT_OF(keywords)] = {false};
    *more = false;
    while (!*more && !scanner_at_end(scanner)) {
        char word[SPEC_NAME_SIZE];
        if (!scanner_word(scanner, word)) {
            return false;
        }
        *more = strcmp(word, "case") == 0;
        if (!*more && !read_keyword(&current, word, seen)) {
            return false;
        }
    }
    return finish_case(&current);
}

bool spec_cases_parse(spec_cases *cases, const char *path, const char *text, size_t length) {
    static const char byte_order_mark[] = {'\xef', '\xbb', '\xbf'};
    case_scanner scanner = {
        .path = path, .text = text, .length = length, .line = 1, .error = cases->error};
    if (length >= sizeof byte_order_mark &&
        memcmp(text, byte_order_mark, sizeof byte_order_mark) == 0) {
        scanner.position = sizeof byte_order_mark;
    }
    if (scanner_at_end(&scanner)) {
        return true;
    }
    char word[SPEC_NAME_SIZE];
    if (!scanner_word(&scanner, word)) {
        return false;
    }
    if (strcmp(word, "case") != 0) {
        return scanner_fail(&scanner, "expected 'case', found", word);
    }
    for (bool more = true; more;) {
        if (!read_case(&scanner, cases, &more)) {
            return false;
        }
    }
    return true;
}
