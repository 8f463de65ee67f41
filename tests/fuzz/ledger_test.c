// The ledgers are neither stale nor short of what the cases show, and the docs keep up with them.
#include "fuzz/compare/peers.h"
#include "fuzz/harness/input.h"
#include "fuzz/harness/report.h"
#include "spec/cases.h"
#include "tests/support/suite.h"

#include <stdlib.h>
#include <string.h>

static const fuzz_ledger *const ledgers[] = {&fuzz_llhttp_ledger, &fuzz_http_parser_ledger};
enum {
    LEDGER_COUNT = sizeof ledgers / sizeof *ledgers,
};

static spec_transcript ours;
static spec_transcript theirs;

static spec_aspect unlisted(const fuzz_ledger *allowed, const spec_input *stream) {
    static const fuzz_plan one_piece;
    fuzz_drive_or_fail(stream, &one_piece, &ours);
    return fuzz_unlisted_difference(allowed, stream, &ours, &theirs).aspect;
}

static spec_input witness_input(const fuzz_witness *witness) {
    return (spec_input){
        .bytes = (const uint8_t *)witness->wire,
        .length = strlen(witness->wire),
        .limits = fuzz_limits_or_defaults(witness->limits),
        .requests = &witness->request,
        .request_count = 1,
        .direction = witness->direction,
    };
}

// The entries of all ledgers are numbered in one run. Makes `*index` count within the result.
static const fuzz_ledger *ledger_of_entry(size_t *index) {
    size_t owner = 0;
    for (; owner + 1 < LEDGER_COUNT && *index >= ledgers[owner]->entry_count; owner++) {
        *index -= ledgers[owner]->entry_count;
    }
    return ledgers[owner];
}

// The witness with a request line and Host in place of its status line. It lasts until the next
// call.
static spec_input as_request(const fuzz_witness *witness) {
    static char wire[256];
    snprintf(wire, sizeof wire, "PUT / %.8s\r\nHost: a%s", witness->wire,
             strchr(witness->wire, '\r'));
    spec_input stream = witness_input(witness);
    stream.bytes = (const uint8_t *)wire;
    stream.length = strlen(wire);
    stream.direction = SPEC_REQUESTS;
    return stream;
}

// Two witnesses reach their difference only after a message whose reuse llhttp judges otherwise.
static const fuzz_entry *entry_for_first_message(const fuzz_ledger *ledger,
                                                 const fuzz_entry *entry) {
    static const char *const needs[][2] = {
        {"interim-forbids-reuse", "malformed-connection-option"},
        {"request-after-their-close", "proxy-connection"},
    };
    for (size_t need = 0; need < sizeof needs / sizeof *needs; need++) {
        for (size_t index = 0; index < ledger->entry_count; index++) {
            if (strcmp(entry->name, needs[need][0]) == 0 &&
                strcmp(ledger->entries[index].name, needs[need][1]) == 0) {
                return &ledger->entries[index];
            }
        }
    }
    return entry;
}

static void check_witness(const fuzz_ledger *ledger, const fuzz_entry *entry, spec_input stream) {
    fuzz_ledger part = *ledger;

    part.entry_count = 0;
    ck_assert_msg(unlisted(&part, &stream) != SPEC_SAME, "%s: the witness no longer differs",
                  entry->name);

    const fuzz_entry pair[] = {*entry, *entry_for_first_message(ledger, entry)};
    part.entries = pair;
    part.entry_count = 2;
    const spec_aspect left = unlisted(&part, &stream);
    ck_assert_msg(left == SPEC_SAME, "%s: the witness differs in another way, in %s", entry->name,
                  spec_aspect_name(left));

    if (entry->kind == FUZZ_FRAMED_DIFFERENTLY) {
        ck_assert_msg(ours.messages[0].verdict == SPEC_OK && theirs.messages[0].verdict == SPEC_OK,
                      "%s: one side does not accept the witness", entry->name);
        ck_assert_uint_ne(ours.messages[0].end, theirs.messages[0].end);
    }
    for (size_t index = 0; index < ledger->entry_count; index++) {
        fuzz_ledger other = *ledger;
        other.entries += index;
        other.entry_count = 1;
        ck_assert_msg(other.entries == entry || unlisted(&other, &stream) != SPEC_SAME,
                      "%s also excuses the witness of %s", other.entries->name, entry->name);
    }
}

