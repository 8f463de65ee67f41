#include "client/cli/check/results/resume.h"

#include "client/cli/interrupt.h"
#include "client/cli/options.h"
#include "client/cli/span.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#define READ_DIFFERENTLY                                                                           \
    "this release or the list's name reads it differently, or the rows are those of another list"

typedef struct {
    uint64_t key;
    uint32_t seen[SEEN_COUNT];
} further_items;

void state_print(const check_message *run, const check_timeline *timeline, char text[STATE_SIZE]) {
    _Static_assert(sizeof *run + TIMELINE_SAMPLES * sizeof "18446744073709551615" + 99 < STATE_SIZE,
                   "the text fits");
    size_t used =
        (size_t)snprintf(text, STATE_SIZE, STATE_MAGIC "%d%s\nelapsed-ms %" PRIu64 "\ntimeline",
                         STATE_VERSION, run->text, timeline->elapsed_ms);
    for (size_t index = 0; index < timeline_count(timeline); index++) {
        used +=
            (size_t)snprintf(text + used, STATE_SIZE - used, " %" PRIu64, timeline->samples[index]);
    }
    memset(text + used, ' ', STATE_SIZE - used);
    text[STATE_SIZE - 1] = '\n';
}

// The rest of the first line that starts so, or nothing.
static hf_span value_of(hf_span text, const char *start) {
    while (text.size > 0 && !span_skip(&text, start)) {
        span_take(&text, '\n');
    }
    return span_take(&text, '\n');
}

static bool has_same(hf_span text, const check_message *run, const char *name, check_message *why) {
    const hf_span now = value_of(span_of(run->text), name);
    message_set(why, "it was written with other options (%sthen: ", name);
    message_quote(why, value_of(text, name));
    message_add(why, "; now: \"%.*s\")", (int)now.size, now.bytes);
    return span_equals(value_of(text, name), now);
}

static bool is_same_run(hf_span state, const check_message *run, check_message *why) {
    uint64_t version = 0;
    if (!span_number(value_of(state, STATE_MAGIC), STATE_VERSION, &version) ||
        value_of(state, "input ").size == 0) {
        const char *const trouble = version > STATE_VERSION ? "from a newer release" : "damaged";
        return message_set(why, "its " STATE_SUFFIX " file, which says what list it is for, is %s",
                           state.size > 0 ? trouble : "missing");
    }
    // A pipe has no digest. Its rows alone say whether the list is the same.
    return has_same(state, run, "format ", why) && has_same(state, run, "settings ", why) &&
           (span_starts(value_of(state, "input "), "start") ||
            has_same(state, run, "input ", why) ||
            message_set(why, "the input has changed since those rows were written"));
}

// Only the chart depends on this. A sample that counts rows which were lost is passed over.
static void read_timeline(hf_span state, check_timeline *timeline, uint64_t rows) {
    uint64_t stored = 0;
    const uint64_t ms =
        span_number(value_of(state, "elapsed-ms "), 1ULL << 48, &stored) ? stored : 0;
    hf_span samples = value_of(state, "timeline ");
    for (uint64_t step = timeline_step_ms(ms), time = step; time <= ms; time += step) {
        if (span_number(span_take(&samples, ' '), rows, &stored) && stored >= timeline->rows) {
            timeline_advance(timeline, time, stored);
        }
    }
    timeline_advance(timeline, ms, rows);
}

// Returns the line's bit, and then sets it if told to.
static bool line_bit(check_resume *resume, seen_where where, uint32_t line, bool set) {
    uint8_t **const page = &resume->pages[((uint64_t)where << 32 | line) / RESUME_PAGE_BITS];
    *page = *page != NULL ? *page : allocated(calloc(1, RESUME_PAGE_BITS / 8));
    const uint8_t byte = (*page)[line % RESUME_PAGE_BITS / 8];
    (*page)[line % RESUME_PAGE_BITS / 8] |= (uint8_t)(set << line % 8);
    return (byte >> line % 8 & 1) != 0;
}

// An invalid line has no URL here. Whatever precedes the last @ may be masked in a row.
static uint64_t key_of(uint32_t line, hf_span url, bool masked) {
    const char *const at = masked ? memrchr(url.bytes, '@', url.size) : NULL;
    url = span_after(url, at != NULL ? (size_t)(at - url.bytes) : 0);
    return XXH64(&line, sizeof line, XXH64(url.bytes, url.size, 0));
}

static hf_span url_of(const check_resume *resume, const list_item *item) {
    return resume->options->is_invalid(item) ? span_of("") : item->url;
}

static int by_key(const void *left, const void *right) {
    return memcmp(left, right, sizeof(uint64_t));
}

static bool see_further(check_resume *resume, uint64_t key, seen_where pass) {
    further_items **const node = allocated(tsearch(&key, &resume->further, by_key));
    if ((void *)*node == &key) {
        *node = allocated(malloc(sizeof **node));
        **node = (further_items){.key = key};
    }
    return (*node)->seen[pass]++ < (*node)->seen[SEEN_AS_ROW];
}

bool resume_see(check_resume *resume, const list_item *item, seen_where pass) {
    if (!line_bit(resume, pass, item->line, true)) {
        return line_bit(resume, SEEN_AS_ROW, item->line, false);
    }
    const hf_span url = url_of(resume, item);
    return see_further(resume, key_of(item->line, url, false), pass) ||
           (span_has(url, '@') && see_further(resume, key_of(item->line, url, true), pass));
}

