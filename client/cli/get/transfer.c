// Writes block inside the callbacks. That is the back-pressure: the body is written from the
// library's own buffer, and the library does not count a callback's time as a stall.
#include "client/cli/get/transfer.h"

#include "client/cli/get/meter.h"
#include "client/cli/get/trace.h"
#include "client/cli/get/upgrade.h"
#include "client/cli/interrupt.h"

#include <inttypes.h>
#include <poll.h>

typedef struct {
    get_session *session;
    get_failure *failure;
    hf_call call;
    hf_reply *reply;
    hf_stream *stream;  // after a 101
    get_meter meter;    // counts bytes before decoding, as Content-Length does
    uint64_t delivered; // bytes of the body, after decoding
    bool shows_progress;
    bool done;
} transfer;

static bool fails_on_status(const get_settings *settings, const hf_reply *reply) {
    return settings->fail_on_status && reply->status >= 400;
}

static bool fails_on_redirect(const get_settings *settings, const hf_reply *reply) {
    return reply->unfollowed != HF_UNFOLLOWED_NONE &&
           settings->network.call.max_redirects != HF_NONE;
}

static hf_flow flow_after_writing(const transfer *current) {
    const get_destination *const destination = &current->session->destination;
    if (destination->output.error != 0) {
        fail_writing(current->failure, destination->path, destination->output.error);
    }
    return current->failure->exit != CLI_EXIT_OK || interrupt_pending() ? HF_FLOW_CANCEL
                                                                        : HF_FLOW_CONTINUE;
}

static void show_head(transfer *current, const hf_reply *reply) {
    get_session *const session = current->session;
    const get_settings *const settings = session->settings;
    get_destination *const destination = &session->destination;
    meter_update(&current->meter, reply->progress.body_bytes_sent);
    meter_stop(&current->meter, false);
    if (settings->verbose) {
        trace_section(&session->messages, "< ", &reply->head);
        output_flush(&session->messages);
    }
    if (settings->include_head && destination->terminal) {
        trace_section(&destination->output, "", &reply->head);
    } else if (settings->include_head) {
        output_bytes(&destination->output, reply->head.bytes, reply->head.size);
    }
    // Now, so that a terminal shows it in its place among the messages.
    output_flush(&destination->output);
    destination->head_bytes = destination->output.written;
}

static hf_hop_choice on_redirect(void *context, const hf_reply *redirect, hf_hop *hop) {
    transfer *const current = context;
    get_session *const session = current->session;
    show_head(current, redirect);
    if (session->settings->verbose) {
        trace_hop(&session->messages, hf_hop_request(hop));
        output_flush(&session->messages);
    }
    if (flow_after_writing(current) == HF_FLOW_CANCEL) {
        hf_cancel(session->client, current->call);
    } else if (current->shows_progress) {
        meter_start(&current->meter, "sent", HF_NO_LENGTH);
    }
    return HF_HOP_FOLLOW;
}

static hf_flow on_head(void *context, const hf_reply *reply) {
    transfer *const current = context;
    const get_settings *const settings = current->session->settings;
    show_head(current, reply);
    if (settings->head_only || fails_on_status(settings, reply) ||
        fails_on_redirect(settings, reply)) {
        return HF_FLOW_DISCARD;
    }
    if (current->shows_progress && !current->session->destination.terminal) {
        meter_start(&current->meter, "received", reply->content_length);
    }
    return flow_after_writing(current);
}

static hf_flow on_body(void *context, hf_span bytes) {
    transfer *const current = context;
    get_session *const session = current->session;
    if (session->destination.terminal && session->settings->output_path == NULL &&
        current->delivered == 0 && memchr(bytes.bytes, '\0', bytes.size) != NULL) {
        fail(current->failure, CLI_EXIT_TROUBLE, HF_ERROR_IO,
             "the body is binary; save it with -o FILE, or send it to the terminal with -o -");
        return HF_FLOW_CANCEL;
    }
    output_bytes(&session->destination.output, bytes.bytes, bytes.size);
    current->delivered += bytes.size;
    return flow_after_writing(current);
}

static hf_flow on_upgraded_bytes(void *context, hf_span bytes) {
    transfer *const current = context;
    on_body(current, bytes);
    output_flush(&current->session->destination.output);
    meter_update(&current->meter, current->delivered);
    return flow_after_writing(current);
}

static void on_done(void *context, const hf_reply *reply) {
    transfer *const current = context;
    current->reply = hf_reply_copy(reply);
    current->stream = reply->stream;
    current->done = true;
    if (reply->progress.head_ns != 0) {
        meter_update(&current->meter, reply->progress.body_bytes_received);
    }
}

static hf_status process(transfer *current) {
    hf_client *const client = current->session->client;
    get_upload *const upload = &current->session->upload;
    const int wait_ms = current->meter.verb != NULL ? METER_INTERVAL_MS : -1;
    if (!upload->starved) {
        return hf_client_process(client, wait_ms);
    }
    struct pollfd watched[] = {{.fd = upload->descriptor, .events = POLLIN},
                               {.fd = hf_client_descriptor(client), .events = POLLIN}};
    if (poll(watched, 2, wait_ms) > 0 && watched[0].revents != 0) {
        upload->starved = false;
        hf_resume(client, current->call);
    }
    return hf_client_process(client, 0);
}

