// The mutator, judged by the reference model.
#include "fuzz/mutator/draft.h"
#include "fuzz/mutator/mutator.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#include <stdlib.h>
#include <string.h>

enum {
    ROOM = 2048,
    ROUNDS = 10000,
    CHAIN = 3, // mutations in a row, as an engine stacks them
};

static spec_transcript transcript;

// Accepted means to the last byte, so every length and chunk size was true.
static const spec_message *judge(const uint8_t *data, size_t size) {
    fuzz_input input;
    fuzz_input_decode(data, size, &input);
    spec_model_run(&input.stream, &transcript);
    return &transcript.messages[transcript.count - 1];
}

static const spec_message *judge_draft(const mutator_draft *draft) {
    uint8_t data[sizeof draft->settings + ROOM];
    return judge(
        data, fuzz_input_encode(&draft->settings, draft->stream, draft->size, data, sizeof data));
}

static mutator_draft *generate(uint64_t seed) {
    static uint8_t stream[ROOM];
    static mutator_draft draft = {.stream = stream, .capacity = ROOM};
    draft.size = 0;
    draft.pen.seed = seed;
    if (!draft_apply(&draft, mutator_generate)) {
        ck_abort_msg("seed %zu: nothing was generated", (size_t)seed);
    }
    return &draft;
}

// Each buffer has its exact size, so ASan sees any step outside it.
START_TEST(any_input_stays_in_bounds_and_repeats) {
    uint64_t seed = 1;
    uint8_t input[ROOM];
    size_t size = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        const size_t max_size = 1 + random_below(&seed, round % 16 == 0 ? 64 : ROOM);
        const size_t room = size > max_size ? size : max_size;
        uint8_t *const copy = malloc(room);
        memcpy(copy, input, size);
        const size_t copy_size = fuzz_mutate(copy, size, max_size, round);
        size = fuzz_mutate(input, size, max_size, round);
        if (size == 0 || size > max_size || size != copy_size || memcmp(input, copy, size) != 0) {
            ck_abort_msg("round %zu: sizes %zu and %zu of %zu", round, size, copy_size, max_size);
        }
        free(copy);
        input[random_below(&seed, size)] = (uint8_t)random_below(&seed, 256);
    }
    ck_assert_uint_eq(fuzz_mutate(input, size, 0, seed), 0);
}
END_TEST

START_TEST(generated_streams_are_accepted) {
    size_t bodies[SPEC_FRAMING_SWITCHED + 1] = {0};
    size_t forms[SPEC_FORM_ASTERISK + 1] = {0};
    size_t pipelines = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        const spec_message *const last = judge_draft(generate(round));
        if (last->verdict != SPEC_OK) {
            ck_abort_msg("seed %zu: %s", round, spec_verdict_name(last->verdict));
        }
        bodies[last->framing]++;
        forms[last->form] += last->status == 0;
        pipelines += last->status == 0 && transcript.count > 1;
    }
    ck_assert_uint_gt(pipelines, ROUNDS / 10);
    for (size_t form = 0; form < sizeof forms / sizeof *forms; form++) {
        ck_assert_uint_gt(forms[form], ROUNDS / 50);
    }
    for (size_t framing = 0; framing < sizeof bodies / sizeof *bodies; framing++) {
        ck_assert_uint_gt(bodies[framing], ROUNDS / 50);
    }
}
END_TEST

// Not all: an edit can pass the limit on fields, drop the Upgrade field of a 101, or add a message
// after one that forbids it.
START_TEST(edits_keep_lengths_true) {
    size_t accepted = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        mutator_draft *const draft = generate(round);
        size_t edits = 0;
        while (edits < 2 && draft_apply(draft, mutator_edit)) {
            edits++;
        }
        accepted += edits == 2 && judge_draft(draft)->verdict == SPEC_OK;
    }
    ck_assert_uint_gt(accepted, ROUNDS * 95 / 100);
}
END_TEST

