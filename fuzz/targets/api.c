// The parser under a caller who breaks the rules. The input is read twice: forwards as the usual
// settings and stream, and backwards as a script. In the script a byte below 0x80 is a correct
// call that may bring that many new bytes, or more if the stream is packed, and any other is an
// `action`. Beside the contract checks:
//
//   misuse     a broken contract that can be seen is refused as caller-misuse, and nothing else is
//   enums      values and names are as released, a value outside its enum has empty texts, and a
//              parser starts with the fastest kernel and takes no other that is declined
//   cpu-probe  on a made-up CPU, the probe chooses the fastest kernel that it runs
#include "fuzz/constants.h"
#include "fuzz/cpu/probe.h"
#include "fuzz/input.h"
#include "fuzz/report.h"
#include "fuzz/target.h"

#include <stdlib.h>
#include <string.h>

typedef enum {
    ACTION_EXPECT,       // with any bits, at any time
    ACTION_NO_SPANS,     // a call with no room for the body
    ACTION_DROP_BYTES,   // a call without some of the unconsumed bytes
    ACTION_CHANGE_BYTES, // among the unconsumed ones
    ACTION_FINISH,       // at any time
    ACTION_USE_KERNEL,   // any value
    ACTION_RULE_TEXTS,   // any value
    ACTION_PROBE_CPU,    // with any features
    ACTION_COUNT,
} action;

enum {
    FIRST_ACTION_BYTE = 0x80,
    MAX_STEPS = 48,
    SPAN_CAPACITY = 2,
};

// Where the events so far have left the parser.
typedef enum {
    STAGE_BETWEEN, // before a response's first byte
    STAGE_HEAD,
    STAGE_BODY, // or trailers, or a final event that is yet to be reported
    STAGE_END,
    STAGE_OVER,
} stage;

typedef struct {
    const uint8_t *script; // read from its end
    size_t script_left;

    uint8_t *stream; // a copy, which ACTION_CHANGE_BYTES alters
    size_t length;
    size_t consumed;
    size_t delivered;
    bool in_place;
    bool changed; // by ACTION_CHANGE_BYTES

    hf_parser parser;
    fuzz_call call;
    stage stage;
} caller;

static void require_no(fuzz_breach breach) {
    fuzz_require(breach == NULL, breach);
}

static uint8_t next_byte(caller *run) {
    return run->script_left > 0 ? run->script[--run->script_left] : 0;
}

static bool is_blamed(const caller *run) {
    return run->parser.refusal.rule == HF_RULE_CALLER_MISUSE;
}

// The bytes that the parser has seen and asked to be given again.
static size_t held(const caller *run) {
    return run->call.event == HF_EVENT_NEED_MORE ? run->call.size - run->call.result.consumed : 0;
}

static void follow_event(caller *run) {
    const hf_event event = run->call.event;
    if (event >= HF_EVENT_END) {
        run->stage = event == HF_EVENT_END ? STAGE_END : STAGE_OVER;
    } else if (event == HF_EVENT_HEAD) {
        run->stage = STAGE_BODY;
    } else if (run->stage == STAGE_BETWEEN && run->call.size > 0) {
        run->stage = STAGE_HEAD;
    }
    run->consumed += run->call.result.consumed;
}

static void parse(caller *run, size_t size, size_t span_capacity) {
    const bool was_blamed = is_blamed(run);
    const size_t was_held = held(run);
    hf_span spans[SPAN_CAPACITY];
    uint8_t *const input = fuzz_place(FUZZ_PLACE_HEAP, run->stream + run->consumed, size);
    fuzz_call *const call = &run->call;
    call->input = input;
    call->size = size;
    call->spans = spans;
    call->span_capacity = span_capacity;
    call->result = fuzz_unset_result;
    call->event = run->in_place && span_capacity > 0
                      ? hf_parse_in_place(&run->parser, input, size, spans, &call->result)
                      : hf_parse(&run->parser, size > 0 ? input : NULL, size,
                                 span_capacity > 0 ? spans : NULL, span_capacity, &call->result);
    if (is_blamed(run)) {
        // Only a call that lacks bytes is blamed at the end of those that it has.
        const size_t offset = run->consumed + (size < was_held ? size : 0);
        fuzz_require(was_blamed || run->parser.refusal.offset == offset,
                     "misuse: the offset is not where the parser stands");
        fuzz_require(call->event == HF_EVENT_REFUSED && call->result.consumed == 0 &&
                         call->result.span_count == 0 && !run->parser.response.keep_alive,
                     "misuse: the parser goes on after blaming its caller");
    } else {
        require_no(fuzz_check_call(&run->parser, call));
    }
    call->spans = NULL;
    fuzz_unplace(FUZZ_PLACE_HEAP, input);
    follow_event(run);
}

