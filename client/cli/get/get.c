// `hardframe get`: builds one request, and sends a clone of it to each URL.
#include "client/cli/escape.h"
#include "client/cli/get/data.h"
#include "client/cli/get/report.h"
#include "client/cli/get/transfer.h"
#include "client/cli/interrupt.h"
#include "client/cli/path.h"
#include "client/cli/url.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    get_session session;
    hf_request *model;
    const char *password;
    cli_output report;
    get_failure fatal; // stands for every URL that is left
    cli_exit exit;
} get_run;

static void announce(get_run *run, const get_failure *failure) {
    const get_settings *const settings = run->session.settings;
    run->exit = failure->exit > run->exit ? failure->exit : run->exit;
    const bool quiet = settings->silent && !settings->show_errors;
    if (failure->message[0] == '\0' || (failure->exit != CLI_EXIT_TROUBLE && quiet) ||
        interrupt_signalled()) {
        return;
    }
    cli_output *const messages = &run->session.messages;
    output_text(messages, settings->command);
    output_text(messages, ": ");
    escape_terminal(messages, failure->message, strlen(failure->message));
    if (failure->exit == CLI_EXIT_FAILED && failure->error != HF_ERROR_NONE) {
        output_text(messages, " [");
        output_text(messages, hf_error_name(failure->error));
        output_text(messages, "]");
    }
    output_text(messages, "\n");
    output_flush(messages);
}

static bool refuse(get_failure *failure, const char *option, hf_span detail, hf_status status) {
    return fail(failure, CLI_EXIT_TROUBLE, HF_ERROR_INVALID_REQUEST, "%s%.*s: %s", option,
                (int)detail.size, detail.bytes, hf_status_message(status));
}

static bool build_model(get_run *run) {
    const get_settings *const settings = run->session.settings;
    hf_span detail = hf_string("");
    // Each clone replaces the URL.
    hf_status status =
        hf_request_new(&run->model, hf_string(settings->method), hf_string("http://invalid/"));
    if (status != HF_OK) {
        return refuse(&run->fatal, "-X", detail, status);
    }
    status = fields_apply(&settings->network.fields, NULL, run->model, &detail);
    if (status != HF_OK) {
        return refuse(&run->fatal, "-H ", detail, status);
    }
    if (settings->user != NULL) {
        const hf_span user = {settings->user, strcspn(settings->user, ":")};
        status = hf_request_set_basic(run->model, user, hf_string(run->password));
    }
    if (status != HF_OK) {
        return refuse(&run->fatal, "-u", detail, status);
    }
    return data_attach(settings, run->model, &run->fatal) &&
           upload_attach(&run->session.upload, settings, run->model, &run->fatal);
}

static hf_status address(const get_run *run, const char *typed, hf_request **request) {
    char *const url = url_complete(typed, upload_name(run->session.settings));
    hf_status status = hf_request_clone(request, run->model);
    if (status == HF_OK) {
        status = hf_request_set_url(*request, hf_string(url));
    }
    free(url);
    return status;
}

// `reply` is NULL if no call was made.
static void report(get_run *run, const char *url, const hf_reply *reply,
                   const get_failure *failure) {
    const char *const path = run->session.settings->report_path;
    if (path == NULL || run->report.error != 0) {
        return;
    }
    hf_reply outcome = reply != NULL ? *reply : (hf_reply){0};
    outcome.error = failure->error;
    outcome.message = failure->message;
    report_line(&run->report, url, &outcome,
                reply != NULL ? destination_body_bytes(&run->session.destination) : 0);
    if (!output_flush(&run->report)) {
        get_failure unwritten = {0};
        fail_writing(&unwritten, path, run->report.error);
        announce(run, &unwritten);
    }
}

