// `hardframe parse`: feeds the input to the parser, and turns its events into records.
#include "client/cli/command.h"
#include "client/cli/parse/record.h"
#include "client/cli/parse/settings.h"
#include "client/cli/pipe.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SPAN_CAPACITY = 256,
};

typedef struct {
    const parse_settings *settings;
    const char *input_name;
    cli_output *output;
    parse_input input;
    hf_parser parser;
    hf_field *fields;
    uint64_t stream_start; // Where the parser last started, and so counts its offsets from.
    bool completed_one;
    parse_record record;
    // JSON shows a head only with its verdict. By then the window may have moved on, and the
    // trailers may have overwritten the fields.
    char *head_copy;
    hf_field *fields_copy;
    bool swallowed_head;
    hf_span spans[SPAN_CAPACITY];
} parse_run;

static uint64_t position(const parse_run *run) {
    return run->input.base + run->input.consumed;
}

static cli_exit report_unreadable(const parse_run *run) {
    fprintf(stderr, "%s: cannot read %s: %s\n", run->settings->command, run->input_name,
            strerror(errno));
    return CLI_EXIT_TROUBLE;
}

// Returns false if this CPU cannot run the chosen kernel.
static bool start_stream(parse_run *run) {
    const parse_settings *const settings = run->settings;
    run->stream_start = position(run);
    hf_parser_init(&run->parser, run->fields, settings->limits.fields, &settings->limits);
    return settings->kernel == HF_KERNEL_COUNT || hf_use_kernel(&run->parser, settings->kernel);
}

static void expect_message(parse_run *run) {
    if (!run->settings->reads_requests) {
        hf_expect(&run->parser, run->settings->request);
    }
}

static hf_event parse_offered(parse_run *run, hf_result *result) {
    parse_record *const record = &run->record;
    const char *const bytes = run->input.buffer + run->input.consumed;
    const size_t size = run->input.offered - run->input.consumed;
    if (!record->is_request || record_has_head(record)) {
        return hf_parse(&run->parser, bytes, size, run->spans, SPAN_CAPACITY, result);
    }
    hf_request_head request;
    const hf_event event = hf_parse_request_head(&run->parser, bytes, size, &request, result);
    // The CRLF that may come first is no part of the request.
    record->start = position(run) + result->consumed;
    if (event == HF_EVENT_HEAD) {
        record->request = request;
        record->start -= result->section.size;
    }
    return event;
}

// Returns NEED_MORE only when every byte read has been offered.
static hf_event next_event(parse_run *run, hf_result *result) {
    parse_input *const input = &run->input;
    for (;;) {
        const hf_event event = parse_offered(run, result);
        input->consumed += result->consumed;
        if (event != HF_EVENT_NEED_MORE) {
            return event;
        }
        const size_t waiting = input->filled - input->offered;
        if (waiting == 0) {
            return input->ended ? hf_finish(&run->parser, result) : HF_EVENT_NEED_MORE;
        }
        input->offered += waiting < run->settings->split ? waiting : run->settings->split;
    }
}

static void take_head(parse_run *run, const hf_section *head) {
    parse_record *const record = &run->record;
    record->response = run->parser.response;
    record->head = *head;
    if (run->settings->form == FORM_TEXT) {
        text_head(run->output, record, !run->completed_one);
    } else if (run->settings->form == FORM_JSON) {
        record->head.bytes = memcpy(run->head_copy, head->bytes, head->size);
        record->head.fields =
            memcpy(run->fields_copy, head->fields, head->field_count * sizeof *head->fields);
    }
}

static void write_span(cli_output *output, const hf_span *span) {
    if (span->size > INPUT_PADDING) {
        output_bytes(output, span->bytes, span->size);
        return;
    }
    // A copy of fixed size is one move, where memcpy would branch on each tiny chunk's size.
    char *const room = output_reserve(output, INPUT_PADDING);
    memcpy(room, span->bytes, INPUT_PADDING);
    output_commit(output, room + span->size);
}

static void take_body(parse_run *run, size_t span_count) {
    parse_record *const record = &run->record;
    for (const hf_span *span = run->spans; span < run->spans + span_count; span++) {
        if (record->body_bytes < PREVIEW_SIZE) {
            const size_t room = PREVIEW_SIZE - (size_t)record->body_bytes;
            memcpy(record->preview + record->body_bytes, span->bytes,
                   span->size < room ? span->size : room);
        }
        record->body_bytes += span->size;
        if (run->settings->form == FORM_BODY) {
            write_span(run->output, span);
        }
    }
}

static void show_record(parse_run *run) {
    if (run->settings->form == FORM_TEXT) {
        text_rest(run->output, &run->record);
    } else if (run->settings->form == FORM_JSON) {
        json_record(run->output, &run->record);
    }
}