static void expect(caller *run, unsigned request) {
    const hf_rule before = run->parser.refusal.rule;
    hf_expect(&run->parser, request);
    const hf_rule after = run->parser.refusal.rule;
    if (run->stage == STAGE_HEAD) {
        fuzz_require(is_blamed(run), "misuse: hf_expect is allowed inside a head");
    } else if (run->stage != STAGE_BODY || before != HF_RULE_NONE) {
        fuzz_require(after == before, "misuse: hf_expect outside a response changes the refusal");
    }
    fuzz_require(after == before || (is_blamed(run) && run->parser.refusal.offset == run->consumed),
                 "misuse: hf_expect is refused with the wrong rule or offset");
    if (after != HF_RULE_NONE) {
        run->stage = STAGE_OVER;
    } else if (run->stage == STAGE_BODY && run->parser.response.status != 0) {
        fuzz_require(run->parser.response.framing == HF_FRAMING_SWITCHED,
                     "misuse: hf_expect is ignored inside a body");
    } else if (run->stage != STAGE_OVER) {
        // In STAGE_BODY, the body was complete and only its END had not been fetched.
        fuzz_require(run->call.event != HF_EVENT_NEED_MORE || run->stage != STAGE_BODY,
                     "misuse: hf_expect is allowed inside a body");
        run->stage = STAGE_BETWEEN;
    }
}

static void parse_correctly(caller *run, size_t fresh) {
    if (run->stage == STAGE_END) {
        expect(run, HF_REQUEST_PLAIN);
    }
    const size_t left = run->length - run->delivered;
    run->delivered += fresh < left ? fresh : left;
    const bool blamed = is_blamed(run);
    parse(run, run->delivered - run->consumed, SPAN_CAPACITY);
    fuzz_require(is_blamed(run) == blamed,
                 "misuse: a correct call is blamed, or blame is forgotten");
}

static void parse_without_spans(caller *run) {
    parse(run, run->delivered - run->consumed, 0);
    fuzz_require(run->call.event != HF_EVENT_NEED_MORE || run->stage != STAGE_BODY ||
                     run->parser.response.framing == HF_FRAMING_CHUNKED,
                 "misuse: a body waits for ever on a call with no spans");
}

static void drop_bytes(caller *run, size_t count) {
    const size_t size = held(run);
    if (run->stage >= STAGE_END || count > size) {
        return;
    }
    const size_t start = run->consumed;
    parse(run, size - count, SPAN_CAPACITY);
    // The last byte may be a CR that the parser has yet to count as read.
    const bool unread = count == 1 && (run->changed || run->stream[start + size - 1] == '\r');
    fuzz_require(count == 0 || unread || is_blamed(run), "misuse: dropped bytes go unnoticed");
}

// Two at a time, which can replace a whole CRLF.
static void change_bytes(caller *run) {
    const size_t choice = next_byte(run);
    if (held(run) >= 2) {
        uint8_t *const pair =
            run->stream + run->consumed + held(run) - 2 - choice % (held(run) - 1);
        run->changed = true;
        pair[0] = next_byte(run);
        pair[1] = next_byte(run);
    }
}