START_TEST(a_witness_differs_as_its_entry_says_and_no_other) {
    size_t place = (size_t)_i;
    const fuzz_ledger *const ledger = ledger_of_entry(&place);
    const fuzz_entry *const entry = &ledger->entries[place];
    check_witness(ledger, entry, witness_input(&entry->witness));
    if (entry->both_directions) {
        check_witness(ledger, entry, as_request(&entry->witness));
    }
}
END_TEST

START_TEST(every_difference_on_the_cases_is_listed) {
    spec_cases cases = {0};
    ck_assert_msg(spec_cases_load(&cases, "spec/cases"), "%s", cases.error);
    for (size_t index = 0; index < cases.count; index++) {
        const spec_input stream = spec_case_input(&cases.items[index]);
        const spec_aspect aspect = unlisted(ledgers[_i], &stream);
        ck_assert_msg(aspect == SPEC_SAME, "%s: an unlisted difference in %s",
                      cases.items[index].name, spec_aspect_name(aspect));
    }
    spec_cases_free(&cases);
}
END_TEST

#define OK "HTTP/1.1 200 OK\r\n"
#define CHUNKED OK "Transfer-Encoding: chunked\r\n\r\n"
#define GET_1_0 "GET / HTTP/1.0\r\n"
#define REQUEST(text) {.wire = (text), .direction = SPEC_REQUESTS}
#define AFTER(text) (sizeof(text) - 1)

