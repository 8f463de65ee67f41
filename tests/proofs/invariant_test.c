// The proofs' invariant, on real parsers: it holds after every call over the spec's cases, those
// calls reach every phase and step, and it rejects damaged states.
#include "tests/proofs/invariant.h"

#include "chunks.h"
#include "spec/cases.h"
#include "tests/support/suite.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_FED_SINGLY = 4096,
};

typedef enum {
    PARSE,
    PARSE_IN_PLACE,
    SKIP_BODIES,
} reading;

static unsigned phases_seen;
static unsigned chunk_steps_seen;
static unsigned scan_steps_seen;

static void check_parser(const hf_parser *parser, const spec_case *item) {
    const hf_state *const state = &parser->state;
    if (!invariant_holds(parser)) {
        ck_abort_msg("%s: the invariant fails in phase %u", item->name, state->phase);
    }
    phases_seen |= 1U << state->phase;
    if (state->phase == HF_PHASE_CHUNKS) {
        chunk_steps_seen |= 1U << state->step;
    } else if (state->phase == HF_PHASE_HEAD || state->phase == HF_PHASE_TRAILERS) {
        scan_steps_seen |= 1U << state->step;
    }
}

static void expect_response(hf_parser *parser, const spec_case *item, size_t index) {
    const spec_request request = item->requests[index % item->request_count];
    hf_expect(parser, (request.method == SPEC_METHOD_HEAD ? HF_REQUEST_HEAD : 0U) |
                          (request.method == SPEC_METHOD_CONNECT ? HF_REQUEST_CONNECT : 0U) |
                          (request.upgrade ? HF_REQUEST_UPGRADE : 0U));
    check_parser(parser, item);
}

static void feed(hf_parser *parser, const spec_case *item, uint8_t *wire, size_t piece,
                 reading how) {
    size_t start = 0;
    size_t end = 0;
    size_t responses = 0;
    expect_response(parser, item, responses);
    while (parser->state.phase < HF_PHASE_END) {
        if (how == SKIP_BODIES) {
            const size_t skipped = hf_smaller(end - start, hf_opaque_bytes(parser));
            hf_skip(parser, skipped);
            check_parser(parser, item);
            start += skipped;
        }
        hf_span span;
        hf_result result;
        const hf_event event =
            how == PARSE_IN_PLACE
                ? hf_parse_in_place(parser, wire + start, end - start, &span, &result)
                : hf_parse(parser, wire + start, end - start, &span, 1, &result);
        check_parser(parser, item);
        start += result.consumed;
        if (event == HF_EVENT_NEED_MORE && end < item->wire.length) {
            end += hf_smaller(piece, item->wire.length - end);
        } else if (event == HF_EVENT_NEED_MORE) {
            ck_assert(hf_finish(parser, &result) >= HF_EVENT_END);
            check_parser(parser, item);
        }
        if (parser->state.phase == HF_PHASE_END && start < item->wire.length) {
            expect_response(parser, item, ++responses);
        }
    }
}

static void run_case(const spec_case *item, size_t piece, reading how) {
    const spec_limits *const given = &item->limits;
    const hf_limits limits = {given->head_bytes,           given->fields,
                              given->interim_responses,    given->chunk_line_bytes,
                              given->chunk_overhead_bytes, given->trailer_bytes};
    hf_field *const fields = malloc(limits.fields * sizeof *fields);
    spec_bytes wire = {0};
    spec_bytes_append(&wire, item->wire.data, item->wire.length);
    spec_bytes_append(&wire, "", 1); // So that an empty case has an address.
    hf_parser parser;
    hf_parser_init(&parser, fields, limits.fields, &limits);
    check_parser(&parser, item);
    feed(&parser, item, wire.data, piece, how);
    spec_bytes_free(&wire);
    free(fields);
}

START_TEST(holds_after_every_call) {
    spec_cases cases = {0};
    ck_assert_msg(spec_cases_load(&cases, "spec/cases"), "%s", cases.error);
    for (size_t index = 0; index < cases.count; index++) {
        const spec_case *const item = &cases.items[index];
        for (reading how = PARSE; how <= SKIP_BODIES; how++) {
            run_case(item, SIZE_MAX, how);
            run_case(item, item->wire.length <= LONGEST_FED_SINGLY ? 1 : 1000, how);
        }
    }
    spec_cases_free(&cases);
    ck_assert_uint_eq(phases_seen, (2U << HF_PHASE_NO_RESPONSE) - 1);
    ck_assert_uint_eq(chunk_steps_seen, (2U << HF_DATA_LF) - (1U << HF_FIRST_DIGIT));
    ck_assert_uint_eq(scan_steps_seen, 1U | 1U << HF_SCAN_AFTER_CR | 1U << HF_SCAN_LINE_START |
                                           1U << HF_SCAN_IN_NAME |
                                           1U << (HF_SCAN_LINE_START | HF_SCAN_IN_NAME));
}
END_TEST

START_TEST(rejects_damage) {
    static const char head[] = "HTTP/1.1 200 OK\r\nName: value";
    hf_field fields[1];
    hf_parser good;
    hf_result result;
    hf_parser_init(&good, fields, 1, NULL);
    ck_assert(hf_parse(&good, head, strlen(head), NULL, 0, &result) == HF_EVENT_NEED_MORE);
    ck_assert(invariant_holds(&good));

    hf_parser damaged[] = {good, good, good, good, good};
    damaged[0].state.mark_count += HF_MARKS_PER_FIELD;
    damaged[1].state.scanned = HF_STATUS_CODE_END;
    damaged[2].state.step = HF_SCAN_IN_NAME;
    damaged[3].state.phase = HF_PHASE_LENGTH_BODY;
    damaged[4].response.status = 0;
    for (size_t index = 0; index < sizeof damaged / sizeof damaged[0]; index++) {
        ck_assert_msg(!invariant_holds(&damaged[index]), "damage %zu is accepted", index);
    }
    hf_store_mark((uint8_t *)fields, 1, 0);
    ck_assert(!invariant_holds(&good));
}
END_TEST

Suite *test_suite(void) {
    Suite *const suite = suite_create("invariant");
    TCase *const group = tcase_create("invariant");
    tcase_set_timeout(group, 60);
    tcase_add_test(group, holds_after_every_call);
    tcase_add_test(group, rejects_damage);
    suite_add_tcase(suite, group);
    return suite;
}
