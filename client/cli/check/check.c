// `hardframe check`: carries URLs from the list to the checker, and rows from there to the journal.
#include "client/cli/check/list/list.h"
#include "client/cli/check/results/report.h"
#include "client/cli/check/run/chain.h"
#include "client/cli/check/settings.h"
#include "client/cli/clock.h"
#include "client/cli/command.h"
#include "client/cli/interrupt.h"
#include "client/cli/path.h"
#include "client/cli/span.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MASK "***"

enum {
    FLUSH_MS = 250,
};

typedef struct {
    check_settings settings;
    const char *list_name;
    check_list *list;
    progress_input input;
    check_journal *journal;
    checker *checker;
    check_progress progress;
    bool shows_progress;
    bool rows_share_terminal;
    bool resolver_reported;
    bool has_items; // in any shard
    uint64_t started;
    uint64_t next_flush;
} check_session;

// Returns false, for a caller that is giving up.
__attribute__((format(printf, 2, 3))) static bool say(check_session *session, const char *format,
                                                      ...) {
    progress_clear(&session->progress);
    fprintf(stderr, "%s: ", session->settings.command);
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
    return false;
}

// With a / ? or # in its password, a URL is invalid, or is read with its user for the host. That
// may be why a port is empty, or why nothing, or only a proxy, answered there.
static bool is_doubted(const check_row *row) {
    const hf_span authority = span_authority(row->url);
    return span_has(authority, ':') &&
           (row->verdict == VERDICT_INVALID || span_ends(authority, ':') ||
            ((row->status + row->redirects == 0 || row->verdict == VERDICT_UNKNOWN) &&
             !span_is_local_or_address(span_host(row->url))));
}

// Results get passed around, so a row shows a mask in place of its URL's user and password.
static void write_row(void *context, const check_row *given) {
    check_session *const session = context;
    if (session->rows_share_terminal) {
        progress_clear(&session->progress);
    }
    check_row row = *given;
    const bool has_at = span_has(row.url, '@') && !span_is(span_first(row.url, 7), "mailto:");
    const hf_span secret = has_at ? span_credentials(row.url, is_doubted(&row)) : span_of("");
    char *const masked = secret.size > 0 ? allocated(malloc(row.url.size + sizeof MASK)) : NULL;
    if (masked != NULL) {
        if (secret.size > span_authority(row.url).size && row.verdict != VERDICT_INVALID) {
            row.final_url = span_of("");
            row.message = span_of("if it has a password, percent-encode any / ? or # in that");
        }
        const size_t start = (size_t)(secret.bytes - row.url.bytes);
        const hf_span rest = span_after(row.url, start + secret.size);
        memcpy(stpcpy(mempcpy(masked, row.url.bytes, start), MASK), rest.bytes, rest.size);
        row.url = (hf_span){masked, start + strlen(MASK) + rest.size};
    }
    journal_add(session->journal, &row);
    free(masked);
}

// With no host to go by, its line decides its shard.
static void write_unasked(check_session *session, const list_item *item, check_verdict verdict,
                          const char *reason, const char *message) {
    const check_plan *const plan = &session->settings.plan;
    if (item->line % plan->shard_count == plan->shard - 1) {
        session->input.urls++;
        write_row(session, &(check_row){.line = item->line,
                                        .url = item->url,
                                        .verdict = verdict,
                                        .reason = hf_string(reason),
                                        .message = hf_string(message)});
    }
}

static void take_item(check_session *session, const list_item *item) {
    if (journal_is_done(session->journal, item)) {
        session->input.urls++;
    } else if (item->fault != LIST_FAULT_NONE) {
        write_unasked(session, item, VERDICT_INVALID, list_fault_name(item->fault),
                      list_fault_message(item->fault));
    } else if (session->settings.journal.recheck &&
               span_is(span_credentials(item->url, false), MASK)) {
        write_unasked(session, item, VERDICT_UNKNOWN, "credentials-hidden",
                      "not asked: only the original list has this URL's credentials");
    } else {
        const spool_item url = {
            .line = item->line, .url = item->url, .lacks_scheme = item->scheme_missing};
        bool in_shard = false;
        const hf_status status = checker_add(session->checker, url, &in_shard);
        session->input.urls += in_shard;
        if (status != HF_OK) {
            write_unasked(session, item, VERDICT_INVALID, "bad-url", hf_status_message(status));
        }
    }
}

