// Explains a refused or incomplete message as a compiler would.
#include "client/cli/escape.h"
#include "client/cli/parse/record.h"

#include <unistd.h>

// One column short of the excerpt, so that a spare byte shows whether the line was cut.
enum {
    COLUMNS_BEFORE = EXCERPT_BEFORE - 1,
    COLUMNS_AFTER = EXCERPT_AFTER - 1,
};

static void put_line_with_caret(cli_output *output, const parse_excerpt *excerpt) {
    static const char ellipsis[] = "...";
    const char *const bytes = excerpt->bytes;

    size_t first = excerpt->mark;
    size_t indent = 0;
    while (first > 0 && bytes[first - 1] != '\n' && indent < COLUMNS_BEFORE) {
        indent += escape_terminal_width(bytes[--first]);
    }
    size_t last = excerpt->mark;
    bool line_ended = false;
    for (size_t columns = 0; last < excerpt->size && !line_ended && columns < COLUMNS_AFTER;) {
        line_ended = bytes[last] == '\n';
        columns += escape_terminal_width(bytes[last++]);
    }
    if (first == last) {
        return;
    }

    output_text(output, "     | ");
    if (first > 0 && bytes[first - 1] != '\n') {
        output_text(output, ellipsis);
        indent += strlen(ellipsis);
    }
    escape_terminal(output, bytes + first, last - first);
    if (!line_ended && last < excerpt->size) {
        output_text(output, ellipsis);
    }
    output_text(output, "\n     | ");
    for (size_t column = 0; column < indent; column++) {
        output_text(output, " ");
    }
    output_text(output, "^\n");
}

static void put_note(cli_output *output, const char *label, const char *text) {
    if (text != NULL && text[0] != '\0') {
        output_text(output, label);
        output_text(output, text);
        output_text(output, "\n");
    }
}

static void put_refusal(cli_output *output, const parse_record *record,
                        const parse_excerpt *excerpt) {
    const hf_refusal *const refusal = &record->refusal;
    output_number(output, refusal->offset);
    output_text(output, ": refused: ");
    output_text(output, hf_refusal_message(refusal));
    output_text(output, " [");
    output_text(output, hf_rule_name(refusal->rule));
    output_text(output, "]\n");
    put_line_with_caret(output, excerpt);
    put_note(output, " why: ", hf_rule_reason(refusal->rule));
    put_note(output, " see: ", hf_rule_reference(refusal->rule));
    if (record->is_request) {
        output_text(output, "send: status ");
        output_number(output, hf_rule_answer(refusal->rule));
        output_text(output, ", and close the connection\n");
    }
}

static void put_incomplete(cli_output *output, const parse_record *record) {
    output_number(output, record->end);
    output_text(output, ": incomplete: the input ");
    if (record->end == 0) {
        output_text(output, "is empty\n");
    } else if (record->end == record->start) {
        output_text(output, record->is_request
                                ? "holds no request\n"
                                : "ends after an interim response, with no final one\n");
    } else if (!record_has_head(record)) {
        output_text(output, "ends before the blank line that closes the head\n");
    } else if (record->response.framing == HF_FRAMING_CHUNKED) {
        output_text(output, "ends before the blank line that closes the chunked body\n");
    } else {
        output_text(output, "ends after ");
        output_number(output, record->body_bytes);
        output_text(output, " of the body's ");
        output_number(output, record->response.content_length);
        output_text(output, " bytes\n");
    }
}

void diagnose(const char *input_name, const parse_record *record, const parse_excerpt *excerpt) {
    static cli_output errors;
    output_init(&errors, STDERR_FILENO);
    output_text(&errors, input_name);
    output_text(&errors, ": offset ");
    if (record->verdict == VERDICT_REFUSED) {
        put_refusal(&errors, record, excerpt);
    } else {
        put_incomplete(&errors, record);
    }
    put_note(&errors, "hint: ", record->hint);
    output_flush(&errors);
}
