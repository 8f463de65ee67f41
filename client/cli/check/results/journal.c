#include "client/cli/check/results/journal.h"

#include "client/cli/check/results/resume.h"
#include "client/cli/interrupt.h"
#include "client/cli/options.h"
#include "client/cli/path.h"
#include "client/cli/span.h"

#include <fcntl.h>
#include <inttypes.h>
#include <openssl/evp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LONGEST_COLUMN = 128,
    LOCK_WAIT_MS = 2000, // A run that was just killed may take a moment to let go.
};

struct check_journal {
    journal_options options;
    const char *name;     // for messages
    int state_descriptor; // -1 for a stream
    uint64_t earlier_ms;  // that earlier runs took
    check_resume resume;
    check_tally tally;
    cli_output output;
};

// A failure sticks to the output, so no row is written that the state would not vouch for.
static void save_state(check_journal *journal) {
    if (journal->state_descriptor < 0 || journal->output.error != 0) {
        return;
    }
    char text[STATE_SIZE];
    state_print(&journal->resume.run, &journal->tally.timeline, text);
    const ssize_t written = pwrite(journal->state_descriptor, text, sizeof text, 0);
    if (written != (ssize_t)sizeof text) {
        journal->output.error = written < 0 ? errno : ENOSPC;
    }
}

bool file_is_journal(const char *path) {
    struct stat about;
    return path != NULL && strcmp(path, "-") != 0 && !path_ends_in_proc(path) &&
           (stat(path, &about) != 0 || S_ISREG(about.st_mode));
}

