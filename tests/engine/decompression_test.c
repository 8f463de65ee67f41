// Compressed bodies: their forms, both limits, and back-pressure.
#include "tests/engine/script.h"

#define GZIP "Content-Encoding: gzip\r\n"

enum {
    MEBIBYTE = 1 << 20,
};

typedef struct {
    uint64_t size;
    hf_flow flow;
} sink;

static hf_flow count(void *context, hf_span bytes) {
    sink *const into = context;
    into->size += bytes.size;
    return into->flow;
}

// Gzip members of a mebibyte of zeros each, and then one of `more` bytes.
static spec_bytes bomb(size_t mebibytes, size_t more) {
    static char zeros[MEBIBYTE];
    spec_bytes member = {0};
    spec_bytes whole = {0};
    sim_compress(SIM_CODING_GZIP, 6, (hf_span){zeros, sizeof zeros}, &member);
    for (size_t index = 0; index < mebibytes; index++) {
        spec_bytes_append(&whole, member.data, member.length);
    }
    sim_compress(SIM_CODING_GZIP, 6, (hf_span){zeros, more}, &whole);
    spec_bytes_free(&member);
    return whole;
}

START_TEST(each_form_is_decoded_in_any_framing) {
    static const uint32_t sizes[] = {0, 1, 300000};
    START();
    for (uint32_t framing = 0; framing <= SIM_FRAMING_CLOSE; framing++) {
        for (size_t index = 0; index < SIM_COUNT(sizes); index++) {
            ANSWER({.coding = (uint32_t)_i,
                    .body_size = sizes[index],
                    .framing = framing,
                    .piece_size = framing % 2,
                    .ending = framing == SIM_FRAMING_CLOSE ? SIM_CLOSE : SIM_STAY});
            const hf_span plain = {sim_pattern(0, 0, sizes[index]), sizes[index]};
            ck_assert(sim_equal(FETCH(.decompress = true)->body, plain));
            ASSERT_STATUS(200);
            ASSERT_SENT(0, "GET /\nHost: a.test\nAccept-Encoding: gzip, deflate\n");
        }
    }
}

START_TEST(nothing_is_asked_for_or_decoded_by_default) {
    START();
    ANSWER({.coding = SIM_CODING_GZIP, .body_size = 9});
    const hf_span body = FETCH()->body;
    ck_assert(sim_equal(body, sim_span(&sim.sockets[0]->content)));
    ASSERT_SENT(0, "GET /\nHost: a.test\n");
}

static const struct {
    sim_answer answer;
    hf_error error;
} oddities[] = {
    {{.fields = GZIP}, HF_ERROR_NONE},
    {{.coding = SIM_CODING_UNKNOWN}, HF_ERROR_NONE},
    {{.coding = SIM_CODING_UNKNOWN, .body_size = 9}, HF_ERROR_DECODE},
    {{.coding = SIM_CODING_GZIP, .fields = GZIP}, HF_ERROR_DECODE},
    {{.fields = GZIP, .body_size = 9}, HF_ERROR_DECODE},
    {{.fields = GZIP, .content = {"\x1F", 1}}, HF_ERROR_DECODE},
    {{.fields = "Content-Encoding: deflate\r\n", .content = {"\x03\x00", 2}}, HF_ERROR_NONE},
    {{.fields = "Content-Encoding: deflate\r\n", .content = {"\x03\x00!", 3}}, HF_ERROR_DECODE},
    {{.fields = "Content-Encoding: None\r\n", .body_size = 9}, HF_ERROR_NONE},
    {{.coding = SIM_CODING_CUT}, HF_ERROR_DECODE},
    {{.coding = SIM_CODING_CUT, .framing = SIM_FRAMING_CHUNKED}, HF_ERROR_DECODE},
    {{.coding = SIM_CODING_CUT, .framing = SIM_FRAMING_CLOSE, .ending = SIM_CLOSE},
     HF_ERROR_DECODE},
    {{.coding = SIM_CODING_GZIP, .lost = 1, .ending = SIM_CLOSE}, HF_ERROR_TRUNCATED},
};