static void finish(caller *run) {
    fuzz_call *const call = &run->call;
    call->size = 0;
    call->result = fuzz_unset_result;
    call->event = hf_finish(&run->parser, &call->result);
    fuzz_require(call->event >= HF_EVENT_END && call->result.consumed == 0 &&
                     (call->event == HF_EVENT_NO_RESPONSE ? run->stage != STAGE_HEAD
                                                          : run->stage != STAGE_BETWEEN),
                 "events: hf_finish gives an event that does not suit the bytes so far");
    follow_event(run);
}

// The script's byte, spread so that negative values come up too.
static int next_enum_value(caller *run) {
    return next_byte(run) - 64;
}

static void use_kernel(caller *run) {
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): that is the test.
    const hf_kernel kernel = (hf_kernel)next_enum_value(run);
    fuzz_check_kernel((int)kernel);
    const bool available = hf_kernel_available(kernel);
    const uint8_t before = run->parser.state.kernel;
    fuzz_require(hf_use_kernel(&run->parser, kernel) == available &&
                     run->parser.state.kernel == (available ? kernel : before),
                 "enums: hf_use_kernel disagrees with hf_kernel_available");
}

static void probe_cpu(caller *run) {
    // Two features at most, since a random set nearly always lacks the first that is tested.
    const unsigned choice = next_byte(run);
    require_no(fuzz_check_cpu_probe((uint16_t)(1U << choice % 17 | 1U << (choice / 17 + 2))));
}

static void act(caller *run, action chosen) {
    switch (chosen) {
    case ACTION_EXPECT:
        expect(run, next_byte(run) * 0x01010101U);
        break;
    case ACTION_NO_SPANS:
        parse_without_spans(run);
        break;
    case ACTION_DROP_BYTES:
        drop_bytes(run, next_byte(run));
        break;
    case ACTION_CHANGE_BYTES:
        change_bytes(run);
        break;
    case ACTION_FINISH:
        finish(run);
        break;
    case ACTION_USE_KERNEL:
        use_kernel(run);
        break;
    case ACTION_RULE_TEXTS:
        fuzz_check_rule(next_enum_value(run));
        break;
    case ACTION_PROBE_CPU:
    case ACTION_COUNT:
        probe_cpu(run);
        break;
    }
}

// These depend on no input, so they are tried whole and not left to chance.
static void check_once(void) {
    static bool checked;
    if (checked) {
        return;
    }
    checked = true;
    fuzz_check_constants();
    for (unsigned lacking = 0; lacking <= UINT16_MAX; lacking = lacking > 0 ? 2 * lacking : 1) {
        require_no(fuzz_check_cpu_probe((uint16_t)lacking));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_once();
    fuzz_input input;
    fuzz_input_decode(data, size, &input);
    const hf_limits limits = fuzz_parser_limits(&input.stream.limits);
    const bool has_settings = input.stream.bytes != data;
    const size_t stride = 1 + input.stream.length / (size + 1);
    // One less than the limit, so that there may be no array at all.
    const size_t capacity = limits.fields - 1;
    hf_field *const fields = capacity > 0 ? fuzz_allocate(capacity * sizeof *fields) : NULL;
    caller run = {
        .script = data,
        .script_left = size,
        .stream = fuzz_place(FUZZ_PLACE_HEAP, input.stream.bytes, input.stream.length),
        .length = input.stream.length,
        .in_place = input.plan.in_place,
        .call = {.fields = fields, .field_limit = capacity, .section_limit = SIZE_MAX},
    };
    hf_parser_init(&run.parser, fields, capacity, has_settings ? &limits : NULL);
    for (hf_kernel kernel = run.parser.state.kernel + 1; kernel < HF_KERNEL_COUNT; kernel++) {
        fuzz_require(!hf_kernel_available(kernel), "enums: a parser starts with a slower kernel");
    }

    for (size_t step = 0; step < MAX_STEPS && run.script_left > 0; step++) {
        const uint8_t byte = next_byte(&run);
        if (byte < FIRST_ACTION_BYTE) {
            parse_correctly(&run, byte * stride);
        } else {
            act(&run, (action)(byte % ACTION_COUNT));
        }
    }
    fuzz_unplace(FUZZ_PLACE_HEAP, run.stream);
    free(fields);
    return 0;
}