static void complete_message(parse_run *run) {
    parse_record *const record = &run->record;
    record->verdict = VERDICT_OK;
    record->end = position(run);
    show_record(run);
    run->swallowed_head |= hint_body_is_head(record);
    run->completed_one = true;
    *record = (parse_record){.is_request = record->is_request, .start = position(run)};
}

static void fail_message(parse_run *run, parse_verdict verdict) {
    parse_record *const record = &run->record;
    record->verdict = verdict;
    record->refusal = run->parser.refusal;
    record->refusal.offset += run->stream_start;
    record->end = run->input.base + run->input.filled;
    // Until a byte of this message arrives, the parser still describes the one before.
    if (record->end > record->start) {
        record->response = run->parser.response;
    }
    output_flush(run->output); // Reading ahead may wait.
    const parse_excerpt excerpt = input_excerpt(
        &run->input, verdict == VERDICT_REFUSED ? record->refusal.offset : record->end);
    record->hint = hint_for(record, &excerpt, run->swallowed_head || hint_body_is_head(record));
    show_record(run);
    if (run->settings->form != FORM_JSON) {
        output_flush(run->output); // Keeps the order when both streams go to one terminal.
        diagnose(run->input_name, record, &excerpt);
    }
}

static cli_exit read_messages(parse_run *run) {
    for (;;) {
        hf_result result;
        switch (next_event(run, &result)) {
        case HF_EVENT_NEED_MORE:
            if (!output_flush(run->output)) {
                return CLI_EXIT_TROUBLE;
            }
            if (!input_read(&run->input)) {
                return report_unreadable(run);
            }
            break;
        case HF_EVENT_INTERIM:
            take_head(run, &result.section);
            complete_message(run);
            break;
        case HF_EVENT_HEAD:
            take_head(run, &result.section);
            break;
        case HF_EVENT_BODY:
            take_body(run, result.span_count);
            break;
        case HF_EVENT_END:
            run->record.trailers = result.section;
            complete_message(run);
            if (run->settings->first_only) {
                return CLI_EXIT_OK;
            }
            // A capture may hold several connections, one after another.
            if (!run->parser.response.keep_alive) {
                start_stream(run);
            }
            expect_message(run);
            break;
        case HF_EVENT_SWITCHED:
            complete_message(run);
            return CLI_EXIT_OK;
        case HF_EVENT_REFUSED:
            fail_message(run, VERDICT_REFUSED);
            return CLI_EXIT_FAILED;
        case HF_EVENT_NO_RESPONSE:
            if (run->completed_one) {
                return CLI_EXIT_OK;
            }
            __attribute__((fallthrough));
        case HF_EVENT_TRUNCATED:
            fail_message(run, VERDICT_INCOMPLETE);
            return CLI_EXIT_INCOMPLETE;
        }
    }
}

static cli_exit read_input(parse_run *run) {
    const hf_limits *const limits = &run->settings->limits;
    const uint32_t largest_section =
        limits->head_bytes > limits->trailer_bytes ? limits->head_bytes : limits->trailer_bytes;
    const cli_exit status = input_open(&run->input, run->settings->path, largest_section)
                                ? read_messages(run)
                                : report_unreadable(run);
    input_close(&run->input);
    return status;
}

static cli_exit judge(const parse_settings *settings, cli_output *output) {
    const hf_limits *const limits = &settings->limits;
    parse_run run = {
        .settings = settings,
        .input_name = settings->path == NULL ? "<stdin>" : settings->path,
        .output = output,
        .fields = calloc(limits->fields, sizeof(hf_field)),
        .record = {.is_request = settings->reads_requests},
        .head_copy = malloc(limits->head_bytes),
        .fields_copy = calloc(limits->fields, sizeof(hf_field)),
    };
    cli_exit status = CLI_EXIT_TROUBLE;
    if (run.fields == NULL || run.head_copy == NULL || run.fields_copy == NULL) {
        fprintf(stderr, "%s: not enough memory for these limits\n", settings->command);
    } else if (!start_stream(&run)) {
        fprintf(stderr, "%s: this CPU cannot run the kernel '%s'; see --list-kernels\n",
                settings->command, hf_kernel_name(settings->kernel));
    } else {
        expect_message(&run);
        status = read_input(&run);
    }
    free(run.fields_copy);
    free(run.head_copy);
    free(run.fields);
    return status;
}

cli_exit parse_command(int count, char **arguments, cli_output *output) {
    parse_settings settings;
    const settings_outcome outcome = settings_read(&settings, count, arguments, output);
    if (outcome != SETTINGS_READY) {
        return outcome == SETTINGS_ANSWERED ? CLI_EXIT_OK : CLI_EXIT_TROUBLE;
    }
    pipe_widen(output->descriptor);
    return judge(&settings, output);
}
