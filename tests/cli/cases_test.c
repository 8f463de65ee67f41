// Every case of the spec, through the command. What it must print is worked out from the model.
#include "spec/cases.h"
#include "tests/support/suite.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static spec_cases cases;

static void print_string(FILE *json, const spec_bytes *bytes) {
    fputc('"', json);
    for (size_t at = 0; at < bytes->length; at++) {
        const uint8_t byte = bytes->data[at];
        if (byte == '\t') {
            fputs("\\t", json);
        } else if (byte > '~') {
            fprintf(json, "\\u%04x", byte);
        } else {
            fprintf(json, "%s%c", byte == '"' || byte == '\\' ? "\\" : "", byte);
        }
    }
    fputc('"', json);
}

static void print_fields(FILE *json, const spec_fields *fields, bool known) {
    fputc('[', json);
    for (size_t index = 0; known && index < fields->count; index++) {
        fputs(index == 0 ? "[" : ",[", json);
        print_string(json, &fields->items[index].name);
        fputc(',', json);
        print_string(json, &fields->items[index].value);
        fputc(']', json);
    }
    fputc(']', json);
}

static void print_member(FILE *json, const char *key, const spec_bytes *bytes, bool known) {
    fprintf(json, "\"%s\":", key);
    if (known) {
        print_string(json, bytes);
    } else {
        fputs("null", json);
    }
    fputc(',', json);
}

static void print_request(FILE *json, const spec_message *message) {
    const bool known = spec_message_has_head(message);
    print_member(json, "method", &message->method, known);
    print_member(json, "target", &message->target, known);
    if (known) {
        fprintf(json, "\"version\":\"1.%u\",\"form\":\"%s\",", message->minor_version,
                spec_form_name(message->form));
    } else {
        fputs("\"version\":null,\"form\":null,", json);
    }
    print_member(json, "host", &message->host, known && message->host.length > 0);
    if (known && message->port.length > 0) {
        char digits[sizeof "65535"] = "";
        memcpy(digits, message->port.data, message->port.length);
        fprintf(json, "\"port\":%lu,", strtoul(digits, NULL, 10));
    } else {
        fputs("\"port\":null,", json);
    }
    fprintf(json, "\"expects_continue\":%s,\"upgrade\":%s,",
            known && message->expects_continue ? "true" : "false",
            known && message->asked.upgrade ? "true" : "false");
}

static void print_status_line(FILE *json, const spec_message *message) {
    if (message->status == 0) {
        fputs("\"status\":null,\"version\":null,", json);
    } else {
        fprintf(json, "\"status\":%u,\"version\":\"1.%u\",", message->status,
                message->minor_version);
    }
    print_member(json, "reason", &message->reason, spec_message_has_head(message));
}

// An object's keys, up to those whose values are prose.
static void print_message(FILE *json, const spec_message *message, spec_direction direction) {
    const bool ok = message->verdict == SPEC_OK;
    const bool has_head = spec_message_has_head(message);
    fprintf(json, "{\"verdict\":\"%s\",", spec_verdict_name(message->verdict));
    (direction == SPEC_REQUESTS ? print_request : print_status_line)(json, message);
    if (has_head) {
        fputs("\"fields\":", json);
        print_fields(json, &message->fields, true);
        fprintf(json, ",\"framing\":\"%s\"", spec_framing_name(message->framing));
    } else {
        fputs("\"fields\":[],\"framing\":null", json);
    }
    fputs(",\"trailers\":", json);
    print_fields(json, &message->trailers, ok);
    fprintf(json, ",\"keep_alive\":%s,\"body_bytes\":%zu,\"start\":%" PRIu64 ",\"end\":",
            ok && message->keep_alive ? "true" : "false", has_head ? message->body.length : 0,
            message->start);
    if (ok) {
        fprintf(json, "%" PRIu64 "}\n", message->end);
    } else {
        fputs("null", json);
    }
    if (message->verdict == SPEC_REFUSED) {
        fprintf(json, ",\"rule\":\"%s\",\"offset\":%" PRIu64, message->rule, message->offset);
        if (direction == SPEC_REQUESTS) {
            fprintf(json, ",\"answer\":%u", message->answer);
        }
        fputs(",\"message\":", json);
    }
}

// Returns standard output, once the exit status has been checked against the last verdict.
static spec_bytes run(const spec_case *test_case, const spec_transcript *transcript,
                      const char *program, const char *options) {
    static const int statuses[] = {[SPEC_OK] = 0, [SPEC_REFUSED] = 1, [SPEC_INCOMPLETE] = 3};

    FILE *const wire = tmpfile();
    ck_assert_ptr_nonnull(wire);
    if (test_case->wire.length > 0) {
        fwrite(test_case->wire.data, 1, test_case->wire.length, wire);
    }
    ck_assert_int_eq(fseek(wire, 0, SEEK_SET), 0);
    ck_assert_int_eq(dup2(fileno(wire), STDIN_FILENO), STDIN_FILENO);
    fclose(wire);

    const spec_limits *const limits = &test_case->limits;
    char direction[64] = "--requests";
    if (test_case->direction == SPEC_RESPONSES) {
        snprintf(direction, sizeof direction, "--method %s %s",
                 spec_method_name(test_case->requests[0].method),
                 test_case->requests[0].upgrade ? "--upgrade" : "");
    }
    char command[512];
    snprintf(command, sizeof command,
             "exec \"${BUILD:-build}\"/%s parse %s --max-head %u "
             "--max-fields %u --max-interim %u --max-chunk-line %u --max-chunk-overhead %u "
             "--max-trailers %u %s",
             program, direction, limits->head_bytes, limits->fields, limits->interim_responses,
             limits->chunk_line_bytes, limits->chunk_overhead_bytes, limits->trailer_bytes,
             options);
    FILE *const child = popen(command, "r"); // NOLINT(cert-env33-c): the command is our own.
    ck_assert_ptr_nonnull(child);
    spec_bytes output = {0};
    for (int next = getc(child); next != EOF; next = getc(child)) {
        spec_bytes_append(&output, &(uint8_t){(uint8_t)next}, 1);
    }
    const int status = pclose(child);
    const int expected = statuses[transcript->messages[transcript->count - 1].verdict];
    ck_assert_msg(WIFEXITED(status) && WEXITSTATUS(status) == expected,
                  "%s: wait status %#x with %s, not exit %d", test_case->name, status, options,
                  expected);
    return output;
}

