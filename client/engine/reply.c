/* Replies that outlive their callback. */
#include "client/engine/private.h"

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

hf_reply *hf_take_reply(const hf_reply *reply, hf_buffer *body) {
    enum {
        LONGEST_COPIED = 16 * 1024,
    };
    if (reply->body.size <= LONGEST_COPIED) {
        return hf_reply_copy(reply);
    }
    hf_reply bodiless = *reply;
    bodiless.body.size = 0;
    hf_reply *const copy = hf_reply_copy(&bodiless);
    if (copy != NULL) {
        copy->body = reply->body;
        ((kept_reply *)copy)->own_body = body->bytes;
        *body = (hf_buffer){0};
    }
    return copy;
}