START_TEST(an_empty_body_is_fine_and_a_cut_one_is_not) {
    START();
    ANSWER(oddities[_i].answer);
    FETCH(.decompress = true);
    ASSERT_ERROR(oddities[_i].error);
}

static const struct {
    sim_coding coding;
    hf_span after;
    const char *message;
} tails[] = {
    {SIM_CODING_GZIP, {"\n", 1}, ""},
    {SIM_CODING_GZIP, {"\0\0\0\0", 4}, ""},
    {SIM_CODING_GZIP, {"\x1F!\x1F\x8B", 4}, ""},
    {SIM_CODING_MEMBERS, {"<!-- cached -->", 15}, ""},
    {SIM_CODING_ZLIB, {"\x1F\x8B", 2}, ""},
    {SIM_CODING_GZIP, {"\x1F\x8B", 2}, "cut short"},
    {SIM_CODING_GZIP, {"\x1F\x8B!!", 4}, "corrupt"},
    {SIM_CODING_RAW, {"\n", 1}, "no checksum"},
};

START_TEST(a_whole_stream_is_delivered_whatever_follows) {
    const hf_span plain = {sim_pattern(0, 0, 999), 999};
    const bool fine = tails[_i].message[0] == '\0';
    spec_bytes content = {0};
    sim_compress(tails[_i].coding, 6, plain, &content);
    spec_bytes_append(&content, tails[_i].after.bytes, tails[_i].after.size);
    START();
    for (uint32_t piece_size = 0; piece_size < 2; piece_size++) {
        ANSWER(
            {.coding = tails[_i].coding, .content = sim_span(&content), .piece_size = piece_size});
        sink into = {0};
        FETCH(.decompress = true, .on_body = count, .context = &into);
        ck_assert_uint_eq(into.size, plain.size);
        ASSERT_ERROR(fine ? HF_ERROR_NONE : HF_ERROR_DECODE);
        ck_assert_ptr_nonnull(strstr(script.reply->message, tails[_i].message));
        ck_assert(sim_equal(FETCH(.decompress = true)->body, plain) == fine);
        ck_assert_uint_eq(script.reply->ignored_bytes, fine ? tails[_i].after.size : 0);
    }
    spec_bytes_free(&content);
}

START_TEST(one_limit_applies_before_decoding_and_one_after) {
    const uint64_t less = (uint64_t)_i;
    const hf_error error = less > 0 ? HF_ERROR_TOO_LARGE : HF_ERROR_NONE;
    START();
    ANSWER({.coding = SIM_CODING_GZIP, .body_size = 200000, .framing = SIM_FRAMING_CHUNKED});
    const uint64_t compressed = FETCH(.decompress = true)->progress.body_bytes_received;
    ck_assert_uint_lt(compressed, 100000);
    FETCH(.decompress = true, .max_body_bytes = compressed - less);
    ASSERT_ERROR(error);
    FETCH(.decompress = true, .max_decoded_bytes = 200000 - less);
    ASSERT_ERROR(error);
}

START_TEST(a_buffered_body_may_inflate_to_8_mib) {
    START();
    spec_bytes content = bomb(8, (size_t)_i);
    ANSWER({.fields = GZIP, .content = sim_span(&content)});
    ck_assert_uint_eq(FETCH(.decompress = true)->body.size, _i == 0 ? 8 * MEBIBYTE : 0);
    ASSERT_ERROR(_i == 0 ? HF_ERROR_NONE : HF_ERROR_TOO_LARGE);
    spec_bytes_free(&content);
}