// Adds the size and SHA-256 of the list to `run`, and writes its bytes to `copy` unless that is -1.
static bool digest_list(int input, int copy, check_message *run) {
    EVP_MD_CTX *const context = allocated(EVP_MD_CTX_new());
    cli_output bytes;
    output_init(&bytes, copy);
    uint64_t total = 0;
    bool good = EVP_DigestInit_ex(context, EVP_sha256(), NULL) == 1;
    for (ssize_t size = 1; good && size > 0; total += (uint64_t)size) {
        const bool ready = poll(&(struct pollfd){.fd = input, .events = POLLIN}, 1, -1) > 0;
        size = ready ? read(input, bytes.buffer, sizeof bytes.buffer) : -1;
        errno = interrupt_signalled() ? EINTR : errno;
        bytes.used = (size_t)size;
        good = size >= 0 && !interrupt_signalled() &&
               EVP_DigestUpdate(context, bytes.buffer, bytes.used) == 1 &&
               (copy < 0 || output_flush(&bytes));
    }
    uint8_t digest[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    good = good && EVP_DigestFinal_ex(context, digest, &length) == 1;
    EVP_MD_CTX_free(context);
    message_add(run, "whole %" PRIu64 " ", total);
    for (size_t at = 0; at < length; at++) {
        message_add(run, "%02x", digest[at]);
    }
    return good;
}

static bool describe_list(check_journal *journal, check_message *message) {
    const int input = journal->options.input;
    struct stat about;
    if (fstat(input, &about) == 0 && S_ISREG(about.st_mode)) {
        const off_t start = lseek(input, 0, SEEK_CUR);
        return (digest_list(input, -1, &journal->resume.run) &&
                lseek(input, start, SEEK_SET) == start) ||
               message_errno(message, "read", "the list");
    }
    if (journal->options.mode != JOURNAL_RESUME) {
        message_add(&journal->resume.run, "start");
        return true;
    }
    // No row may be added before the list is known to be the same, and a pipe cannot be read twice.
    char name[PATH_MAX + sizeof ".XXXXXX"];
    snprintf(name, sizeof name, "%s.XXXXXX", journal->name);
    const int copy = mkostemp(name, O_CLOEXEC);
    const bool copied = copy >= 0 && unlink(name) == 0 &&
                        digest_list(input, copy, &journal->resume.run) &&
                        lseek(copy, 0, SEEK_SET) == 0 && dup2(copy, input) >= 0 && close(copy) == 0;
    return copied || message_errno(message, "copy the piped list beside", journal->name);
}

static void describe_options(const journal_options *options, check_message *run) {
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
    message_set(run, "\nformat %s\nsettings %s\ninput ", row_format_name(options->format),
                text.text[0] != '\0' ? text.text + 1 : "none");
}

static bool refuse_existing(const check_journal *journal, check_message *message) {
    return message_set(message, "%s exists; %s--overwrite replaces it", journal->name,
                       file_is_journal(journal->name) ? "--resume continues it, and " : "");
}

static bool open_stream(check_journal *journal, bool named, check_message *message) {
    if (journal->options.mode == JOURNAL_RESUME) {
        return message_set(message,
                           "--resume needs the results in a regular file given with -o, not in %s",
                           journal->name);
    }
    struct stat about;
    if (named && journal->options.mode == JOURNAL_NEW && path_stream(journal->name) < 0 &&
        stat(journal->name, &about) == 0 && S_ISREG(about.st_mode) && about.st_size > 0) {
        return refuse_existing(journal, message);
    }
    journal->output.descriptor = named ? path_open_output(journal->name) : dup(STDOUT_FILENO);
    return journal->output.descriptor >= 0 || message_errno(message, "write", journal->name);
}

// Locks the result file, and reads or refuses what it holds.
static bool take_rows(check_journal *journal, hf_span state, check_message *message) {
    const int descriptor =
        open(journal->name, O_RDWR | O_APPEND | O_CLOEXEC | O_CREAT, DEFFILEMODE);
    journal->output.descriptor = descriptor;
    if (descriptor < 0) {
        return message_errno(message, "write", journal->name);
    }
    interrupt_after(LOCK_WAIT_MS);
    // Any other error is a file system without locks, as on some clusters: no reason to stop.
    const bool busy = flock(descriptor, LOCK_EX) != 0 && errno == EINTR;
    interrupt_after(0);
    if (busy) {
        return message_set(message, "another run is writing to %s", journal->name);
    }
    if (journal->options.mode == JOURNAL_OVERWRITE || lseek(descriptor, 0, SEEK_END) == 0) {
        return true;
    }
    if (journal->options.mode == JOURNAL_NEW) {
        return refuse_existing(journal, message);
    }
    check_message why;
    const bool resumed = resume_read(&journal->resume, state, &journal->tally, &why);
    journal->earlier_ms = journal->tally.timeline.elapsed_ms;
    return resumed ||
           message_set(message,
                       "cannot resume %s: %s. It is untouched; to start again, give another -o or "
                       "--overwrite",
                       journal->name, why.text);
}

static bool start_files(check_journal *journal, const char *state_path, check_message *message) {
    journal->state_descriptor = open(state_path, O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    if (journal->state_descriptor < 0) {
        return message_errno(message, "write", state_path);
    }
    // Old rows go first: a kill in between must not leave them under the new state.
    if (ftruncate(journal->output.descriptor, (off_t)journal->resume.whole_size) != 0 ||
        (journal->resume.whole_size == 0 && fdatasync(journal->output.descriptor) != 0)) {
        return message_errno(message, "write", journal->name);
    }
    save_state(journal);
    errno = journal->output.error;
    return (errno == 0 && fdatasync(journal->state_descriptor) == 0) ||
           message_errno(message, "write", state_path);
}

static bool open_file(check_journal *journal, check_message *message) {
    char state_path[PATH_MAX + sizeof STATE_SUFFIX];
    snprintf(state_path, sizeof state_path, "%s" STATE_SUFFIX, journal->name);
    char text[STATE_SIZE];
    const int earlier = open(state_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const ssize_t size = earlier >= 0 ? read(earlier, text, sizeof text) : -1;
    if (earlier >= 0 ? close(earlier) != 0 || size < 0 : errno != ENOENT) {
        return message_errno(message, "read", state_path);
    }
    const hf_span state = {text, size > 0 ? (size_t)size : 0};
    if (size > 0 && !span_starts(state, STATE_MAGIC) &&
        journal->options.mode != JOURNAL_OVERWRITE) {
        return message_set(message, "%s is in the way, and is not a file of hardframe check",
                           state_path);
    }
    describe_options(&journal->options, &journal->resume.run);
    return describe_list(journal, message) && take_rows(journal, state, message) &&
           start_files(journal, state_path, message);
}

static void release(check_journal *journal) {
    close(journal->state_descriptor);
    close(journal->output.descriptor);
    resume_free(&journal->resume);
    free(journal);
}

check_journal *journal_open(const journal_options *options, check_message *message) {
    check_journal *const journal = allocated(calloc(1, sizeof *journal));
    journal->options = *options;
    journal->resume.options = &journal->options;
    const bool named = options->path != NULL && strcmp(options->path, "-") != 0;
    journal->name = named ? options->path : "standard output";
    journal->state_descriptor = -1;
    journal->tally.for_page = options->page_path != NULL;
    output_init(&journal->output, -1);
    const bool is_file = file_is_journal(options->path);
    if (!(is_file ? open_file(journal, message) : open_stream(journal, named, message))) {
        release(journal);
        return NULL;
    }
    if (options->format == FORMAT_CSV && journal->resume.whole_size == 0) {
        output_text(&journal->output, ROW_CSV_HEADER "\n");
    }
    return journal;
}

bool journal_is_done(check_journal *journal, const list_item *item) {
    return journal->tally.resumed > 0 && resume_see(&journal->resume, item, SEEN_RUNNING);
}

void journal_add(check_journal *journal, const check_row *row) {
    row_write(&journal->output, journal->options.format, row);
    tally_add(&journal->tally, row);
}

bool journal_flush(check_journal *journal, uint64_t run_ms, check_message *message) {
    timeline_advance(&journal->tally.timeline, journal->earlier_ms + run_ms, journal->tally.rows);
    output_flush(&journal->output);
    save_state(journal);
    errno = journal->output.error;
    message_errno(message, "write", journal->name);
    if (journal->state_descriptor >= 0) {
        message_add(message, ". The rows so far are kept: put that right, then add --resume");
    }
    return journal->output.error == 0;
}

const check_tally *journal_tally(const check_journal *journal) {
    return &journal->tally;
}

bool journal_close(check_journal *journal, check_message *message) {
    // A network file system may report a full disk only now.
    if (output_flush(&journal->output) && journal->state_descriptor >= 0 &&
        fdatasync(journal->output.descriptor) != 0) {
        journal->output.error = errno;
    }
    const bool written = journal_flush(journal, 0, message); // The time never goes back.
    release(journal);
    return written;
}