static void run_call(transfer *current) {
    get_session *const session = current->session;
    while (!current->done && process(current) == HF_OK) {
        // Small pieces share a write, but none waits for the next to arrive.
        output_flush(&session->destination.output);
        if (flow_after_writing(current) == HF_FLOW_CANCEL) {
            hf_cancel(session->client, current->call);
        }
        hf_progress progress;
        if (current->meter.verb != NULL &&
            hf_call_progress(session->client, current->call, &progress)) {
            meter_update(&current->meter, progress.head_ns == 0 ? progress.body_bytes_sent
                                                                : progress.body_bytes_received);
        }
    }
}

static void finish_upgrade(transfer *current, hf_call_options options) {
    get_session *const session = current->session;
    if (current->reply != NULL && !session->settings->head_only) {
        options.on_body = on_upgraded_bytes;
        upgrade_receive(session->client, current->reply, &options, current->failure);
    }
    hf_stream_close(current->stream);
}

static const char *why_unfollowed(hf_unfollowed reason) {
    switch (reason) {
    case HF_UNFOLLOWED_LIMIT:
        return "there are too many redirects; --max-redirs sets the limit";
    case HF_UNFOLLOWED_DOWNGRADE:
        return "it leads from https to http; --allow-downgrade permits that";
    case HF_UNFOLLOWED_NO_LOCATION:
        return "it has no Location";
    case HF_UNFOLLOWED_CONFLICTING_LOCATIONS:
        return "its Location fields conflict";
    case HF_UNFOLLOWED_BAD_LOCATION:
        return "its Location is not a valid http or https URL";
    case HF_UNFOLLOWED_BODY_NOT_REPLAYABLE:
        return "the body is a stream, which cannot be sent again";
    case HF_UNFOLLOWED_NONE:
    case HF_UNFOLLOWED_STOPPED:
        break;
    }
    return "it was stopped";
}

static void judge(const transfer *current) {
    const get_settings *const settings = current->session->settings;
    const hf_reply *const reply = current->reply;
    get_failure *const failure = current->failure;
    if (reply == NULL) {
        fail(failure, CLI_EXIT_FAILED, HF_ERROR_RESOURCES, "out of memory");
    } else if (current->session->upload.error != 0) {
        fail_reading(failure, settings->upload_path, current->session->upload.error);
    } else if (reply->error == HF_ERROR_CANCELLED) {
        fail_interrupted(failure, hf_call_phase_name(reply->progress.phase), reply->url);
    } else if (reply->error != HF_ERROR_NONE) {
        fail(failure, CLI_EXIT_FAILED, reply->error, "%s", reply->message);
    } else if (fails_on_redirect(settings, reply)) {
        fail(failure, CLI_EXIT_FAILED, HF_ERROR_NONE, "%.200s: the %u redirect is not followed: %s",
             reply->url, reply->status, why_unfollowed(reply->unfollowed));
    } else if (fails_on_status(settings, reply)) {
        fail(failure, CLI_EXIT_FAILED, HF_ERROR_NONE, "%s: the status is %u", reply->url,
             reply->status);
    } else if (reply->ignored_bytes > 0) {
        fail(failure, CLI_EXIT_OK, HF_ERROR_NONE,
             "%.200s: the body is decoded in full; ignored %" PRIu64
             " trailing byte%s after the end of its compressed data",
             reply->url, reply->ignored_bytes, reply->ignored_bytes == 1 ? "" : "s");
    }
}

hf_reply *transfer_run(get_session *session, const hf_request *request, get_failure *failure) {
    const get_settings *const settings = session->settings;
    transfer current = {
        .session = session,
        .failure = failure,
        .shows_progress =
            !settings->silent && !settings->no_progress && session->messages_on_terminal,
    };
    hf_call_options options = settings->network.call;
    options.context = &current;
    options.on_redirect = on_redirect;
    options.on_head = on_head;
    options.on_body = on_body;
    options.on_done = on_done;
    const hf_status status = hf_submit(session->client, request, &options, &current.call);
    if (status != HF_OK) {
        fail(failure, CLI_EXIT_FAILED, HF_ERROR_RESOURCES, "%s", hf_status_message(status));
        return NULL;
    }
    if (settings->verbose) {
        trace_request(&session->messages, request);
        output_flush(&session->messages);
    }
    if (current.shows_progress) {
        meter_start(&current.meter, "sent", HF_NO_LENGTH);
    }
    run_call(&current);
    if (current.stream != NULL) {
        finish_upgrade(&current, options);
    }
    judge(&current);
    meter_stop(&current.meter,
               failure->exit == CLI_EXIT_OK && !is_standard_stream(session->destination.path));
    if (settings->verbose && current.reply != NULL) {
        trace_end(&session->messages, current.reply);
        output_flush(&session->messages);
    }
    session->destination.output.error =
        0; // It is in `failure` now, and the next URL starts afresh.
    return current.reply;
}