static void fetch(get_run *run, const char *typed) {
    get_session *const session = &run->session;
    get_failure failure = {0};
    hf_request *request = NULL;
    hf_reply *reply = NULL;
    const hf_status status = address(run, typed, &request);
    char *const shown = url_without_credentials(typed);
    if (status != HF_OK) {
        fail(&failure, CLI_EXIT_FAILED,
             status == HF_NO_RESOURCES ? HF_ERROR_RESOURCES : HF_ERROR_INVALID_REQUEST,
             "'%.200s': %s", shown, hf_status_message(status));
    } else if (destination_open(&session->destination, session->settings->output_path, &failure)) {
        reply = transfer_run(session, request, &failure);
        destination_close(&session->destination, &failure);
    }
    interrupt_after(0);
    announce(run, &failure);
    report(run, shown, reply, &failure);
    if (failure.exit == CLI_EXIT_TROUBLE) {
        fail(&run->fatal, failure.exit, HF_ERROR_CANCELLED, "not tried: %s", failure.message);
    }
    free(shown);
    hf_reply_free(reply);
    hf_request_free(request);
}

static void fetch_all(get_run *run) {
    const get_settings *const settings = run->session.settings;
    const uint32_t total_ms = settings->network.call.total_timeout_ms;
    const uint32_t limit_ms = total_ms != HF_UNLIMITED ? total_ms : 0;
    interrupt_after(limit_ms); // The first URL's time includes reading the data.
    if (!build_model(run)) {
        interrupt_after(0);
        announce(run, &run->fatal);
    }
    for (size_t index = 0; index < settings->url_count; index++) {
        if (interrupt_signalled()) {
            fail_interrupted(&run->fatal, "", "");
        }
        if (run->fatal.exit != CLI_EXIT_OK) {
            char *const shown = url_without_credentials(settings->urls[index]);
            report(run, shown, NULL, &run->fatal);
            free(shown);
            continue;
        }
        if (index > 0) {
            interrupt_after(limit_ms);
        }
        fetch(run, settings->urls[index]);
    }
}

static bool find_password(get_run *run) {
    const get_settings *const settings = run->session.settings;
    const char *const colon = settings->user != NULL ? strchr(settings->user, ':') : NULL;
    if (colon != NULL) {
        run->password = colon + 1;
    } else if (settings->user != NULL && isatty(STDIN_FILENO)) {
        run->password = getpass("Password: ");
    }
    if (settings->user != NULL && run->password == NULL) {
        return usage_error(settings->command, "-u needs USER:PASSWORD, with no terminal to ask at");
    }
    return true;
}

static bool open_report(get_run *run) {
    const char *const path = run->session.settings->report_path;
    const int descriptor =
        path == NULL || is_standard_stream(path) ? STDOUT_FILENO : path_open_output(path);
    if (descriptor < 0) {
        return fail_writing(&run->fatal, path, errno);
    }
    output_init(&run->report, descriptor);
    return true;
}

static cli_exit run_settings(get_settings *settings) {
    static get_run run; // Its buffers are touched only as they are used.
    get_session *const session = &run.session;
    session->settings = settings;
    session->messages_on_terminal = isatty(STDERR_FILENO);
    output_init(&session->messages, STDERR_FILENO);
    session->client = find_password(&run) ? network_open(&settings->network) : NULL;
    if (session->client == NULL) {
        return CLI_EXIT_TROUBLE;
    }
    if (!interrupt_init()) {
        fail(&run.fatal, CLI_EXIT_TROUBLE, HF_ERROR_RESOURCES, "no timer: %s", strerror(errno));
    }
    if (run.fatal.exit == CLI_EXIT_OK && open_report(&run)) {
        fetch_all(&run);
    } else {
        announce(&run, &run.fatal);
    }
    hf_request_free(run.model);
    hf_client_free(session->client);
    interrupt_finish();
    return run.exit;
}

cli_exit get_command(int count, char **arguments, cli_output *output) {
    get_settings settings;
    const settings_outcome outcome = get_settings_read(&settings, count, arguments, output);
    cli_exit status = outcome == SETTINGS_ANSWERED ? CLI_EXIT_OK : CLI_EXIT_TROUBLE;
    if (outcome == SETTINGS_READY) {
        status = run_settings(&settings);
    }
    get_settings_free(&settings);
    return status;
}