static bool is_invalid(const list_item *item) {
    hf_request *request = NULL;
    const spool_item url = {.url = item->url, .lacks_scheme = item->scheme_missing};
    const bool invalid =
        item->fault != LIST_FAULT_NONE || request_for(NULL, &url, false, &request) != HF_OK;
    hf_request_free(request);
    return invalid;
}

// Reads once, which does not block after a poll.
static bool read_list(check_session *session) {
    static char bytes[LIST_FEED_SIZE];
    const ssize_t size = read(session->settings.journal.input, bytes, sizeof bytes);
    if (size < 0) {
        return errno == EINTR || errno == EAGAIN ||
               say(session, "cannot read %s: %s", session->list_name, strerror(errno));
    }
    session->input.bytes += (uint64_t)size;
    size > 0 ? list_feed(session->list, bytes, (size_t)size) : list_end(session->list);
    for (;;) {
        list_item item;
        const list_event event = list_next(session->list, &item);
        if (event == LIST_ITEM) {
            session->has_items = true;
            take_item(session, &item);
        } else if (event == LIST_NOTICE || event == LIST_FAILED) {
            say(session, "%s: %s", session->list_name, list_message(session->list));
        }
        if (event == LIST_MORE || event == LIST_END || event == LIST_FAILED) {
            session->input.ended = event == LIST_END;
            return event != LIST_FAILED;
        }
    }
}

static checker_state collect_rows(check_session *session) {
    const checker_state state = checker_tick(session->checker, (row_observer){write_row, session});
    if (state.resolver_looks_broken && !session->resolver_reported) {
        session->resolver_reported = true;
        say(session, "the resolver looks broken: see /etc/resolv.conf or --dns-servers. While that "
                     "lasts, no name is called dead");
    }
    return state;
}

// A failure sticks, so the last flush reports it.
static bool flush_if_due(check_session *session) {
    const uint64_t now = now_ms();
    if (now < session->next_flush) {
        return true;
    }
    session->next_flush = now + FLUSH_MS;
    check_message message;
    const bool written = journal_flush(session->journal, now - session->started, &message);
    if (session->shows_progress) {
        progress_update(&session->progress, journal_tally(session->journal), &session->input);
    }
    return written;
}

// Returns whether the list may be read.
static bool wait_for_work(const check_session *session, const checker_state *state) {
    const uint64_t now = now_ms();
    const int until_flush = now < session->next_flush ? (int)(session->next_flush - now) : 0;
    struct pollfd watched[] = {{.fd = state->waker, .events = POLLIN},
                               {.fd = session->settings.journal.input, .events = POLLIN}};
    poll(watched, state->wants_urls && !session->input.ended ? 2 : 1,
         state->wait_ms < until_flush ? state->wait_ms : until_flush);
    return watched[1].revents != 0;
}

// Returns whether every URL has its row.
static bool check_all(check_session *session) {
    while (!interrupt_signalled()) {
        const checker_state state = collect_rows(session);
        if (state.spool_error != 0) {
            return say(session, "cannot keep waiting URLs in %s: %s. TMPDIR names another folder",
                       spool_folder(), strerror(state.spool_error));
        }
        if (session->input.ended && state.pending == 0) {
            return true;
        }
        if (!flush_if_due(session) || (wait_for_work(session, &state) && !read_list(session))) {
            break;
        }
    }
    return false;
}

static cli_exit close_results(check_session *session, bool finished) {
    const check_settings *const settings = &session->settings;
    const check_tally *const tally = journal_tally(session->journal);
    const bool flagged = tally->verdicts[VERDICT_DEAD] + tally->verdicts[VERDICT_INVALID] > 0;
    const bool undecided = tally->rows > 0 && tally->verdicts[VERDICT_UNKNOWN] == tally->rows;
    const cli_exit unflagged = undecided ? CLI_EXIT_INCOMPLETE : CLI_EXIT_OK;
    check_message message;
    progress_clear(&session->progress);
    // After a failed write the tally counts rows that are not there.
    bool good = journal_flush(session->journal, now_ms() - session->started, &message);
    if (good && (finished || tally->rows > 0)) {
        const char *const page = settings->journal.page_path;
        good = page == NULL || page_write(page, session->list_name, tally, finished, &message) ||
               say(session, "%s", message.text);
        if (!settings->silent) {
            progress_summary(stderr, tally, finished);
        }
    }
    const bool resumable = file_is_journal(settings->journal.path);
    if (!journal_close(session->journal, &message)) {
        // A reader that has left, as `head` does, needs no message.
        good = interrupt_signalled() && !resumable ? false : say(session, "%s", message.text);
    } else if (!finished && resumable && interrupt_signalled() && !settings->silent) {
        say(session, "to go on, run it again with --resume");
    }
    if (!good || !finished) {
        return CLI_EXIT_TROUBLE;
    }
    return flagged ? CLI_EXIT_FAILED : unflagged;
}