// Mistakes that our parser might make, each close to a listed difference.
static const struct {
    fuzz_witness input;
    const char *rule; // It refuses by this, or else it accepts what has come
    uint64_t offset;
} near_misses[] = {
    {.input = {.wire = CHUNKED "1; ,/@==\"\r\n"}},
    {.input = {.wire = CHUNKED "1;a= \r\n"}},
    {.input = {.wire = CHUNKED "1;a ;b c\r\n"}},
    {.input = {.wire = CHUNKED "1;a=\"b\" c\r\n"}},
    {.input = {.wire = CHUNKED "1 ;@\r\n"}},
    {.input = {.wire = CHUNKED "1 \rx"}},
    {{.wire = CHUNKED "0;abc\r\n\r\n", .limits = {.chunk_overhead_bytes = 4}},
     "chunk-overhead-too-large",
     AFTER(CHUNKED "0;ab")},
    {{.wire = CHUNKED "0;abcd\r\n\r\n", .limits = {.chunk_overhead_bytes = 2}},
     "chunk-overhead-too-large",
     AFTER(CHUNKED "0;ab")},
    {{.wire = CHUNKED "0000000000000000\r\n\r\n", .limits = {.chunk_overhead_bytes = 4}},
     "chunk-overhead-too-large",
     AFTER(CHUNKED "00000")},
    {{.wire = CHUNKED "1\r\nx\r\n0;ab\r\n\r\n", .limits = {.chunk_overhead_bytes = 2}},
     "chunk-overhead-too-large",
     AFTER(CHUNKED "1\r\nx\r\n0;a")},
    {{.wire = OK "\r\nbody", .limits = {.head_bytes = AFTER(OK "\r\n")}},
     "head-too-large",
     AFTER(OK "\r\n")},
    {{.wire = OK, .limits = {.head_bytes = AFTER(OK)}}, "head-too-large", AFTER(OK)},
    {{.wire = CHUNKED "6\r\nabcdef", .limits = {.chunk_line_bytes = 4}},
     "chunk-line-too-long",
     AFTER(CHUNKED "6\r\nabcd")},
    {{.wire = CHUNKED "0\r\n\r\nH", .limits = {.trailer_bytes = 2}},
     "trailers-too-large",
     AFTER(CHUNKED "0\r\n\r\n")},
    {{.wire = CHUNKED "9\r\n0\r\nabc", .limits = {.trailer_bytes = 2}},
     "trailers-too-large",
     AFTER(CHUNKED "9\r\n0\r\nab")},
    {{.wire = CHUNKED "8\r\n80000000"}, "chunk-size-too-large", AFTER(CHUNKED "8\r\n8000000")},
    {{.wire = CHUNKED "2\r\n;;"}, "chunk-extension-syntax", AFTER(CHUNKED "2\r\n;")},
    {{.wire = CHUNKED "0;a=\";;\"\r\n"}, "chunk-extension-syntax", AFTER(CHUNKED "0;a=\";")},
    {{.wire = OK "\r\n\v"}, "reason-control", AFTER(OK "\r\n")},
    {.input = REQUEST("BR@W / HTTP/1.1\r\n")},
    {.input = REQUEST(" GET / HTTP/1.1\r\n")},
    {.input = REQUEST("GET /\x7f")},
    {.input = REQUEST("GET ?\x7f")},
    {.input = REQUEST("GET ? HTTP/1.0\r\n\r\n")},
    {.input = REQUEST(GET_1_0 "Content-Length: 1\r\nContent-Length: 1\r\n\r\n")},
    {REQUEST("GET /~ HTTP/1.0\r\n\r\n"), "target-byte", AFTER("GET /")},
    {REQUEST(GET_1_0), "target-byte", AFTER("GET /")},
    {REQUEST(GET_1_0), "bare-lf", AFTER("GET / HTTP/1.0\r")},
    {REQUEST(GET_1_0), "request-version", AFTER("GET / HTTP/1.0")},
    {REQUEST(GET_1_0), "version-unsupported", AFTER("GET / HTTP/1.")},
    {REQUEST("\r"), "request-method", 0},
    {REQUEST("\r"), "bare-cr", 1},
    {{GET_1_0, .limits = {.head_bytes = 15}, .direction = SPEC_REQUESTS},
     "request-line-too-long",
     15},
    {REQUEST("OPTIONS * HTTP/1.0\r\n\r\n"), "target-form", AFTER("OPTIONS ")},
    {REQUEST("CONNECT [::1]:65535 HTTP/1.0\r\n\r\n"), "target-form", AFTER("CONNECT ")},
    {REQUEST("GET http://a:1?@ HTTP/1.0\r\n\r\n"), "target-authority", AFTER("GET ")},
    {REQUEST(GET_1_0 "\r\n"), "host-missing", AFTER(GET_1_0)},
    {REQUEST(GET_1_0 "Host: a\r\nHosts: a\r\n\r\n"), "host-repeated", AFTER(GET_1_0)},
    {REQUEST(GET_1_0 "Host: a_~:00001 \r\n\r\n"), "host-syntax", AFTER(GET_1_0)},
    {REQUEST(GET_1_0 "Host: a\r\n\r\n"), "host-mismatch", AFTER(GET_1_0)},
    {REQUEST("GET http://A HTTP/1.0\r\nHost: a:080\r\n\r\n"), "host-mismatch",
     AFTER("GET http://A HTTP/1.0\r\n")},
    {REQUEST(GET_1_0 "Connection: hosts\r\n\r\n"), "connection-names-host", AFTER(GET_1_0)},
    {REQUEST(GET_1_0 "Host: a\r\n\r\n"), "trailer-host", AFTER(GET_1_0)},
    {REQUEST("CONNECT a:1 HTTP/1.0\r\nContent-Length: 0\r\n\r\n"), "connect-with-body", 0},
    {REQUEST(GET_1_0), "message-after-close", 0},
};

static spec_aspect unlisted_after_mistake(const fuzz_ledger *ledger, const spec_input *stream) {
    return fuzz_unlisted_difference(ledger, stream, &ours, &theirs).aspect;
}

START_TEST(a_near_miss_is_not_excused) {
    const spec_input stream = witness_input(&near_misses[_i].input);
    ck_assert_uint_eq(unlisted(&fuzz_llhttp_ledger, &stream), SPEC_SAME);
    ours.messages[0].verdict = near_misses[_i].rule != NULL ? SPEC_REFUSED : SPEC_INCOMPLETE;
    ours.messages[0].rule = near_misses[_i].rule;
    ours.messages[0].offset = near_misses[_i].offset;
    ck_assert_uint_eq(unlisted_after_mistake(&fuzz_llhttp_ledger, &stream), SPEC_ASPECT_VERDICT);
}
END_TEST

