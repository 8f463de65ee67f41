/* One call, made while the caller waits. */
#include "client/engine/private.h"

#include <stdio.h>

typedef struct fetch {
    bool done;
    hf_reply *reply;
} fetch;

static void keep_reply(void *context, const hf_reply *reply) {
    fetch *const fetched = context;
    fetched->done = true;
    hf_reply *const copy =
        hf_take_reply(reply, &HF_OWNER(reply, hf_call_state, reply)->storage.body);
    if (copy != NULL) {
        hf_reply_free(fetched->reply);
        fetched->reply = copy;
        return;
    }
    fetched->reply->call = reply->call;
    fetched->reply->status = reply->status;
    fetched->reply->progress = reply->progress;
    fetched->reply->stream = reply->stream;
    if (reply->error == HF_ERROR_NONE) {
        fetched->reply->progress.phase = HF_CALL_RECEIVING;
    }
}

/* Made beforehand, as a refusal after the request was sent would invite sending it again. */
static hf_reply *reply_for_short_memory(const hf_url *url) {
    char message[HF_MESSAGE_SIZE];
    snprintf(message, sizeof message, "%.*s: out of memory", (int)url->authority.size,
             url->authority.bytes);
    return hf_reply_copy(&(hf_reply){.url = url->text,
                                     .error = HF_ERROR_RESOURCES,
                                     .message = message,
                                     .system_error = ENOMEM,
                                     .content_length = HF_NO_LENGTH});
}

hf_status hf_fetch(hf_client *client, const hf_request *request, const hf_call_options *options,
                   hf_reply **reply) {
    hf_call_options own;
    hf_status status =
        client->loop.processing ? HF_MISUSE : hf_read_call_options(client, options, &own);
    if (status != HF_OK || own.on_done != NULL) {
        return status != HF_OK ? status : HF_BAD_OPTION;
    }
    fetch fetched = {.reply = reply_for_short_memory(request->message->url)};
    if (fetched.reply == NULL) {
        return HF_NO_RESOURCES;
    }
    status = hf_start_call(client, request, &own, (hf_completion){keep_reply, &fetched, 0}, NULL);
    while (status == HF_OK && !fetched.done) {
        status = hf_client_process(client, -1);
    }
    if (status != HF_OK) {
        hf_reply_free(fetched.reply);
        return status;
    }
    *reply = fetched.reply;
    return HF_OK;
}
