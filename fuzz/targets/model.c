// The parser against the reference model and against itself. Beside the driver's contract checks:
//
//   model             in one piece on the portable kernel, the parser equals the model
//   automaton         so do the automata that the proofs are about
//   kernels-agree     so does every other kernel
//   vast-input        and a run far into a connection, with gigabytes after the bad byte
//   split-invariance  so does the run that the input's settings describe
//   prefix            a prefix that stops before the first bad byte is never refused
//   early-eof         on that prefix too, the parser equals the model
//
// The first three are repeated for every value of one byte, if the settings name it.
#include "fuzz/harness/automaton_check.h"
#include "fuzz/harness/input.h"
#include "fuzz/harness/report.h"
#include "fuzz/harness/target.h"

enum {
    LONGEST_SWEPT = 1024,
};

// Kept between inputs, so that they stop allocating.
static spec_transcript modelled;
static spec_transcript whole;
static spec_transcript varied;

static const fuzz_account model = {"model", NULL, &modelled};

static void require_same(const char *oracle, const spec_input *stream, const fuzz_account *account,
                         const fuzz_account *other) {
    const spec_difference difference =
        spec_transcript_compare(account->transcript, other->transcript, 0);
    if (difference.aspect != SPEC_SAME) {
        fuzz_fail_difference(oracle, difference, stream, account, other);
    }
}

static const spec_message *last_message(const spec_transcript *transcript) {
    return &transcript->messages[transcript->count - 1];
}

static fuzz_account check_one_piece(const spec_input *stream, const fuzz_plan *one_piece) {
    const fuzz_account baseline = fuzz_drive_or_fail(stream, one_piece, &whole);
    spec_model_run(stream, &modelled);
    fuzz_check_automaton(stream, &modelled);
    require_same("model", stream, &baseline, &model);

    for (hf_kernel kernel = HF_KERNEL_PORTABLE + 1; kernel < HF_KERNEL_COUNT; kernel++) {
        if (!hf_kernel_available(kernel)) {
            continue;
        }
        fuzz_plan plan = *one_piece;
        plan.kernel = kernel;
        const fuzz_account account = fuzz_drive_or_fail(stream, &plan, &varied);
        require_same("kernels-agree", stream, &account, &baseline);
    }
    return baseline;
}

static void check_vast_input(const fuzz_input *input, const fuzz_account *baseline) {
    if (last_message(baseline->transcript)->verdict != SPEC_REFUSED) {
        return;
    }
    fuzz_plan plan = input->plan;
    plan.splits.cuts = 0;
    plan.origin = (UINT64_C(1) << 32) - input->plan.splits.first;
    plan.vast = true;
    const fuzz_account account = fuzz_drive_or_fail(&input->stream, &plan, &varied);
    require_same("vast-input", &input->stream, &account, baseline);
}

// A wrong entry in a table takes no new branch, so nothing would lead an engine to it.
static void sweep(const fuzz_input *input, const fuzz_plan *one_piece) {
    spec_input stream = input->stream;
    if (input->swept >= stream.length || stream.length > LONGEST_SWEPT) {
        return;
    }
    uint8_t *const bytes = fuzz_place(FUZZ_PLACE_HEAP, stream.bytes, stream.length);
    stream.bytes = bytes;
    for (unsigned value = 0; value <= UINT8_MAX; value++) {
        bytes[input->swept] = (uint8_t)value;
        check_one_piece(&stream, one_piece);
    }
    fuzz_unplace(FUZZ_PLACE_HEAP, bytes);
}

static void check_prefix(const fuzz_input *input, const fuzz_account *baseline) {
    spec_input prefix = input->stream;
    prefix.length = input->prefix_length;
    // The other way of taking the body, so that every input tries both.
    fuzz_plan plan = input->plan;
    plan.splits.cuts = 0;
    plan.in_place = !plan.in_place;
    const fuzz_account account = fuzz_drive_or_fail(&prefix, &plan, &varied);

    const spec_message *const last = last_message(baseline->transcript);
    const bool innocent = last->verdict != SPEC_REFUSED || prefix.length <= last->offset;
    if (innocent && last_message(&varied)->verdict == SPEC_REFUSED) {
        fuzz_fail("prefix: refused, though more bytes make it acceptable", &prefix, &account,
                  baseline);
    }
    spec_model_run(&prefix, &modelled);
    require_same("early-eof", &prefix, &account, &model);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_input input;
    fuzz_input_decode(data, size, &input);

    const fuzz_plan one_piece = {.placement = input.plan.placement, .extra_spans = 15};
    const fuzz_account baseline = check_one_piece(&input.stream, &one_piece);
    check_vast_input(&input, &baseline);

    const fuzz_account split = fuzz_drive_or_fail(&input.stream, &input.plan, &varied);
    require_same("split-invariance", &input.stream, &split, &baseline);

    check_prefix(&input, &baseline);
    sweep(&input, &one_piece);
    return 0;
}
