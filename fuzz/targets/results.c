// Reads any bytes as a result file in each format and as the state beside one, and writes them as
// the text of a row.
#include "client/cli/check/results/page.h"
#include "client/cli/check/results/replay.h"
#include "client/cli/check/results/safe_text.h"
#include "client/cli/check/text/span.h"
#include "client/cli/utf8.h"
#include "fuzz/sim/oracle.h"
#include "fuzz/target.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    LONGEST_TEXT = 1000, // A row of these stays in the output's buffer, and none is cut.
};

static bool is_utf8(hf_span text) {
    char32_t character = 0;
    for (size_t size = 1; text.size > 0 && size > 0; text = span_after(text, size)) {
        size = utf8_read(text, &character);
    }
    return text.size == 0;
}

static void round_trip(hf_span text, row_format format) {
    static cli_output output;
    const check_row row = {.line = 7, .url = text, .reason = span_of("a"), .message = text};
    output_init(&output, -1);
    row_write(&output, format, &row);
    const hf_span line = {output.buffer, output.used - 1};
    for (hf_span rest = line; rest.size > 0;) {
        const hf_span part = format == FORMAT_TEXT ? span_take(&rest, '\t') : span_take(&rest, ',');
        SIM_REQUIRE("inert", safe_text_is_clean(part));
    }
    SIM_REQUIRE("round-trip", line.size > 0);
    char *const room = malloc(line.size);
    check_row read;
    SIM_REQUIRE("round-trip", row_read(line, format, room, &read) == ROW_READ && read.line == 7);
    if (format != FORMAT_JSONL || is_utf8(text)) {
        SIM_REQUIRE("round-trip", span_equals(read.url, text) && span_equals(read.message, text));
    }
    free(room);
}

static void write_page(const replayed_rows *rows) {
    static char text[1024 * 1024];
    const int descriptor = memfd_create("page", 0);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    check_message message;
    const page_content content = {"list", &rows->tally, rows->findings, true};
    SIM_REQUIRE("page", page_write(path, &content, &message));
    const ssize_t size = read(descriptor, text, sizeof text - 1);
    SIM_REQUIRE("page", size > 0 && is_utf8((hf_span){text, (size_t)size}));
    text[size] = '\0';
    SIM_REQUIRE("page", strlen(text) == (size_t)size && strstr(text, "<script") == NULL);
    close(descriptor);
}

static void replay(int descriptor, size_t size, const check_state *state) {
    replayed_rows rows = {.findings = findings_new()};
    check_message message;
    if (replay_rows(descriptor, state, &rows, &message)) {
        SIM_REQUIRE("replay", rows.whole_size <= size);
        write_page(&rows);
    }
    findings_free(rows.findings);
    line_set_free(&rows.done);
}

static void read_state(hf_span text) {
    check_state state;
    if (state_parse(text, &state) != STATE_READ) {
        return;
    }
    char printed[STATE_SIZE];
    check_state again;
    state_print(&state, printed);
    SIM_REQUIRE("state", state_parse((hf_span){printed, sizeof printed}, &again) == STATE_READ);
    replayed_rows rows = {.findings = findings_new(), .tally.timeline = state.timeline};
    timeline_settle(&rows.tally.timeline, 1000);
    timeline_advance(&rows.tally.timeline, 3 * state.timeline.elapsed_ms, 2000);
    write_page(&rows);
    findings_free(rows.findings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const row_format formats[] = {FORMAT_TEXT, FORMAT_JSONL, FORMAT_CSV};
    if (size == 0) {
        return 0;
    }
    const hf_span text = {(const char *)data, size};
    char *const room = malloc(size);
    row_format format = FORMAT_TEXT;
    const bool known = row_format_detect(span_first(text, span_find(text, '\n')), room, &format);
    free(room);
    if (known) {
        const int descriptor = memfd_create("results", 0);
        SIM_REQUIRE("replay", write(descriptor, data, size) == (ssize_t)size);
        replay(descriptor, size, &(check_state){.format = format});
        close(descriptor);
    }
    for (size_t index = 0; index < COUNT_OF(formats); index++) {
        round_trip(span_first(text, LONGEST_TEXT), formats[index]);
    }
    read_state(text);
    return 0;
}