static bool open_list(check_session *session) {
    const char *const path = session->settings.list_path;
    const bool standard = strcmp(path, "-") == 0;
    session->list_name = standard ? "standard input" : path;
    const int input = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    session->settings.journal.input = input;
    session->settings.journal.list_name = standard ? NULL : path;
    struct stat about;
    const int error = input < 0 || fstat(input, &about) != 0 ? errno
                      : S_ISDIR(about.st_mode)               ? EISDIR
                                                             : 0;
    if (error != 0 && strstr(path, "://") != NULL) {
        return say(session, "FILE is a list of URLs. To check one: echo URL | hardframe check -");
    }
    return error == 0 || say(session, "cannot read %s: %s", session->list_name, strerror(error));
}

// The journal comes last, so that no other trouble is found after it has replaced a file.
static bool open_all(check_session *session) {
    check_settings *const settings = &session->settings;
    const char *const page_path = settings->journal.page_path;
    check_message message;
    if (!open_list(session)) {
        return false;
    }
    if (page_path != NULL && !path_can_write(page_path)) {
        return say(session, "cannot write %s: %s", page_path, strerror(errno));
    }
    capacity_fit(settings);
    settings->plan.group = network_open_group(&settings->network, settings->threads);
    if (settings->plan.group == NULL) {
        return false;
    }
    settings->plan.call = settings->network.call;
    session->checker = checker_new(&settings->plan);
    if (session->checker == NULL || !interrupt_init()) {
        return say(session, "cannot start: %s", strerror(errno));
    }
    settings->journal.is_invalid = is_invalid;
    settings->journal.earlier_rows = (row_observer){checker_recall, session->checker};
    session->journal = journal_open(&settings->journal, &message);
    return session->journal != NULL || say(session, "%s", message.text);
}

static cli_exit run_session(check_session *session) {
    check_settings *const settings = &session->settings;
    const journal_options *const journal = &settings->journal;
    struct stat about;
    if (fstat(journal->input, &about) == 0 && S_ISREG(about.st_mode)) {
        session->input.size = (uint64_t)about.st_size;
    }
    session->list = list_new(&(list_options){journal->list_name, journal->column, journal->recheck,
                                             journal->earlier_rows});
    session->shows_progress = !settings->silent && isatty(STDERR_FILENO);
    session->rows_share_terminal = !file_is_journal(journal->path) && isatty(STDOUT_FILENO);
    session->started = now_ms();

    const bool finished = check_all(session);
    checker_stop(session->checker);
    hf_group_free(settings->plan.group);
    settings->plan.group = NULL;
    collect_rows(session);
    const cli_exit status = close_results(session, finished);
    // Its status is that of a list in which all is well, so this comes last, and even under -s.
    if (status == CLI_EXIT_OK && !session->has_items) {
        say(session, "warning: %s has no %s, so nothing was checked", session->list_name,
            journal->recheck ? "unknown rows" : "URLs");
    }
    return status;
}

cli_exit check_command(int count, char **arguments, cli_output *output) {
    static check_session session;
    session.progress.stream = stderr;
    const settings_outcome outcome =
        check_settings_read(&session.settings, count, arguments, output);
    cli_exit status = outcome == SETTINGS_ANSWERED ? CLI_EXIT_OK : CLI_EXIT_TROUBLE;
    if (outcome == SETTINGS_READY && open_all(&session)) {
        status = run_session(&session);
    }
    hf_group_free(session.settings.plan.group);
    list_free(session.list);
    check_settings_free(&session.settings);
    interrupt_finish();
    return status;
}