START_TEST(a_missed_close_is_not_excused_by_another_field) {
    static const fuzz_witness inputs[] = {
        {.wire = OK "Connection: close\r\nProxy-Connection: close\r\nContent-Length: 0\r\n\r\n"},
        {.wire = OK
         "Connection: close\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nConnection: close\r\n\r\n"},
    };
    const spec_input stream = witness_input(&inputs[_i]);
    ck_assert_uint_eq(unlisted(&fuzz_llhttp_ledger, &stream), SPEC_SAME);
    ours.messages[0].keep_alive = true;
    ck_assert_uint_eq(unlisted_after_mistake(&fuzz_llhttp_ledger, &stream), SPEC_ASPECT_KEEP_ALIVE);
}
END_TEST

START_TEST(a_missed_upgrade_is_not_excused_by_another_field) {
    static const fuzz_witness input =
        REQUEST("GET / HTTP/1.1\r\nHost: a\r\nUpgrade: b\r\n"
                "Connection: upgrade\r\nProxy-Connection: upgrade\r\n\r\n");
    const spec_input stream = witness_input(&input);
    ck_assert_uint_eq(unlisted(&fuzz_llhttp_ledger, &stream), SPEC_SAME);
    ours.messages[0].asked.upgrade = false;
    ck_assert_uint_eq(unlisted_after_mistake(&fuzz_llhttp_ledger, &stream), SPEC_ASPECT_ASKED);
}
END_TEST

START_TEST(an_adapter_gets_requests_only_if_it_reads_them) {
    static const fuzz_witness input = REQUEST("GET / HTTP/1.1\r\n\r\n");
    const spec_input stream = witness_input(&input);
    fuzz_adapter peer = fuzz_llhttp_adapter;
    const fuzz_ledger empty = {.peer = &peer};
    ck_assert_uint_eq(unlisted(&empty, &stream), SPEC_ASPECT_VERDICT);
    peer.reads_requests = false;
    ck_assert_uint_eq(unlisted(&empty, &stream), SPEC_SAME);
    ck_assert_uint_eq(theirs.count, 0);
}
END_TEST

START_TEST(misread_chunks_are_not_excused_by_a_longer_name) {
    static const fuzz_witness input = {
        .wire =
            OK "Transfer-Encoding: chunked\r\nTransfer-Encoding-X: y\r\n\r\n1\r\nx\r\n0\r\n\r\n"};
    const spec_input stream = witness_input(&input);
    ck_assert_uint_eq(unlisted(&fuzz_http_parser_ledger, &stream), SPEC_SAME);
    ours.messages[0].body.length -= _i == 0;
    ours.messages[0].end -= _i == 1;
    ck_assert_uint_ne(unlisted_after_mistake(&fuzz_http_parser_ledger, &stream), SPEC_SAME);
}
END_TEST

// What a faulty peer gets wrong about a response on which the real one agrees with us.
static spec_aspect fault;

static void run_faulty_peer(const spec_input *input, spec_transcript *transcript) {
    fuzz_llhttp_adapter.run(input, transcript);
    spec_message *const message = &transcript->messages[0];
    if (fault == SPEC_ASPECT_VERDICT) {
        message->verdict = SPEC_REFUSED;
        message->rule = "Duplicate Content-Length";
    }
    message->status += fault == SPEC_ASPECT_STATUS;
    message->fields.count -= fault == SPEC_ASPECT_FIELDS;
    message->body.length -= fault == SPEC_ASPECT_BODY;
    message->trailers.count -= fault == SPEC_ASPECT_TRAILERS;
    message->end -= fault == SPEC_ASPECT_END;
    message->keep_alive ^= fault == SPEC_ASPECT_KEEP_ALIVE;
    transcript->count -= fault == SPEC_ASPECT_MESSAGE_COUNT;
}

static spec_aspect unlisted_with_fault(spec_aspect planted, fuzz_scope scope, unsigned unreported) {
    static const fuzz_witness agreed = {
        .wire = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\nA: b\r\n\r\n",
    };
    const spec_input stream = witness_input(&agreed);
    fuzz_adapter peer = fuzz_llhttp_adapter;
    peer.run = run_faulty_peer;
    peer.unreported |= unreported;
    fuzz_ledger faulty = fuzz_llhttp_ledger;
    faulty.peer = &peer;
    faulty.scope = scope;
    fault = planted;
    return unlisted(&faulty, &stream);
}

