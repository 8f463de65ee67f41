// The format of a fuzz input. A mistake here would quietly narrow what the fuzzers try.
#include "fuzz/harness/input.h"
#include "fuzz/harness/repeats.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#include <string.h>

static const uint8_t response[] = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";

enum {
    RESPONSE_LENGTH = sizeof response - 1,
};

static void decode_with(fuzz_settings settings, fuzz_input *input) {
    static uint8_t data[sizeof settings + RESPONSE_LENGTH];
    fuzz_input_decode(
        data, fuzz_input_encode(&settings, response, RESPONSE_LENGTH, data, sizeof data), input);
    ck_assert_uint_eq(input->stream.length, RESPONSE_LENGTH);
    ck_assert_mem_eq(input->stream.bytes, response, RESPONSE_LENGTH);
}

START_TEST(a_captured_response_gets_the_defaults) {
    fuzz_input input;
    fuzz_input_decode(response, RESPONSE_LENGTH, &input);
    ck_assert_ptr_eq(input.stream.bytes, response);
    ck_assert_uint_eq(input.stream.length, RESPONSE_LENGTH);
    ck_assert_mem_eq(&input.stream.limits, &spec_default_limits, sizeof(spec_limits));
    ck_assert_int_eq(spec_input_request(&input.stream, 0).method, SPEC_METHOD_PLAIN);
    ck_assert_uint_gt(input.plan.splits.cuts, 1);
    ck_assert(input.plan.rotate_kernels);
    ck_assert_uint_eq(input.prefix_length, RESPONSE_LENGTH - 1);
}
END_TEST

START_TEST(requests_and_limits_survive_encoding) {
    const spec_request requests[] = {{SPEC_METHOD_HEAD, true}, {SPEC_METHOD_CONNECT, false}};
    const spec_input stream = {.limits = {70000, 300, 65536, 400, UINT32_MAX, 600},
                               .requests = requests,
                               .request_count = 2};
    fuzz_input input;
    decode_with(fuzz_settings_for(&stream), &input);
    ck_assert_mem_eq(&input.stream.limits, &stream.limits, sizeof(spec_limits));
    for (size_t index = 0; index < FUZZ_REQUEST_COUNT; index++) {
        ck_assert_int_eq(input.requests[index].method, requests[index % 2].method);
        ck_assert_int_eq(input.requests[index].upgrade, requests[index % 2].upgrade);
    }
}
END_TEST

START_TEST(settings_choose_the_plan) {
    const fuzz_settings settings = {
        .marker = FUZZ_SETTINGS_MARKER,
        .cuts = 3,
        .first_cut = {RESPONSE_LENGTH + 5},
        .strides = {9},
        .kernel = 1 + HF_KERNEL_PORTABLE,
        .placement = FUZZ_PLACE_GUARD_BEFORE,
        .span_capacity = 1,
        .options = FUZZ_OPTION_IN_PLACE | FUZZ_OPTION_LIMIT_BY_CAPACITY,
        .early_eof = {RESPONSE_LENGTH},
    };
    fuzz_input input;
    decode_with(settings, &input);
    ck_assert_uint_eq(input.plan.splits.cuts, 3);
    ck_assert_uint_eq(input.plan.splits.first, 5);
    ck_assert_uint_eq(input.plan.splits.strides[0], 9);
    ck_assert(!input.plan.rotate_kernels && input.plan.in_place && input.plan.limit_by_capacity);
    ck_assert_int_eq(input.plan.placement, FUZZ_PLACE_GUARD_BEFORE);
    ck_assert_uint_eq(input.plan.extra_spans, 0);
    ck_assert_uint_eq(input.prefix_length, 0);
}
END_TEST

// Release 0.1.0 had only this form.
START_TEST(the_short_form_is_never_unpacked) {
    const uint8_t data[80] = {FUZZ_SETTINGS_MARKER, [5] = 1, 2, 3, [28] = 'a',
                              FUZZ_REPEAT_MARKER,   1,       0, 9};
    fuzz_input input;
    fuzz_input_decode(data, sizeof data, &input);
    ck_assert_ptr_eq(input.stream.bytes, data + 28);
    ck_assert_uint_eq(input.stream.length, sizeof data - 28);
    ck_assert_uint_eq(input.stream.limits.head_bytes, 0x201);
    ck_assert_uint_eq(input.stream.limits.fields, 3);
    ck_assert(input.plan.origin == 0 && input.swept >= input.stream.length);
}
END_TEST

// Before the full form, every bit of the settings could be set in an input of responses.
START_TEST(only_the_full_form_holds_requests_or_a_cap) {
    uint8_t data[100];
    memset(data, UINT8_MAX, sizeof data);
    data[0] = FUZZ_SETTINGS_MARKER;
    static const struct {
        const char *signature;
        size_t size;
    } forms[] = {{"\375more\376", 28}, {"\375long\376", 64}, {"\375full\376", 68}};
    memcpy(data + 28, forms[_i].signature, strlen(forms[_i].signature));
    fuzz_input input;
    fuzz_input_decode(data, sizeof data, &input);
    ck_assert_uint_eq(input.stream.length, sizeof data - forms[_i].size);
    ck_assert_int_eq(input.stream.direction, _i == 2 ? SPEC_REQUESTS : SPEC_RESPONSES);
    ck_assert_uint_eq(input.plan.body_cap, _i == 2 ? 0xffffff : 0);

    const spec_input stream = input.stream;
    decode_with(fuzz_settings_for(&stream), &input);
    ck_assert_int_eq(input.stream.direction, stream.direction);
}
END_TEST

START_TEST(a_long_stream_packs_small_and_comes_back) {
    static uint8_t stream[FUZZ_LONGEST_STREAM];
    uint64_t seed = 1;
    for (size_t round = 0; round < 100; round++) {
        size_t length = 0;
        for (size_t runs = 0; runs < 4; runs++) {
            const size_t period = random_between(&seed, 1, 20);
            const size_t size = period + random_below(&seed, (size_t)1 << round % 19);
            for (size_t index = 0; index < size; index++, length++) {
                stream[length] = index < period ? (uint8_t)random_between(&seed, 0xe0, 0xff)
                                                : stream[length - period];
            }
        }
        const fuzz_settings settings = {.marker = FUZZ_SETTINGS_MARKER, .origin_power = 32};
        uint8_t data[1024];
        fuzz_input input;
        fuzz_input_decode(data, fuzz_input_encode(&settings, stream, length, data, sizeof data),
                          &input);
        ck_assert_uint_eq(input.stream.length, length);
        ck_assert_int_eq(memcmp(input.stream.bytes, stream, length), 0);
        ck_assert_uint_eq(input.plan.origin + input.plan.splits.first, UINT64_C(1) << 32);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *const group = tcase_create("format");
    tcase_add_test(group, a_captured_response_gets_the_defaults);
    tcase_add_test(group, requests_and_limits_survive_encoding);
    tcase_add_test(group, settings_choose_the_plan);
    tcase_add_test(group, the_short_form_is_never_unpacked);
    tcase_add_loop_test(group, only_the_full_form_holds_requests_or_a_cap, 0, 3);
    tcase_add_test(group, a_long_stream_packs_small_and_comes_back);
    Suite *const suite = suite_create("fuzz/input");
    suite_add_tcase(suite, group);
    return suite;
}