static void check_json(const spec_case *test_case, const spec_transcript *transcript) {
    spec_bytes output = run(test_case, transcript, "asan/hardframe", "--json");
    spec_bytes_append(&output, "", 1);
    const char *line = (const char *)output.data;
    for (size_t index = 0; index < transcript->count; index++) {
        char *expected = NULL;
        size_t length = 0;
        FILE *const json = open_memstream(&expected, &length);
        print_message(json, &transcript->messages[index], test_case->direction);
        fclose(json);
        ck_assert_msg(strncmp(line, expected, length) == 0, "%s:\nexpected %.900s\nbut got  %.900s",
                      test_case->name, expected, line);
        free(expected);
        line += strcspn(line, "\n");
        ck_assert_int_eq(*line++, '\n');
    }
    ck_assert_str_eq(line, "");
    spec_bytes_free(&output);
}

static void check_bodies(const spec_case *test_case, const spec_transcript *transcript) {
    spec_bytes expected = {0};
    for (size_t index = 0; index < transcript->count; index++) {
        const spec_message *const message = &transcript->messages[index];
        if (spec_message_has_head(message)) {
            spec_bytes_append(&expected, message->body.data, message->body.length);
        }
    }
    spec_bytes output =
        run(test_case, transcript, "asan/hardframe", "--body --split 3 2>/dev/null");
    ck_assert_msg(spec_bytes_equal(&output, &expected), "%s: wrong bodies", test_case->name);
    spec_bytes_free(&output);
    spec_bytes_free(&expected);
}

static void check_text(const spec_case *test_case, const spec_transcript *transcript) {
    // ASan is slow to start, and sees this form in the second run.
    spec_bytes whole = run(test_case, transcript, "hardframe", "2>&1");
    spec_bytes split = run(test_case, transcript, "asan/hardframe", "--split 1 2>&1");
    ck_assert_msg(spec_bytes_equal(&whole, &split), "%s: --split changes the text",
                  test_case->name);
    size_t printable = 0;
    for (size_t at = 0; at < whole.length; at++) {
        printable += whole.data[at] == '\n' || (whole.data[at] >= ' ' && whole.data[at] <= '~');
    }
    ck_assert_msg(printable > 0 && printable == whole.length, "%s: unescaped text",
                  test_case->name);
    spec_bytes_free(&split);
    spec_bytes_free(&whole);
}

// The command starts a new stream where the model refuses to go on after a close.
static void read_on(spec_input input, spec_transcript *transcript) {
    spec_transcript rest = {0};
    for (const spec_input whole = input;;) {
        const spec_message *const last = &transcript->messages[transcript->count - 1];
        if (last->verdict != SPEC_REFUSED || strcmp(last->rule, "message-after-close") != 0) {
            break;
        }
        const size_t base = (size_t)last->offset;
        transcript->count--;
        input.bytes = whole.bytes + base;
        input.length = whole.length - base;
        spec_model_run(&input, &rest);
        for (size_t index = 0; index < rest.count && !rest.no_response; index++) {
            spec_message *const added = spec_transcript_add(transcript, 0);
            const spec_message spare = *added;
            *added = rest.messages[index];
            rest.messages[index] = spare;
            added->start += base;
            added->end += base;
            added->offset += base;
        }
    }
    spec_transcript_free(&rest);
}

START_TEST(command_agrees_with_the_model) {
    const spec_case *const test_case = &cases.items[_i];
    spec_input input = spec_case_input(test_case);
    input.request_count = 1; // The command takes one request for all responses.
    spec_transcript transcript = {0};
    spec_model_run(&input, &transcript);
    if (test_case->request_count == 1) {
        ck_assert_int_eq(spec_case_check(test_case, &transcript, 0).aspect, SPEC_SAME);
    }
    read_on(input, &transcript);
    check_json(test_case, &transcript);
    check_bodies(test_case, &transcript);
    check_text(test_case, &transcript);
    spec_transcript_free(&transcript);
}
END_TEST

Suite *test_suite(void) {
    if (!spec_cases_load(&cases, "spec/cases")) {
        fprintf(stderr, "%s\n", cases.error);
        exit(EXIT_FAILURE);
    }
    // A sanitizer's exit status must not pass for a refusal's. The leak check, which would take
    // most of the time here, is left to parse_test.sh.
    setenv("ASAN_OPTIONS", "exitcode=99:detect_leaks=0", 1);
    setenv("UBSAN_OPTIONS", "exitcode=99", 1);

    Suite *const suite = suite_create("cli/cases");
    TCase *const group = tcase_create("cases");
    tcase_add_loop_test(group, command_agrees_with_the_model, 0, (int)cases.count);
    suite_add_tcase(suite, group);
    return suite;
}
