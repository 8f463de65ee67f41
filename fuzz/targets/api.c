// The parser under a caller who breaks the rules. The input is read twice: forwards as the usual
// settings and stream, and backwards as a script. In the script a byte below 0x80 is a correct
// call that may bring that many new bytes, or more if the stream is packed, and any other is an
// `action`. Beside the contract checks:
//
//   misuse     a broken contract that can be seen is refused as that misuse, and nothing else is
//   memory     no order of calls makes the parser forget a close, a CRLF or what was asked
//   enums      values and names are as released, a value outside its enum has empty texts, and a
//              parser starts with the fastest kernel and takes no other that is declined
//   cpu-probe  on a made-up CPU, the probe chooses the fastest kernel that it runs, and a
//              parser calls the one that is chosen
#include "fuzz/cpu/probe.h"
#include "fuzz/harness/constants.h"
#include "fuzz/harness/input.h"
#include "fuzz/harness/report.h"
#include "fuzz/harness/target.h"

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
    // Only after the full form of the settings, so that older scripts keep their meaning.
    ACTION_OTHER_CALL, // hf_parse_request_head where hf_parse is due, or the reverse
    ACTION_NO_CAP,     // hf_parse_at_most with a cap of 0
    ACTION_COUNT,
} action;

enum {
    FIRST_ACTION_BYTE = 0x80,
    MAX_STEPS = 48,
    SPAN_CAPACITY = 2,
    VERSION_BYTES = sizeof "HTTP/1.1" - 1,
};

typedef enum {
    CALL_USUAL, // hf_parse, or the variant that the settings choose
    CALL_REQUEST,
    CALL_NO_SPANS,
    CALL_NO_CAP,
} call_kind;

