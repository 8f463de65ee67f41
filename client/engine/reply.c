/* Replies that outlive their callback, and the blocking fetch that gives one. */
#include "client/engine/engine.h"

#include <errno.h>
#include <stdio.h>

hf_reply hf_empty_reply(hf_call call, const char *url) {
    return (hf_reply){
        .call = call,
        .url = url,
        .message = "",
        .content_length = HF_NO_LENGTH,
        .reason = {"", 0},
        .head = {.bytes = ""},
        .trailers = {.bytes = ""},
        .body = {"", 0},
    };
}

static hf_span fields_of(const hf_section *section) {
    return (hf_span){(const char *)section->fields, section->field_count * sizeof(hf_field)};
}

/* `storage` has room, so what is appended does not move. */
static const void *append(hf_buffer *storage, hf_span bytes) {
    hf_buffer_append(storage, bytes);
    return storage->bytes + storage->size - bytes.size;
}

bool hf_keep_section(hf_buffer *storage, const hf_section *section, hf_section *kept) {
    storage->size = 0;
    if (hf_buffer_reserve(storage, fields_of(section).size + section->size) == NULL) {
        return false;
    }
    *kept = *section;
    kept->fields = append(storage, fields_of(section));
    kept->bytes = append(storage, (hf_span){section->bytes, section->size});
    return true;
}

/* A copy starts with this. */
typedef struct kept_reply {
    hf_reply reply;
    char *own_body; /* If the body is in a block of its own. */
} kept_reply;

hf_reply *hf_reply_copy(const hf_reply *reply) {
    const hf_span url = {reply->url, strlen(reply->url) + 1};
    const hf_span message = {reply->message, strlen(reply->message) + 1};
    hf_buffer storage = {0};
    if (hf_buffer_reserve(&storage, sizeof(kept_reply) + fields_of(&reply->head).size +
                                        fields_of(&reply->trailers).size + reply->head.size +
                                        reply->trailers.size + reply->reason.size + url.size +
                                        message.size + reply->body.size) == NULL) {
        return NULL;
    }
    hf_reply *const copy = (hf_reply *)storage.bytes;
    append(&storage, (hf_span){(const char *)&(kept_reply){.reply = *reply}, sizeof(kept_reply)});
    /* The fields come first, for their alignment. */
    copy->head.fields = append(&storage, fields_of(&reply->head));
    copy->trailers.fields = append(&storage, fields_of(&reply->trailers));
    copy->head.bytes = append(&storage, (hf_span){reply->head.bytes, reply->head.size});
    copy->trailers.bytes = append(&storage, (hf_span){reply->trailers.bytes, reply->trailers.size});
    copy->reason.bytes = append(&storage, reply->reason);
    copy->url = append(&storage, url);
    copy->message = append(&storage, message);
    copy->body.bytes = append(&storage, reply->body);
    return copy;
}

void hf_reply_free(hf_reply *reply) {
    if (reply != NULL) {
        hf_deallocate(((kept_reply *)reply)->own_body);
    }
    hf_deallocate(reply);
}

/* As hf_reply_copy, for a call that is completing. A long body changes hands instead. */
static hf_reply *take_reply(hf_call_state *call) {
    enum {
        LONGEST_COPIED = 16 * 1024,
    };
    if (call->reply.body.size <= LONGEST_COPIED) {
        return hf_reply_copy(&call->reply);
    }
    hf_reply bodiless = call->reply;
    bodiless.body.size = 0;
    hf_reply *const copy = hf_reply_copy(&bodiless);
    if (copy != NULL) {
        copy->body = call->reply.body;
        ((kept_reply *)copy)->own_body = call->storage.body.bytes;
        call->storage.body = (hf_buffer){0};
    }
    return copy;
}

typedef struct fetch {
    bool done;
    hf_reply *reply;
} fetch;

static void keep_reply(void *context, const hf_reply *reply) {
    fetch *const fetched = context;
    fetched->done = true;
    hf_reply *const copy = take_reply(HF_OWNER(reply, hf_call_state, reply));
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
    hf_status status = client->processing ? HF_MISUSE : hf_read_call_options(client, options, &own);
    if (status != HF_OK || own.on_done != NULL) {
        return status != HF_OK ? status : HF_BAD_OPTION;
    }
    fetch fetched = {.reply = reply_for_short_memory(request->message->url)};
    if (fetched.reply == NULL) {
        return HF_NO_RESOURCES;
    }
    status =
        hf_submit_settled(client, request, &own, (hf_completion){keep_reply, &fetched, 0}, NULL);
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