static bool read_list(check_resume *resume, seen_where pass, check_message *why) {
    const journal_options *const options = resume->options;
    check_list *const list = list_new(&(list_options){
        .column = options->column, .recheck = options->recheck, .name = options->list_name});
    off_t offset = lseek(options->input, 0, SEEK_CUR);
    list_event event = LIST_MORE;
    for (ssize_t size = 0; size >= 0 && event != LIST_END && event != LIST_FAILED;) {
        char bytes[LIST_FEED_SIZE];
        size = interrupt_signalled() ? -1 : pread(options->input, bytes, sizeof bytes, offset);
        offset += size;
        size > 0 ? list_feed(list, bytes, (size_t)size) : list_end(list);
        for (list_item item; size >= 0 && ((event = list_next(list, &item)) == LIST_ITEM ||
                                           event == LIST_NOTICE);) {
            if (event == LIST_ITEM && resume_see(resume, &item, pass)) {
                // An `unknown` row claims nothing, so it fits its text even if that is invalid.
                const bool judged = line_bit(resume, SEEN_JUDGED, item.line, false);
                resume->sum -= key_of(item.line, judged ? url_of(resume, &item) : item.url, true);
            }
        }
    }
    message_set(why, "the list cannot be read: %s",
                event == LIST_FAILED ? list_message(list)
                                     : strerror(interrupt_signalled() ? EINTR : errno));
    list_free(list);
    return event == LIST_END;
}

static bool pair_row(check_resume *resume, const check_row *row, check_tally *tally,
                     check_message *why) {
    tally_add(tally, row);
    if (resume->options->earlier_rows.see != NULL) {
        resume->options->earlier_rows.see(resume->options->earlier_rows.context, row);
    }
    const hf_span url = row->verdict == VERDICT_INVALID ? span_of("") : row->url;
    resume->sum += key_of(row->line, url, true);
    line_bit(resume, SEEN_JUDGED, row->line, row->verdict != VERDICT_UNKNOWN);
    const uint64_t key = key_of(row->line, url, memmem(url.bytes, url.size, "***@", 4) != NULL);
    further_items *const *const node = tfind(&key, &resume->further, by_key);
    if (node != NULL && (*node)->seen[SEEN_AS_ROW] < (*node)->seen[SEEN_SURVEYING]) {
        (*node)->seen[SEEN_AS_ROW]++;
        return true;
    }
    return (line_bit(resume, SEEN_SURVEYING, row->line, false) &&
            !line_bit(resume, SEEN_AS_ROW, row->line, true)) ||
           message_set(why, "it has a row too many for line %" PRIu32 ": " READ_DIFFERENTLY,
                       row->line);
}

// A torn row gets cut off. In a file with no whole row, make sure that it is one.
static bool could_start_file(hf_span text, row_format format) {
    bool agrees = false;
    for (check_verdict verdict = 0; verdict <= VERDICT_INVALID; verdict++) {
        const char *const keyed = format == FORMAT_CSV ? ROW_CSV_HEADER : "{\"line\":";
        const char *const start = format == FORMAT_TEXT ? verdict_name(verdict) : keyed;
        agrees = agrees || strncmp(text.bytes, start, span_first(text, strlen(start)).size) == 0;
    }
    return agrees;
}

static bool read_rows(check_resume *resume, FILE *rows, check_tally *tally, check_message *why) {
    static char text[ROW_LONGEST + 1];
    static char room[ROW_LONGEST];
    const journal_options *const options = resume->options;
    // After a signal, the next reading of the list fails.
    for (uint64_t line = 1; !interrupt_signalled() && fgets(text, sizeof text, rows); line++) {
        const hf_span whole = span_of(text); // A power cut can leave zeros.
        if (feof(rows) && (line > 1 || could_start_file(whole, options->format))) {
            break;
        }
        check_row row;
        const row_outcome due = options->format == FORMAT_CSV && line == 1 ? ROW_HEADER : ROW_READ;
        if (!span_ends(whole, '\n') ||
            row_read((hf_span){text, whole.size - 1}, options->format, room, &row) != due) {
            return message_set(why, "its line %" PRIu64 " is not a result row in %s format", line,
                               row_format_name(options->format));
        }
        resume->whole_size += whole.size;
        if (due == ROW_READ && !pair_row(resume, &row, tally, why)) {
            return false;
        }
    }
    return !ferror(rows) || message_set(why, "%s", strerror(errno));
}

bool resume_read(check_resume *resume, hf_span state, check_tally *tally, check_message *why) {
    FILE *const rows = fopen(resume->options->path, "re");
    if (rows == NULL) {
        return message_set(why, "%s", strerror(errno));
    }
    const bool paired =
        is_same_run(state, &resume->run, why) && read_list(resume, SEEN_SURVEYING, why) &&
        read_rows(resume, rows, tally, why) && read_list(resume, SEEN_COMPARING, why);
    fclose(rows);
    tally->resumed = tally->rows;
    read_timeline(state, &tally->timeline, tally->rows);
    return paired &&
           (resume->sum == 0 || message_set(why, "a row differs from its line: " READ_DIFFERENTLY));
}

void resume_free(check_resume *resume) {
    for (size_t page = 0; page < COUNT_OF(resume->pages); page++) {
        free(resume->pages[page]);
    }
    tdestroy(resume->further, free);
}