// Where the events so far have left the parser.
typedef enum {
    STAGE_BETWEEN, // before a message's first byte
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
    bool requests; // what the stream is meant to hold
    bool in_place;
    size_t body_cap;
    bool changed; // by ACTION_CHANGE_BYTES

    hf_parser parser;
    fuzz_call call;
    stage stage;
    // Of the present message.
    bool is_request; // once a call has said so
    bool forbidden;  // by the one before
    bool had_crlf;
    unsigned asked;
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

static size_t unconsumed(const caller *run) {
    return run->delivered - run->consumed;
}

// In STAGE_BODY, the final event that is yet to be reported, or else NEED_MORE.
static hf_event pending_event(const caller *run) {
    if (run->parser.refusal.rule != HF_RULE_NONE) {
        return HF_EVENT_REFUSED;
    }
    hf_parser copy = run->parser;
    hf_span span;
    hf_result result;
    return held(run) > 0 ? HF_EVENT_NEED_MORE : hf_parse(&copy, NULL, 0, &span, 1, &result);
}

static bool is_in_body(const caller *run) {
    return run->stage == STAGE_BODY && pending_event(run) == HF_EVENT_NEED_MORE;
}

static void leave_whole_message(caller *run) {
    if (run->stage == STAGE_END ||
        (run->stage == STAGE_BODY && pending_event(run) == HF_EVENT_END)) {
        run->stage = STAGE_BETWEEN;
        run->is_request = false;
        run->forbidden = !run->parser.response.keep_alive;
        run->had_crlf = false;
    }
}

static void follow_event(caller *run) {
    const hf_event event = run->call.event;
    if (event >= HF_EVENT_END) {
        run->stage = event == HF_EVENT_END ? STAGE_END : STAGE_OVER;
    } else if (event == HF_EVENT_HEAD) {
        run->stage = STAGE_BODY;
    } else if (run->stage <= STAGE_HEAD && run->is_request) {
        run->stage = held(run) > 0 ? STAGE_HEAD : STAGE_BETWEEN;
    } else if (run->stage == STAGE_BETWEEN && run->call.size > 0) {
        run->stage = STAGE_HEAD;
    }
    run->consumed += run->call.result.consumed;
}

// The contract that a call breaks, and whether the parser is bound to see that.
typedef struct {
    hf_misuse misuse;
    bool visible;
} fault;

// A CR that ends the input, or a version that is partial, is read again from its start.
static bool sees_shrinking(const caller *run, size_t size) {
    if (run->is_request && run->stage == STAGE_HEAD) {
        return held(run) - size > VERSION_BYTES;
    }
    return held(run) - size > 1 || (!run->changed && run->stream[run->consumed + size] != '\r');
}

static fault fault_of(const caller *run, call_kind kind, size_t size) {
    const bool as_request = kind == CALL_REQUEST;
    if (run->stage <= STAGE_HEAD && as_request != run->is_request &&
        (run->is_request || run->stage == STAGE_HEAD)) {
        return (fault){HF_MISUSE_DIRECTION, true};
    }
    if (kind != CALL_USUAL && is_in_body(run)) {
        // Trailers need no room, and their start cannot be seen from here.
        const bool has_data = hf_opaque_bytes(&run->parser) > 0;
        return (fault){as_request ? HF_MISUSE_INSIDE_MESSAGE : HF_MISUSE_NO_ROOM,
                       as_request || has_data};
    }
    if (size < held(run) && run->stage < STAGE_END) {
        return (fault){HF_MISUSE_INPUT_SHRANK, sees_shrinking(run, size)};
    }
    return (fault){HF_MISUSE_NONE, false};
}

static void require_blame(const caller *run, hf_refusal before, fault committed) {
    const hf_refusal after = run->parser.refusal;
    if (before.rule != HF_RULE_NONE) {
        fuzz_require(after.rule == before.rule && after.offset == before.offset &&
                         after.misuse == before.misuse,
                     "misuse: a later call changes the refusal");
    } else if (is_blamed(run)) {
        fuzz_require(committed.misuse != HF_MISUSE_NONE && after.misuse == committed.misuse,
                     "misuse: a call is blamed for what it did not do");
        fuzz_require(after.offset == run->consumed && !run->parser.response.keep_alive,
                     "misuse: the offset is not where the parser stands, or reuse is allowed");
    } else {
        fuzz_require(!committed.visible, "misuse: a broken contract goes unnoticed");
    }
}

static hf_event call_parser(caller *run, call_kind kind, uint8_t *input, hf_span *spans,
                            hf_request_head *request) {
    fuzz_call *const call = &run->call;
    hf_parser *const parser = &run->parser;
    if (kind == CALL_REQUEST) {
        call->request = request;
        fuzz_unset_request(request);
        return hf_parse_request_head(parser, input, call->size, request, &call->result);
    }
    if (kind == CALL_NO_SPANS) {
        return hf_parse(parser, input, call->size, NULL, 0, &call->result);
    }
    if (kind == CALL_USUAL && run->in_place) {
        return hf_parse_in_place(parser, input, call->size, spans, &call->result);
    }
    if (kind == CALL_USUAL && run->body_cap == 0) {
        return hf_parse(parser, input, call->size, spans, SPAN_CAPACITY, &call->result);
    }
    call->body_cap = kind == CALL_USUAL ? run->body_cap : 0;
    return hf_parse_at_most(parser, input, call->size, call->body_cap, spans, SPAN_CAPACITY,
                            &call->result);
}

// After a correct call that began before a head: what no order of calls may make the parser forget.
static void check_memory(caller *run) {
    const fuzz_call *const call = &run->call;
    const hf_response *const response = &run->parser.response;
    fuzz_require((run->parser.refusal.rule == HF_RULE_MESSAGE_AFTER_CLOSE) ==
                     (run->forbidden && call->size > 0),
                 "memory: a message follows a close, or is refused without one");
    const bool has_head = call->event == HF_EVENT_HEAD;
    if (call->request != NULL) {
        const bool took_crlf = call->result.consumed > (has_head ? call->result.section.size : 0);
        fuzz_require(!took_crlf || !run->had_crlf, "memory: a request has two CRLFs before it");
        run->had_crlf = run->had_crlf || took_crlf;
    } else if (has_head && response->status == 200) {
        const bool tunnel = (run->asked & HF_REQUEST_CONNECT) != 0;
        fuzz_require((response->framing == HF_FRAMING_SWITCHED) == tunnel &&
                         (tunnel || (response->framing == HF_FRAMING_NONE) ==
                                        ((run->asked & HF_REQUEST_HEAD) != 0)),
                     "memory: a response is not framed by the latest hf_expect");
    }
}

static void parse(caller *run, call_kind kind, size_t size) {
    if (kind == CALL_REQUEST) {
        leave_whole_message(run);
    }
    const hf_refusal before = run->parser.refusal;
    const fault committed = fault_of(run, kind, size);
    hf_span spans[SPAN_CAPACITY];
    hf_request_head request;
    uint8_t *const input = fuzz_place(FUZZ_PLACE_HEAP, run->stream + run->consumed, size);
    fuzz_call *const call = &run->call;
    call->input = input;
    call->size = size;
    call->spans = spans;
    call->span_capacity = kind == CALL_USUAL ? SPAN_CAPACITY : 0;
    call->result = fuzz_unset_result;
    call->event = call_parser(run, kind, size > 0 ? input : NULL, spans, &request);
    require_blame(run, before, committed);
    if (is_blamed(run)) {
        fuzz_require(call->event == HF_EVENT_REFUSED && call->result.consumed == 0 &&
                         call->result.span_count == 0,
                     "misuse: the parser goes on after blaming its caller");
    } else {
        require_no(fuzz_check_call(&run->parser, call));
        if (run->stage <= STAGE_HEAD) {
            check_memory(run);
        }
    }
    call->spans = NULL;
    call->request = NULL;
    call->body_cap = 0;
    fuzz_unplace(FUZZ_PLACE_HEAP, input);
    run->is_request = run->is_request || kind == CALL_REQUEST;
    follow_event(run);
}

static void expect(caller *run, unsigned request) {
    const hf_refusal before = run->parser.refusal;
    const bool inside = run->stage == STAGE_HEAD || is_in_body(run);
    leave_whole_message(run);
    hf_expect(&run->parser, request);
    run->asked = request;
    require_blame(run, before, (fault){inside ? HF_MISUSE_INSIDE_MESSAGE : HF_MISUSE_NONE, inside});
    run->stage = inside ? STAGE_OVER : run->stage;
}

static call_kind due_call(const caller *run) {
    const bool starts = run->stage == STAGE_BETWEEN || run->stage == STAGE_END;
    return (starts && run->requests) || (run->stage <= STAGE_HEAD && run->is_request) ? CALL_REQUEST
                                                                                      : CALL_USUAL;
}

static void parse_correctly(caller *run, size_t fresh) {
    if (run->stage == STAGE_END && !run->requests) {
        expect(run, HF_REQUEST_PLAIN);
    }
    const size_t left = run->length - run->delivered;
    run->delivered += fresh < left ? fresh : left;
    parse(run, due_call(run), unconsumed(run));
}

static void drop_bytes(caller *run, size_t count) {
    if (run->stage < STAGE_END && count <= held(run)) {
        parse(run, due_call(run), held(run) - count);
    }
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
        parse(run, CALL_NO_SPANS, unconsumed(run));
        break;
    case ACTION_NO_CAP:
        parse(run, CALL_NO_CAP, unconsumed(run));
        break;
    case ACTION_OTHER_CALL:
        parse(run, due_call(run) == CALL_REQUEST ? CALL_USUAL : CALL_REQUEST, unconsumed(run));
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
    require_no(fuzz_check_dispatch());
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
    fuzz_settings settings;
    const bool full = fuzz_read_settings(data, size, &settings) == sizeof settings;
    const size_t stride = 1 + input.stream.length / (size + 1);
    // One less than the limit, so that there may be no array at all.
    const size_t capacity = limits.fields - 1;
    hf_field *const fields = capacity > 0 ? fuzz_allocate(capacity * sizeof *fields) : NULL;
    caller run = {
        .script = data,
        .script_left = size,
        .stream = fuzz_place(FUZZ_PLACE_HEAP, input.stream.bytes, input.stream.length),
        .length = input.stream.length,
        .requests = input.stream.direction == SPEC_REQUESTS,
        .in_place = input.plan.in_place,
        .body_cap = input.plan.body_cap,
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
            act(&run, (action)(byte % (full ? ACTION_COUNT : ACTION_OTHER_CALL)));
        }
    }
    fuzz_unplace(FUZZ_PLACE_HEAP, run.stream);
    free(fields);
    return 0;
}
