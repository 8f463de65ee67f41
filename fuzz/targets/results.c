// Reads any bytes as a result file in each format and as the state beside one, and writes them as
// the text of a row.
#include "client/cli/check/results/report.h"
#include "client/cli/check/results/resume.h"
#include "client/cli/span.h"
#include "client/cli/utf8.h"
#include "fuzz/harness/target.h"
#include "fuzz/sim/oracle.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    STRETCH = 0xfe, // Then come a power of two, a number to take from it, and a byte to repeat.
    MOST_POWER = 20,
    LARGEST = 2 * ROW_LONGEST,
};

static bool is_utf8(hf_span text) {
    char32_t character = 0;
    for (size_t size = 1; text.size > 0 && size > 0; text = span_after(text, size)) {
        size = utf8_read(text, &character);
    }
    return text.size == 0;
}

// It lasts until the next call.
static hf_span take_file(int descriptor) {
    static char text[16 * ROW_LONGEST];
    const ssize_t size = pread(descriptor, text, sizeof text, 0);
    SIM_REQUIRE("round-trip", size > 0 && close(descriptor) == 0);
    return (hf_span){text, (size_t)size};
}

static int new_file(hf_span text, char path[32]) {
    const int descriptor = memfd_create("results", 0);
    SIM_REQUIRE("replay", pwrite(descriptor, text.bytes, text.size, 0) == (ssize_t)text.size);
    snprintf(path, 32, "/proc/self/fd/%d", descriptor);
    return descriptor;
}

static void round_trip(hf_span text, row_format format) {
    static cli_output output;
    const hf_span message = span_first(text, ROW_LONGEST_MESSAGE);
    const check_row row = {.line = 7, .url = text, .reason = span_of("a"), .message = message};
    output_init(&output, memfd_create("row", 0));
    row_write(&output, format, &row);
    output_flush(&output);
    const hf_span line = span_first(take_file(output.descriptor), output.written - 1);
    for (hf_span rest = line; rest.size > 0;) {
        const hf_span part = format == FORMAT_TEXT ? span_take(&rest, '\t') : span_take(&rest, ',');
        SIM_REQUIRE("inert", safe_text_is_clean(part));
    }
    SIM_REQUIRE("round-trip", line.size > 0);
    char *const room = malloc(line.size);
    check_row read;
    SIM_REQUIRE("round-trip", row_read(line, format, room, &read) == ROW_READ && read.line == 7);
    if (format != FORMAT_JSONL || (is_utf8(text) && is_utf8(message))) {
        SIM_REQUIRE("round-trip",
                    span_equals(read.url, text) && span_equals(read.message, message));
    }
    free(room);
}

static void write_page(const check_tally *tally) {
    char path[32];
    const int descriptor = new_file(span_of(""), path);
    check_message message;
    SIM_REQUIRE("page", page_write(path, "list", tally, true, &message));
    const hf_span page = take_file(descriptor);
    SIM_REQUIRE("page", is_utf8(page) && !span_has(page, '\0') &&
                            !memmem(page.bytes, page.size, "<script", 7));
}

static bool has_fault(const list_item *item) {
    return item->fault != LIST_FAULT_NONE;
}

// Makes a list that should have an item for each row: the same rows, all to be rechecked.
static int list_for(hf_span rows, row_format format) {
    static cli_output list;
    static char room[LARGEST];
    output_init(&list, memfd_create("list", 0));
    while (rows.size > 0) {
        check_row row;
        if (row_read(span_take(&rows, '\n'), format, room, &row) == ROW_READ) {
            row_write(&list, FORMAT_TEXT,
                      &(check_row){.line = row.line, .url = row.url, .verdict = VERDICT_UNKNOWN});
        }
    }
    output_flush(&list);
    lseek(list.descriptor, 0, SEEK_SET);
    return list.descriptor;
}

static uint64_t count_done(check_resume *resume) {
    check_list *const list = list_new(&(list_options){.recheck = true});
    uint64_t done = 0;
    list_item item;
    for (list_event event = LIST_MORE; event != LIST_END; event = list_next(list, &item)) {
        done += event == LIST_ITEM && resume_see(resume, &item, SEEN_RUNNING);
        if (event == LIST_MORE) {
            static char bytes[LIST_FEED_SIZE];
            const ssize_t size = read(resume->options->input, bytes, sizeof bytes);
            size > 0 ? list_feed(list, bytes, (size_t)size) : list_end(list);
        }
    }
    list_free(list);
    return done;
}

static void replay(hf_span rows, row_format format, hf_span state, const check_message *run) {
    char path[32];
    const int descriptor = new_file(rows, path);
    const journal_options options = {.path = path,
                                     .format = format,
                                     .input = list_for(rows, format),
                                     .is_invalid = has_fault,
                                     .recheck = true};
    static check_resume resume;
    resume = (check_resume){.options = &options, .run = *run};
    check_tally *const tally = calloc(1, sizeof *tally);
    tally->for_page = true;
    check_message why;
    if (resume_read(&resume, state, tally, &why)) {
        SIM_REQUIRE("replay", resume.whole_size <= rows.size && count_done(&resume) == tally->rows);
        timeline_advance(&tally->timeline, 3 * tally->timeline.elapsed_ms, tally->rows + 9);
        write_page(tally);
    } else {
        SIM_REQUIRE("replay", safe_text_is_clean(span_of(why.text)));
    }
    resume_free(&resume);
    resume.options = NULL;
    free(tally);
    close(options.input);
    close(descriptor);
}

// Lets a short input reach the limits on a row and its parts.
static hf_span stretch(hf_span text, char *room) {
    const size_t at = span_find(text, (char)STRETCH);
    if (text.size < at + 4 || text.size > ROW_LONGEST) {
        return span_first(text, LARGEST);
    }
    const size_t power = (size_t)1 << (uint8_t)text.bytes[at + 1] % (MOST_POWER + 1);
    const size_t count = power - (uint8_t)text.bytes[at + 2] % power;
    memset(mempcpy(room, text.bytes, at), text.bytes[at + 3], count);
    memcpy(room + at + count, text.bytes + at + 4, text.size - at - 4);
    return (hf_span){room, text.size - 4 + count};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static char stretched[LARGEST];
    if (size == 0) {
        return 0;
    }
    const hf_span text = stretch((hf_span){(const char *)data, size}, stretched);
    char *const room = malloc(text.size);
    row_format format = FORMAT_TEXT;
    const bool known = row_format_detect(span_first(text, span_find(text, '\n')), room, &format);
    free(room);
    static const check_message run = {"\nformat csv\nsettings none\ninput start"};
    if (known) {
        char state[STATE_SIZE];
        state_print(&run, &(check_timeline){.elapsed_ms = 300, .samples = {0, 1, 2}}, state);
        replay(text, format, (hf_span){state, sizeof state}, &run);
    } else if (span_starts(text, STATE_MAGIC)) {
        replay(span_of("dead\t-\ta.example\t\tline 1\n"), FORMAT_TEXT, span_first(text, STATE_SIZE),
               &run);
    }
    for (format = FORMAT_TEXT; format <= FORMAT_CSV; format++) {
        round_trip(span_first(text, ROW_LONGEST_URL), format);
    }
    return 0;
}
