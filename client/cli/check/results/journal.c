#include "client/cli/check/results/journal.h"

#include "client/cli/check/results/files.h"
#include "client/cli/check/results/replay.h"
#include "client/cli/check/text/span.h"
#include "client/cli/options.h"
#include "client/cli/path.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct check_journal {
    journal_options options;
    const char *name;         // for messages
    bool owns_descriptor;     // It is not standard output.
    bool created;             // The result file did not exist.
    bool mid_line;            // The pipe's last byte was no line feed.
    int state_descriptor;     // -1 for a stream
    uint64_t earlier_ms;      // that earlier runs took
    fingerprint_maker *piped; // NULL unless the list is arriving through a pipe
    check_state state;
    replayed_rows rows;
    char state_path[PATH_MAX + sizeof STATE_SUFFIX];
    cli_output output;
};

static bool fail(check_message *message, const char *verb, const char *name) {
    return message_set(message, "cannot %s %s: %s", verb, name, strerror(errno));
}

// A failure sticks to the output, so no row is written that the state would not vouch for.
static void save_state(check_journal *journal) {
    if (journal->state_descriptor < 0 || journal->output.error != 0) {
        return;
    }
    char text[STATE_SIZE];
    journal->state.timeline = journal->rows.tally.timeline;
    state_print(&journal->state, text);
    const ssize_t written = pwrite(journal->state_descriptor, text, sizeof text, 0);
    if (written != (ssize_t)sizeof text) {
        journal->output.error = written < 0 ? errno : ENOSPC;
    }
}

static void describe_settings(const journal_options *options, check_state *state) {
    enum {
        LONGEST_COLUMN = 128,
    };
    check_message text = {""};
    if (options->shard_count > 1) {
        message_add(&text, " --shard %" PRIu32 "/%" PRIu32, options->shard, options->shard_count);
    }
    message_add(&text, "%s%s", options->recheck ? " --recheck" : "",
                options->column != NULL ? " --column " : "");
    const hf_span column = span_of(options->column != NULL ? options->column : "");
    for (size_t at = 0; at < column.size && at < LONGEST_COLUMN; at++) {
        const uint8_t byte = (uint8_t)column.bytes[at];
        message_add(&text, byte < ' ' || byte > '~' || byte == '%' ? "%%%02X" : "%c", byte);
    }
    snprintf(state->settings, sizeof state->settings, "%.*s", (int)sizeof state->settings - 1,
             text.text[0] != '\0' ? text.text + 1 : "none");
}

static bool refuse_existing(const check_journal *journal, check_message *message) {
    return message_set(message, "%s exists; %s--overwrite replaces it", journal->name,
                       file_is_journal(journal->name) ? "--resume continues it, and " : "");
}

static bool open_stream(check_journal *journal, check_message *message) {
    if (journal->options.mode == JOURNAL_RESUME) {
        return message_set(message,
                           "--resume needs the results in a regular file given with -o, "
                           "not in %s",
                           journal->name);
    }
    struct stat about;
    if (journal->owns_descriptor && journal->options.mode == JOURNAL_NEW &&
        path_stream(journal->name) < 0 && stat(journal->name, &about) == 0 &&
        S_ISREG(about.st_mode) && about.st_size > 0) {
        return refuse_existing(journal, message);
    }
    journal->output.descriptor =
        journal->owns_descriptor ? path_open_output(journal->name) : STDOUT_FILENO;
    return journal->output.descriptor >= 0 || fail(message, "write", journal->name);
}

static bool open_locked(check_journal *journal, check_message *message) {
    const int flags = O_RDWR | O_APPEND | O_CLOEXEC | O_CREAT;
    int descriptor = open(journal->name, flags | O_EXCL, DEFFILEMODE);
    journal->created = descriptor >= 0;
    descriptor = descriptor >= 0 ? descriptor : open(journal->name, flags, DEFFILEMODE);
    journal->output.descriptor = descriptor;
    if (descriptor < 0) {
        fail(message, "write", journal->name);
        return false;
    }
    if (!file_lock(descriptor)) {
        journal->created = false;
        return message_set(message, "another run is writing to %s", journal->name);
    }
    return true;
}