// The outline's sizes are what aims a limit, so they must be the model's exactly.
START_TEST(measured_limits_are_tight) {
    for (size_t round = 0; round < ROUNDS / 10; round++) {
        mutator_draft *const draft = generate(round);
        outline_stream(&draft->outline, draft->stream, draft->size, &draft->settings);
        const mutator_message *const first = &draft->outline.messages[0];
        const uint8_t asked = draft->settings.requests[0];
        const spec_request request = {(spec_method)(asked & FUZZ_REQUEST_METHOD),
                                      (asked & FUZZ_REQUEST_UPGRADE) != 0};
        spec_input input = {
            draft->stream, first->end, first->needed,
            &request,      1,          draft->outline.requests ? SPEC_REQUESTS : SPEC_RESPONSES};
        spec_limits *const limits = &input.limits;
        spec_model_run(&input, &transcript);
        ck_assert_int_eq(transcript.messages[0].verdict, SPEC_OK);

        uint32_t *const each[] = {
            &limits->head_bytes,           &limits->fields,
            &limits->interim_responses,    &limits->chunk_line_bytes,
            &limits->chunk_overhead_bytes, &limits->trailer_bytes,
        };
        for (size_t index = 0; index < sizeof each / sizeof *each; index++) {
            if (*each[index] > 0) {
                --*each[index];
                spec_model_run(&input, &transcript);
                ck_assert_int_eq(transcript.messages[0].verdict, SPEC_REFUSED);
                ++*each[index];
            }
        }
    }
}
END_TEST

START_TEST(many_outputs_are_accepted_and_the_rest_break_every_rule) {
    const size_t outputs = (size_t)ROUNDS * 10;
    bool broken[HF_RULE_COUNT] = {false};
    uint8_t data[ROOM];
    size_t size = 0;
    size_t accepted = 0;
    for (size_t round = 0; round < outputs; round++) {
        size = fuzz_mutate(data, round % CHAIN == 0 ? 0 : size, ROOM, round);
        const spec_message *const last = judge(data, size);
        accepted += last->verdict == SPEC_OK;
        for (hf_rule rule = 0; last->verdict == SPEC_REFUSED && rule < HF_RULE_COUNT; rule++) {
            broken[rule] = broken[rule] || strcmp(last->rule, hf_rule_name(rule)) == 0;
        }
    }
    ck_assert_uint_gt(accepted, outputs / 3);
    for (hf_rule rule = HF_RULE_CALLER_MISUSE + 1; rule < HF_RULE_COUNT; rule++) {
        ck_assert_msg(broken[rule], "nothing breaks %s", hf_rule_name(rule));
    }
}
END_TEST

static void raise_to(size_t *most, size_t size) {
    *most = size > *most ? size : *most;
}

START_TEST(short_inputs_stand_for_long_streams) {
    size_t longest_value = 0;
    size_t most_fields = 0;
    size_t longest_method = 0;
    size_t longest_path = 0;
    size_t longest_host = 0;
    size_t longest_bodies[SPEC_FRAMING_SWITCHED + 1] = {0};
    for (size_t round = 0; round < (size_t)ROUNDS * 20; round++) {
        uint8_t data[ROOM / 2];
        judge(data, fuzz_mutate(data, 0, sizeof data, round));
        const spec_message *const first = &transcript.messages[0];
        if (first->verdict != SPEC_OK) {
            continue;
        }
        raise_to(&longest_method, first->method.length);
        raise_to(&longest_path, first->path.length);
        raise_to(&longest_host, first->host.length);
        raise_to(&most_fields, first->fields.count);
        raise_to(&longest_bodies[first->framing], first->body.length);
        for (size_t index = 0; index < first->fields.count; index++) {
            raise_to(&longest_value, first->fields.items[index].value.length);
        }
    }
    ck_assert_uint_gt(longest_value, HF_DEFAULT_HEAD_BYTES);
    ck_assert_uint_gt(longest_method, HF_DEFAULT_HEAD_BYTES / 2);
    ck_assert_uint_gt(longest_path, HF_DEFAULT_HEAD_BYTES / 2);
    ck_assert_uint_gt(longest_host, HF_DEFAULT_HEAD_BYTES / 2);
    ck_assert_uint_gt(most_fields, HF_DEFAULT_FIELDS);
    for (size_t framing = SPEC_FRAMING_LENGTH; framing <= SPEC_FRAMING_CLOSE; framing++) {
        ck_assert_uint_gt(longest_bodies[framing], UINT16_MAX);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *const group = tcase_create("properties");
    tcase_add_test(group, any_input_stays_in_bounds_and_repeats);
    tcase_add_test(group, generated_streams_are_accepted);
    tcase_add_test(group, edits_keep_lengths_true);
    tcase_add_test(group, measured_limits_are_tight);
    tcase_add_test(group, many_outputs_are_accepted_and_the_rest_break_every_rule);
    tcase_add_test(group, short_inputs_stand_for_long_streams);
    Suite *const suite = suite_create("mutator/mutator");
    suite_add_tcase(suite, group);
    return suite;
}
