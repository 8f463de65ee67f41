/* What a request holds. Requests and calls share a message until one of them changes it, which is
 * what makes a clone or a snapshot free. */
#ifndef CLIENT_REQUEST_MESSAGE_H
#define CLIENT_REQUEST_MESSAGE_H

#include "client/base/buffer.h"
#include "client/request/url.h"

#include <stdatomic.h>

typedef enum hf_body_kind {
    HF_BODY_MEMORY,
    HF_BODY_FILE,
    HF_BODY_PRODUCER,
} hf_body_kind;

typedef struct hf_body {
    atomic_size_t references;
    hf_body_kind kind;
    uint64_t length; /* Or HF_NO_LENGTH. */
    const char *bytes;
    int file;
    hf_producer *produce;
    atomic_bool submitted;
    hf_release *release;
    void *context;
} hf_body;

enum {
    HF_METHOD_SIZE = 32,
};

typedef struct hf_message {
    atomic_size_t references;
    char method[HF_METHOD_SIZE];
    hf_url *url;
    hf_buffer fields; /* Checked lines, each "Name: value" and CRLF. */
    hf_buffer trailers;
    hf_body *body; /* Or NULL. */
} hf_message;

struct hf_request {
    hf_message *message;
};

hf_message *hf_message_share(hf_message *message);
void hf_message_release(hf_message *message);
void hf_body_release(hf_body *body);

/* The request's message, copied first if it is shared; or NULL if memory is short. */
hf_message *hf_request_edit(hf_request *request);

bool hf_message_is_idempotent(const hf_message *message);
bool hf_message_is_replayable(const hf_message *message);
bool hf_message_is_chunked(const hf_message *message);

/* fields.c */

/* Takes the first line off a message's fields. Returns false if there is none. */
bool hf_take_field(hf_span *lines, hf_span *name, hf_span *value);

/* Removes the fields whose being among `names`, which ends with NULL, equals `among`. */
void hf_remove_fields(hf_buffer *lines, const char *const *names, bool among);

/* Appends "Basic " and the Base64 of `credentials`. */
void hf_append_basic(hf_buffer *out, hf_span credentials);

/* head.c */

/* What a head asks of the server, beyond its method. */
typedef struct hf_asked {
    bool close;
    bool upgrade;
} hf_asked;

/* `proxy` is the one that will read the head, or NULL. */
hf_asked hf_write_request_head(const hf_message *message, const hf_url *proxy, bool compressed,
                               hf_buffer *out);
void hf_write_connect(const hf_endpoint *target, const hf_url *proxy, hf_buffer *out);

/* Whether a 101's head names a protocol, and only ones that the request's Upgrade lists. */
bool hf_upgrade_was_offered(const hf_message *message, const hf_section *head);

/* An Authorization line for the URL's credentials, if it has any and no field overrides them. */
void hf_append_url_credentials(hf_buffer *out, const hf_message *message);

#endif