START_TEST(an_unlisted_difference_is_found_within_its_scope) {
    static const spec_aspect faults[] = {
        SPEC_SAME,          SPEC_ASPECT_VERDICT,    SPEC_ASPECT_STATUS,
        SPEC_ASPECT_FIELDS, SPEC_ASPECT_BODY,       SPEC_ASPECT_TRAILERS,
        SPEC_ASPECT_END,    SPEC_ASPECT_KEEP_ALIVE, SPEC_ASPECT_MESSAGE_COUNT,
    };
    const unsigned framing = SPEC_ASPECT_BODY | SPEC_ASPECT_END | SPEC_ASPECT_MESSAGE_COUNT;
    for (size_t index = 0; index < sizeof faults / sizeof *faults; index++) {
        const spec_aspect planted = faults[index];
        ck_assert_uint_eq(unlisted_with_fault(planted, FUZZ_COMPARE_ALL, 0), planted);
        ck_assert_uint_eq(unlisted_with_fault(planted, FUZZ_COMPARE_FRAMING, 0), planted & framing);
        ck_assert_uint_eq(unlisted_with_fault(planted, FUZZ_COMPARE_ALL, planted), SPEC_SAME);
    }
}
END_TEST

START_TEST(the_docs_name_each_framing_difference) {
    const fuzz_ledger *const ledger = ledgers[_i];
    spec_bytes docs = {0};
    ck_assert(spec_bytes_append_file(&docs, "docs/other-parsers.md"));
    spec_bytes_append(&docs, "", 1);
    for (size_t index = 0; index < ledger->entry_count; index++) {
        const fuzz_entry *const entry = &ledger->entries[index];
        ck_assert_msg(entry->kind != FUZZ_FRAMED_DIFFERENTLY ||
                          strstr((const char *)docs.data, entry->name) != NULL,
                      "docs/other-parsers.md must name %s", entry->name);
    }
    spec_bytes_free(&docs);
}
END_TEST

START_TEST(another_version_is_pointed_out) {
    const fuzz_ledger *const ledger = &fuzz_llhttp_ledger;
    char *text = NULL;
    size_t length = 0;
    FILE *const stream = open_memstream(&text, &length);
    fuzz_ledger dated = *ledger;
    dated.version = ledger->peer->version;
    ck_assert(fuzz_ledger_check_version(&dated, stream));
    dated.version = "0.0.1";
    ck_assert(!fuzz_ledger_check_version(&dated, stream));
    fclose(stream);
    ck_assert_ptr_nonnull(strstr(text, "written for llhttp 0.0.1"));
    ck_assert_ptr_nonnull(strstr(text, ledger->peer->version));
    free(text);
}
END_TEST

Suite *test_suite(void) {
    int entry_count = 0;
    for (size_t index = 0; index < LEDGER_COUNT; index++) {
        fuzz_ledger_check_version(ledgers[index], stderr);
        entry_count += (int)ledgers[index]->entry_count;
    }
    TCase *const group = tcase_create("ledgers");
    tcase_add_loop_test(group, a_witness_differs_as_its_entry_says_and_no_other, 0, entry_count);
    tcase_add_loop_test(group, every_difference_on_the_cases_is_listed, 0, LEDGER_COUNT);
    tcase_add_loop_test(group, the_docs_name_each_framing_difference, 0, LEDGER_COUNT);
    tcase_add_loop_test(group, a_near_miss_is_not_excused, 0,
                        sizeof near_misses / sizeof *near_misses);
    tcase_add_loop_test(group, a_missed_close_is_not_excused_by_another_field, 0, 2);
    tcase_add_loop_test(group, misread_chunks_are_not_excused_by_a_longer_name, 0, 2);
    tcase_add_test(group, an_unlisted_difference_is_found_within_its_scope);
    tcase_add_test(group, a_missed_upgrade_is_not_excused_by_another_field);
    tcase_add_test(group, an_adapter_gets_requests_only_if_it_reads_them);
    tcase_add_test(group, another_version_is_pointed_out);
    Suite *const suite = suite_create("fuzz/ledger");
    suite_add_tcase(suite, group);
    return suite;
}
