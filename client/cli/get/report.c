#include "client/cli/get/report.h"

#include "client/cli/escape.h"
#include "client/cli/utf8.h"

report_timings timings_of(const hf_progress *progress) {
    return (report_timings){{
        {"resolved", progress->resolved_ns},
        {"connected", progress->connected_ns},
        {"secured", progress->secured_ns},
        {"sent", progress->sent_ns},
        {"first_byte", progress->first_byte_ns},
        {"head", progress->head_ns},
        {"done", progress->done_ns},
    }};
}

void report_milliseconds(cli_output *output, uint64_t nanoseconds) {
    output_number(output, nanoseconds / 1000000);
    output_text(output, ".");
    for (uint64_t place = 100000; place >= 1000; place /= 10) {
        output_number(output, nanoseconds / place % 10);
    }
}

static void put_text_or_null(cli_output *output, const char *text) {
    if (text == NULL) {
        output_text(output, "null");
        return;
    }
    output_text(output, "\"");
    // A person typed it, so UTF-8 keeps its characters.
    for (const char *const end = text + strlen(text); text < end;) {
        char32_t character = 0;
        const size_t size = utf8_read((hf_span){text, (size_t)(end - text)}, &character);
        if (size > 1) {
            escape_json_character(output, character);
        } else {
            escape_json(output, text, 1);
        }
        text += size > 1 ? size : 1;
    }
    output_text(output, "\"");
}

static void put_timings(cli_output *output, const hf_progress *progress) {
    const report_timings timings = timings_of(progress);
    for (size_t index = 0; index < sizeof timings.steps / sizeof *timings.steps; index++) {
        output_text(output, ",\"");
        output_text(output, timings.steps[index].name);
        output_text(output, "_ms\":");
        if (timings.steps[index].nanoseconds != 0) {
            report_milliseconds(output, timings.steps[index].nanoseconds);
        } else {
            output_text(output, "null");
        }
    }
}

void report_line(cli_output *output, const char *url, const hf_reply *reply, uint64_t body_bytes) {
    output_text(output, "{\"url\":");
    put_text_or_null(output, url);
    output_text(output, ",\"final_url\":");
    put_text_or_null(output, reply->url);
    output_text(output, ",\"status\":");
    if (reply->status != 0) {
        output_number(output, reply->status);
    } else {
        output_text(output, "null");
    }
    output_text(output, ",\"error\":");
    put_text_or_null(output, reply->error != HF_ERROR_NONE ? hf_error_name(reply->error) : NULL);
    output_text(output, ",\"message\":");
    put_text_or_null(output, reply->message);
    output_text(output, reply->progress.reused ? ",\"reused\":true" : ",\"reused\":false");
    output_text(output, ",\"redirects\":");
    output_number(output, reply->redirects);
    output_text(output, ",\"unfollowed\":");
    put_text_or_null(output, reply->unfollowed != HF_UNFOLLOWED_NONE
                                 ? hf_unfollowed_name(reply->unfollowed)
                                 : NULL);
    output_text(output, ",\"retries\":");
    output_number(output, reply->retries);
    output_text(output, ",\"body_bytes\":");
    output_number(output, body_bytes);
    output_text(output, ",\"ignored_bytes\":");
    output_number(output, reply->ignored_bytes);
    put_timings(output, &reply->progress);
    output_text(output, "}\n");
}
