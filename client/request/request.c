/* A request's life, method and URL. */
#include "client/base/memory.h"
#include "client/base/text.h"
#include "client/request/message.h"

#include <unistd.h>

void hf_body_release(hf_body *body) {
    if (body == NULL || atomic_fetch_sub(&body->references, 1) != 1) {
        return;
    }
    if (body->kind == HF_BODY_FILE) {
        close(body->file);
    }
    if (body->release != NULL) {
        body->release(body->context);
    }
    hf_deallocate(body);
}

hf_message *hf_message_share(hf_message *message) {
    atomic_fetch_add_explicit(&message->references, 1, memory_order_relaxed);
    return message;
}

void hf_message_release(hf_message *message) {
    if (message == NULL || atomic_fetch_sub(&message->references, 1) != 1) {
        return;
    }
    hf_deallocate(message->url);
    hf_buffer_free(&message->fields);
    hf_buffer_free(&message->trailers);
    hf_body_release(message->body);
    hf_deallocate(message);
}

static hf_message *new_message(void) {
    hf_message *const message = hf_reallocate(NULL, sizeof *message);
    if (message != NULL) {
        *message = (hf_message){.references = 1};
    }
    return message;
}

hf_message *hf_request_edit(hf_request *request) {
    hf_message *const shared = request->message;
    if (atomic_load(&shared->references) == 1) {
        return shared;
    }
    hf_message *const copy = new_message();
    if (copy == NULL) {
        return NULL;
    }
    memcpy(copy->method, shared->method, sizeof copy->method);
    copy->url = hf_url_copy(shared->url);
    copy->body = shared->body;
    if (copy->body != NULL) {
        atomic_fetch_add(&copy->body->references, 1);
    }
    if (copy->url == NULL || !hf_buffer_append(&copy->fields, hf_buffer_span(&shared->fields)) ||
        !hf_buffer_append(&copy->trailers, hf_buffer_span(&shared->trailers))) {
        hf_message_release(copy);
        return NULL;
    }
    hf_message_release(shared);
    request->message = copy;
    return copy;
}

hf_status hf_request_new(hf_request **request, hf_span method, hf_span url) {
    hf_request *const made = hf_reallocate(NULL, sizeof *made);
    if (made == NULL) {
        return HF_NO_RESOURCES;
    }
    made->message = new_message();
    hf_status status =
        made->message != NULL ? hf_request_set_method(made, method) : HF_NO_RESOURCES;
    if (status == HF_OK) {
        status = hf_request_set_url(made, url);
    }
    if (status != HF_OK) {
        hf_request_free(made);
        return status;
    }
    *request = made;
    return HF_OK;
}

hf_status hf_request_clone(hf_request **clone, const hf_request *request) {
    hf_request *const made = hf_reallocate(NULL, sizeof *made);
    if (made == NULL) {
        return HF_NO_RESOURCES;
    }
    made->message = hf_message_share(request->message);
    *clone = made;
    return HF_OK;
}

void hf_request_free(hf_request *request) {
    if (request != NULL) {
        hf_message_release(request->message);
        hf_deallocate(request);
    }
}

hf_status hf_request_set_method(hf_request *request, hf_span method) {
    /* A server that ignores case would answer "head" with no body, while we waited for one. */
    const bool miscased_head = hf_is_named(method, "HEAD") && memcmp(method.bytes, "HEAD", 4) != 0;
    if (method.size >= HF_METHOD_SIZE || !hf_is_token(method) || hf_is_named(method, "CONNECT") ||
        miscased_head) {
        return HF_BAD_METHOD;
    }
    hf_message *const message = hf_request_edit(request);
    if (message == NULL) {
        return HF_NO_RESOURCES;
    }
    memcpy(message->method, method.bytes, method.size);
    message->method[method.size] = '\0';
    return HF_OK;
}

hf_status hf_request_set_url(hf_request *request, hf_span url) {
    hf_url *parsed = NULL;
    const hf_status status = hf_url_parse(url, NULL, &parsed);
    if (status != HF_OK) {
        return status;
    }
    hf_message *const message = hf_request_edit(request);
    if (message == NULL) {
        hf_deallocate(parsed);
        return HF_NO_RESOURCES;
    }
    hf_deallocate(message->url);
    message->url = parsed;
    return HF_OK;
}

const char *hf_request_url(const hf_request *request) {
    return request->message->url->text;
}

const char *hf_request_host(const hf_request *request) {
    return request->message->url->endpoint.host;
}

const char *hf_request_method(const hf_request *request) {
    return request->message->method;
}

hf_span hf_request_fields(const hf_request *request) {
    return hf_buffer_span(&request->message->fields);
}

/* RFC 9110 section 9.2.2. Methods are case-sensitive. */
bool hf_message_is_idempotent(const hf_message *message) {
    static const char *const methods[] = {"GET", "HEAD", "PUT", "DELETE", "OPTIONS", "TRACE"};
    for (size_t index = 0; index < sizeof methods / sizeof methods[0]; index++) {
        if (strcmp(message->method, methods[index]) == 0) {
            return true;
        }
    }
    return false;
}