START_TEST(a_streamed_body_may_inflate_to_64_mib_and_100_times_its_bytes) {
    START();
    spec_bytes content = bomb(80, 0);
    ANSWER({.fields = GZIP, .content = sim_span(&content)});
    sink into = {0};
    FETCH(.decompress = true, .on_body = count, .context = &into);
    ASSERT_ERROR(HF_ERROR_TOO_LARGE);
    // It stops at the size of which that much is read: size = 64 MiB + 100 * size / ratio.
    const uint64_t limit =
        UINT64_C(64) * MEBIBYTE * MEBIBYTE / (MEBIBYTE - 100 * content.length / 80);
    ck_assert_uint_gt(into.size, limit - MEBIBYTE / 4);
    ck_assert_uint_lt(into.size, limit + MEBIBYTE / 4);

    into.size = 0;
    const size_t requests = sim_memory.requests;
    FETCH(.decompress = true, .on_body = count, .context = &into,
          .max_decoded_bytes = HF_UNLIMITED_BYTES);
    ck_assert_uint_eq(into.size, UINT64_C(80) * MEBIBYTE);
    ck_assert_uint_lt(sim_memory.requests - requests, 40); // Not one for each piece or member
    spec_bytes_free(&content);
}

START_TEST(a_pause_stops_both_inflating_and_reading) {
    START();
    spec_bytes content = bomb(4, 0);
    ANSWER({.fields = GZIP, .content = sim_span(&content), .piece_size = 1000, .piece_ms = 1});
    sink into = {.flow = HF_FLOW_PAUSE};
    const hf_call call =
        script_submit(HF_CALL_OPTIONS(.decompress = true, .on_body = count, .context = &into));
    for (uint64_t pieces = 1; pieces <= 3; pieces++) {
        sim_run_for(1000);
        ck_assert_uint_eq(into.size, pieces * 128 * 1024);
        ck_assert_uint_eq(sim.sockets[0]->taken, 1000);
        hf_resume(sim.client, call);
    }
    into.flow = HF_FLOW_CONTINUE;
    sim_run();
    ASSERT_STATUS(200);
    ck_assert_uint_eq(into.size, UINT64_C(4) * MEBIBYTE);
    spec_bytes_free(&content);
}

static hf_flow discard(void *context, const hf_reply *reply) {
    (void)context, (void)reply;
    return HF_FLOW_DISCARD;
}

// Inflating these would fail, and so cost the connection.
START_TEST(discarded_bodies_are_never_inflated) {
    START();
    ANSWER({.status = 302, .fields = GZIP "Location: /\r\n", .body_size = 99},
           {.status = 503, .fields = GZIP, .body_size = 99}, {.fields = GZIP, .body_size = 99});
    FETCH(.decompress = true, .max_retries = 1, .on_head = discard);
    ASSERT_STATUS(200);
    ck_assert_uint_eq(sim.socket_count, 1);
    ck_assert_uint_eq(statistics().connections_idle, 1);
}

START_TEST(a_discard_part_way_inflates_no_more) {
    START();
    ANSWER({.coding = SIM_CODING_CUT, .body_size = 300000});
    sink into = {.flow = HF_FLOW_DISCARD};
    FETCH(.decompress = true, .on_body = count, .context = &into);
    ASSERT_STATUS(200);
    ck_assert_uint_eq(into.size, UINT64_C(128) * 1024);
    ck_assert_uint_eq(statistics().connections_idle, 1);
}

Suite *test_suite(void) {
    Suite *const suite = suite_create("engine decompression");
    TCase *const tests = scripted_tests(suite);
    tcase_add_loop_test(tests, each_form_is_decoded_in_any_framing, SIM_CODING_NONE,
                        SIM_CODING_TRAILED + 1);
    tcase_add_test(tests, nothing_is_asked_for_or_decoded_by_default);
    tcase_add_loop_test(tests, an_empty_body_is_fine_and_a_cut_one_is_not, 0, SIM_COUNT(oddities));
    tcase_add_loop_test(tests, a_whole_stream_is_delivered_whatever_follows, 0, SIM_COUNT(tails));
    tcase_add_loop_test(tests, one_limit_applies_before_decoding_and_one_after, 0, 2);
    tcase_add_loop_test(tests, a_buffered_body_may_inflate_to_8_mib, 0, 2);
    tcase_add_test(tests, a_streamed_body_may_inflate_to_64_mib_and_100_times_its_bytes);
    tcase_add_test(tests, a_pause_stops_both_inflating_and_reading);
    tcase_add_test(tests, discarded_bodies_are_never_inflated);
    tcase_add_test(tests, a_discard_part_way_inflates_no_more);
    return suite;
}
