#include "fuzz/harness/report.h"

#include <inttypes.h>
#include <stdlib.h>

static void print_stream(const spec_input *stream) {
    spec_bytes bytes = {0};
    spec_bytes_append(&bytes, stream->bytes, stream->length);
    fprintf(stderr, "stream of %zu bytes: ", stream->length);
    spec_bytes_print(stderr, &bytes);
    spec_bytes_free(&bytes);

    const bool answers = stream->direction == SPEC_RESPONSES;
    fputs(answers ? "\nrequests:" : "\nread as requests", stderr);
    for (size_t index = 0; answers && index < stream->request_count; index++) {
        const spec_request request = stream->requests[index];
        fprintf(stderr, " %s%s", spec_method_name(request.method),
                request.upgrade ? "+upgrade" : "");
    }
    const spec_limits *const limits = &stream->limits;
    fprintf(stderr,
            "\nlimits: head %" PRIu32 ", fields %" PRIu32 ", interim %" PRIu32
            ", chunk line %" PRIu32 ", chunk overhead %" PRIu32 ", trailers %" PRIu32 "\n",
            limits->head_bytes, limits->fields, limits->interim_responses, limits->chunk_line_bytes,
            limits->chunk_overhead_bytes, limits->trailer_bytes);
}

static void print_plan(const fuzz_plan *plan) {
    const fuzz_splits *const splits = &plan->splits;
    fprintf(stderr, "kernel %s%s, %s, ", hf_kernel_name(plan->kernel),
            plan->rotate_kernels ? " and then each in turn" : "",
            fuzz_placement_name(plan->placement));
    if (plan->in_place) {
        fputs("in place, ", stderr);
    } else {
        fprintf(stderr, "span capacity %zu, ", 1 + plan->extra_spans);
    }
    if (!plan->in_place && plan->body_cap > 0) {
        fprintf(stderr, "at most %zu bytes a call, ", plan->body_cap);
    }
    if (plan->limit_by_capacity) {
        fputs("fields limited by capacity, ", stderr);
    }
    if (plan->origin > 0) {
        fprintf(stderr, "from offset %" PRIu64 ", ", plan->origin);
    }
    if (plan->vast) {
        fprintf(stderr, "padded to %zu bytes, ", FUZZ_VAST_SIZE);
    }
    if (splits->cuts == 0) {
        fputs("one piece", stderr);
    } else {
        fprintf(stderr, "cut at %zu", splits->first);
    }
    if (splits->cuts > 1) {
        fprintf(stderr, " and up to %zu more times, with strides", splits->cuts - 1);
        for (size_t index = 0; index < FUZZ_STRIDE_COUNT; index++) {
            fprintf(stderr, " %zu", splits->strides[index]);
        }
    }
}

static void print_account(const fuzz_account *account) {
    fprintf(stderr, "--- %s", account->name);
    if (account->plan != NULL) {
        fputs(": ", stderr);
        print_plan(account->plan);
    }
    fputc('\n', stderr);
    spec_transcript_print(stderr, account->transcript);
}

void fuzz_require(bool kept, fuzz_breach breach) {
    if (!kept) {
        fprintf(stderr, "\noracle failed: %s\n", breach);
        abort();
    }
}

_Noreturn void fuzz_fail(fuzz_breach breach, const spec_input *stream, const fuzz_account *account,
                         const fuzz_account *other) {
    fprintf(stderr, "\noracle failed: %s\n", breach);
    print_stream(stream);
    print_account(account);
    if (other != NULL) {
        print_account(other);
    }
    fputc('\n', stderr);
    abort();
}

_Noreturn void fuzz_fail_peer(const char *oracle, size_t message, const char *difference,
                              const spec_input *stream, const fuzz_account *account,
                              const fuzz_adapter *peer, const spec_transcript *theirs) {
    fprintf(stderr, "\noracle failed: %s: message %zu differs in %s\n", oracle, message,
            difference);
    print_stream(stream);
    print_account(account);
    fprintf(stderr, "--- %s\n", peer->name);
    spec_transcript_print_reported(stderr, theirs, peer->unreported);
    fputc('\n', stderr);
    abort();
}

_Noreturn void fuzz_fail_difference(const char *oracle, spec_difference difference,
                                    const spec_input *stream, const fuzz_account *account,
                                    const fuzz_account *other) {
    char breach[128];
    snprintf(breach, sizeof breach, "%s: message %zu differs in %s", oracle, difference.message,
             spec_aspect_name(difference.aspect));
    fuzz_fail(breach, stream, account, other);
}

fuzz_account fuzz_drive_or_fail(const spec_input *stream, const fuzz_plan *plan,
                                spec_transcript *transcript) {
    const fuzz_account account = {"hardframe", plan, transcript};
    const fuzz_breach breach = fuzz_drive(stream, plan, transcript);
    if (breach != NULL) {
        fuzz_fail(breach, stream, &account, NULL);
    }
    return account;
}