// `*size` is 0 if there is no state yet.
static bool load_state(const check_journal *journal, char text[STATE_SIZE], size_t *size,
                       check_message *message) {
    const int descriptor = open(journal->state_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const ssize_t got = descriptor >= 0 ? read(descriptor, text, STATE_SIZE) : -1;
    const bool loaded = got >= 0 || errno == ENOENT || fail(message, "read", journal->state_path);
    if (descriptor >= 0) {
        close(descriptor);
    }
    *size = got > 0 ? (size_t)got : 0;
    return loaded;
}

static bool take_fingerprint(check_journal *journal, check_message *message) {
    const int input = journal->options.input;
    if (!file_is_regular(input) && journal->options.mode != JOURNAL_RESUME) {
        journal->piped = fingerprint_start();
        journal->state.input = fingerprint_so_far(journal->piped, false);
        return true;
    }
    // No row may be added before the list is known to be the same, and a pipe cannot be read twice.
    if (!file_is_regular(input) && !file_spool(input, journal->name)) {
        return fail(message, "copy the piped list beside", journal->name);
    }
    return fingerprint_file(input, UINT64_MAX, &journal->state.input) ||
           fail(message, "read", "the list");
}

static bool is_same_run(const check_journal *journal, const check_state *earlier,
                        check_message *why) {
    if (earlier->format != journal->state.format) {
        return message_set(why, "it was written with --format %s",
                           row_format_name(earlier->format));
    }
    if (strcmp(earlier->settings, journal->state.settings) != 0) {
        return message_set(why, "the options that choose its rows differ (then: %s; now: %s)",
                           earlier->settings, journal->state.settings);
    }
    input_fingerprint input = journal->state.input;
    if (!earlier->input.whole &&
        !fingerprint_file(journal->options.input, earlier->input.size, &input)) {
        return fail(why, "read", "the list");
    }
    return strcmp(input.digest, earlier->input.digest) == 0 ||
           message_set(why, "the input has changed since those rows were written");
}

static bool resume(check_journal *journal, state_outcome outcome, const check_state *earlier,
                   check_message *message) {
    static const char *const troubles[] = {[STATE_FOREIGN] = "is missing",
                                           [STATE_DAMAGED] = "is damaged",
                                           [STATE_NEWER] = "is from a newer release"};
    check_message why;
    if (outcome != STATE_READ) {
        message_set(&why, "%s, which says what list it is for, %s", journal->state_path,
                    troubles[outcome]);
    } else if (is_same_run(journal, earlier, &why) &&
               replay_rows(journal->output.descriptor, earlier, &journal->rows, &why)) {
        check_tally *const tally = &journal->rows.tally;
        tally->resumed = tally->rows;
        tally->timeline = earlier->timeline;
        timeline_settle(&tally->timeline, tally->rows);
        journal->earlier_ms = tally->timeline.elapsed_ms;
        journal->state.witness_line = earlier->witness_line;
        journal->state.witness_hash = earlier->witness_hash;
        return true;
    }
    return message_set(message,
                       "cannot resume %s: %s. It is untouched; to start again, give another -o or "
                       "--overwrite",
                       journal->name, why.text);
}

// Everything that can refuse the run, none of which changes a file.
static bool examine(check_journal *journal, check_message *message) {
    const journal_mode mode = journal->options.mode;
    const bool empty = lseek(journal->output.descriptor, 0, SEEK_END) == 0;
    if (mode == JOURNAL_NEW && !empty) {
        return refuse_existing(journal, message);
    }
    char text[STATE_SIZE];
    size_t size = 0;
    if (!load_state(journal, text, &size, message)) {
        return false;
    }
    check_state earlier;
    const state_outcome outcome = state_parse((hf_span){text, size}, &earlier);
    if (outcome == STATE_FOREIGN && size > 0 && mode != JOURNAL_OVERWRITE) {
        return message_set(message, "%s is in the way, and is not a file of hardframe check",
                           journal->state_path);
    }
    // A run that died before its state was whole has left no row.
    const bool fresh =
        mode != JOURNAL_RESUME || journal->created || (empty && outcome != STATE_READ);
    return take_fingerprint(journal, message) &&
           (fresh || resume(journal, outcome, &earlier, message));
}

static bool open_file(check_journal *journal, check_message *message) {
    snprintf(journal->state_path, sizeof journal->state_path, "%s" STATE_SUFFIX, journal->name);
    journal->state.format = journal->options.format;
    describe_settings(&journal->options, &journal->state);
    if (!open_locked(journal, message) || !examine(journal, message)) {
        return false;
    }
    journal->state_descriptor =
        open(journal->state_path, O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    if (journal->state_descriptor < 0) {
        return fail(message, "write", journal->state_path);
    }
    // Old rows go first: a kill in between must not leave them under the new state.
    if (ftruncate(journal->output.descriptor, (off_t)journal->rows.whole_size) != 0 ||
        (journal->rows.whole_size == 0 && fdatasync(journal->output.descriptor) != 0)) {
        return fail(message, "write", journal->name);
    }
    save_state(journal);
    errno = journal->output.error;
    return (errno == 0 && fdatasync(journal->state_descriptor) == 0) ||
           fail(message, "write", journal->state_path);
}

static void release(check_journal *journal) {
    if (journal->state_descriptor >= 0) {
        close(journal->state_descriptor);
    }
    if (journal->owns_descriptor && journal->output.descriptor >= 0) {
        close(journal->output.descriptor);
    }
    fingerprint_free(journal->piped);
    findings_free(journal->rows.findings);
    line_set_free(&journal->rows.done);
    free(journal);
}

check_journal *journal_open(const journal_options *options, check_message *message) {
    check_journal *const journal = allocated(calloc(1, sizeof *journal));
    journal->options = *options;
    journal->owns_descriptor = options->path != NULL && strcmp(options->path, "-") != 0;
    journal->name = journal->owns_descriptor ? options->path : "standard output";
    journal->state_descriptor = -1;
    journal->rows.findings = options->page_path != NULL ? findings_new() : NULL;
    journal->rows.observer = options->earlier_rows;
    output_init(&journal->output, -1);
    const bool is_file = file_is_journal(options->path);
    if (!(is_file ? open_file(journal, message) : open_stream(journal, message))) {
        if (journal->created) {
            unlink(journal->name);
        }
        release(journal);
        return NULL;
    }
    if (options->format == FORMAT_CSV && journal->rows.whole_size == 0) {
        output_text(&journal->output, ROW_CSV_HEADER "\n");
    }
    return journal;
}

void journal_note_input(check_journal *journal, const char *bytes, size_t size) {
    if (journal->piped != NULL) {
        fingerprint_add(journal->piped, bytes, size);
        // A writer can die, so the list may yet turn out longer. But not once an unfinished line
        // has been taken for a whole one.
        journal->state.input = fingerprint_so_far(journal->piped, size == 0 && journal->mid_line);
        journal->mid_line = size > 0 ? bytes[size - 1] != '\n' : journal->mid_line;
        save_state(journal);
    }
}

bool journal_is_done(const check_journal *journal, uint32_t line) {
    return line_set_has(&journal->rows.done, line);
}

void journal_add(check_journal *journal, const check_row *row) {
    // A valid URL reads back exactly.
    if (journal->state.witness_line == 0 && row->verdict != VERDICT_INVALID) {
        journal->state.witness_line = row->line;
        journal->state.witness_hash = span_hash(row->url);
    }
    row_write(&journal->output, journal->options.format, row);
    tally_add(&journal->rows.tally, row);
    if (journal->rows.findings != NULL) {
        findings_add(journal->rows.findings, row);
    }
}

static bool report_writes(const check_journal *journal, check_message *message) {
    errno = journal->output.error;
    if (errno == 0) {
        return true;
    }
    fail(message, "write", journal->name);
    if (journal->state_descriptor >= 0) {
        message_add(message, ". The rows so far are kept: put that right, then add --resume");
    }
    return false;
}

bool journal_flush(check_journal *journal, uint64_t run_ms, check_message *message) {
    check_tally *const tally = &journal->rows.tally;
    timeline_advance(&tally->timeline, journal->earlier_ms + run_ms, tally->rows);
    output_flush(&journal->output);
    save_state(journal);
    return report_writes(journal, message);
}

const check_tally *journal_tally(const check_journal *journal) {
    return &journal->rows.tally;
}

const check_findings *journal_findings(const check_journal *journal) {
    return journal->rows.findings;
}

bool journal_close(check_journal *journal, check_message *message) {
    // A network file system may report a full disk only now.
    if (output_flush(&journal->output) && journal->state_descriptor >= 0 &&
        fdatasync(journal->output.descriptor) != 0) {
        journal->output.error = errno;
    }
    save_state(journal);
    const bool written = report_writes(journal, message);
    release(journal);
    return written;
}
