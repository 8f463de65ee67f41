/*
 * hardframe's HTTP/1.1 client, for Linux.
 *
 * Conventions, stated once:
 * - A client belongs to one thread at a time. Functions marked "Any thread" are the exceptions, and
 *   may be called until hf_client_free begins.
 * - After fork, the child must neither use nor free a client or group that it inherits.
 * - Callbacks run only inside hf_client_process and the loops built on it. They may call anything
 *   but those and hf_client_free. What they are given lasts until they return.
 * - A call that hf_submit accepts completes exactly once. One that it refuses has no callback.
 * - A function that does not return HF_OK has changed nothing.
 * - Option structs start with their size. Zero selects the default, as does a NULL struct.
 */
#ifndef HARDFRAME_CLIENT_H
#define HARDFRAME_CLIENT_H

#include <hardframe.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Results ---- */

/* Why a function refused to act. */
typedef enum hf_status {
    HF_OK,
    HF_NO_RESOURCES,
    HF_MISUSE,
    HF_CLOSED,
    HF_BAD_OPTION,
    HF_BAD_METHOD,
    HF_BAD_URL,
    HF_BAD_URL_SCHEME,
    HF_BAD_URL_HOST,
    HF_BAD_URL_PORT,
    HF_URL_TOO_LONG,
    HF_BAD_FIELD_NAME,
    HF_BAD_FIELD_VALUE,
    HF_RESERVED_FIELD,
    HF_BAD_CREDENTIALS,
    HF_BAD_BODY_FILE,
    HF_BODY_USED,
    HF_BAD_ADDRESS,
    HF_BAD_DNS_SERVERS,
    HF_BAD_CA_FILE,
    HF_BAD_CERTIFICATE_FILE,
    HF_BAD_KEY_FILE,
    HF_BAD_PROXY,
} hf_status;

/* Why a call failed. */
typedef enum hf_error {
    HF_ERROR_NONE,
    HF_ERROR_INVALID_REQUEST,
    HF_ERROR_DNS,
    HF_ERROR_CONNECT,
    HF_ERROR_TLS,
    HF_ERROR_CERTIFICATE,
    HF_ERROR_PROXY,
    HF_ERROR_POLICY,
    HF_ERROR_POOL_FULL,
    HF_ERROR_TIMEOUT_ACQUIRE,
    HF_ERROR_TIMEOUT_CONNECT,
    HF_ERROR_TIMEOUT_STALL,
    HF_ERROR_TIMEOUT_TOTAL,
    HF_ERROR_PROTOCOL,
    HF_ERROR_TRUNCATED,
    HF_ERROR_TOO_LARGE,
    HF_ERROR_DECODE,
    HF_ERROR_CANCELLED,
    HF_ERROR_IO,
    HF_ERROR_RESOURCES,
} hf_error;

typedef enum hf_call_phase {
    HF_CALL_QUEUED,
    HF_CALL_ACQUIRING, /* Waiting for a slot in the pool. */
    HF_CALL_RESOLVING,
    HF_CALL_CONNECTING,
    HF_CALL_SECURING,
    HF_CALL_SENDING,
    HF_CALL_AWAITING, /* The request is sent, and no final head has come. */
    HF_CALL_RECEIVING,
    HF_CALL_DONE,
} hf_call_phase;

/* Why a redirect was returned rather than followed. */
typedef enum hf_unfollowed {
    HF_UNFOLLOWED_NONE,
    HF_UNFOLLOWED_LIMIT,
    HF_UNFOLLOWED_DOWNGRADE, /* From https to http. */
    HF_UNFOLLOWED_NO_LOCATION,
    HF_UNFOLLOWED_CONFLICTING_LOCATIONS,
    HF_UNFOLLOWED_BAD_LOCATION, /* Malformed, or neither http nor https. */
    HF_UNFOLLOWED_BODY_NOT_REPLAYABLE,
    HF_UNFOLLOWED_STOPPED, /* By on_redirect. */
} hf_unfollowed;

/* Static ASCII text. */
const char *hf_status_message(hf_status status);
const char *hf_error_name(hf_error error); /* "timeout-stall" */
const char *hf_call_phase_name(hf_call_phase phase);
const char *hf_unfollowed_name(hf_unfollowed reason); /* "downgrade" */
const char *hf_tls_library(void);                     /* The name and version of the one in use. */

static inline hf_span hf_string(const char *text) {
    const hf_span span = {text, strlen(text)};
    return span;
}

/* hf_find_field, for a C string. */
static inline const hf_field *hf_field_named(const hf_section *section, const char *name,
                                             const hf_field *after) {
    return hf_find_field(section, name, strlen(name), after);
}

/* Empty if `field` is NULL. */
static inline hf_span hf_field_value(const hf_section *section, const hf_field *field) {
    hf_span value = {"", 0};
    if (field != NULL) {
        value.bytes = section->bytes + field->value.offset;
        value.size = field->value.length;
    }
    return value;
}

/* The seconds that a head's Retry-After asks for, or 0. `now` is Unix time, for a head with no
 * Date. */
uint32_t hf_retry_after(const hf_section *head, int64_t now);

/* ---- Requests. Any thread may submit or clone one that no thread is changing. ---- */

typedef struct hf_request hf_request;

/* The URL is absolute, http or https, and at most 64 KiB. Its user and password, if any, become
 * Basic credentials. CONNECT is refused. */
HF_MUST_USE hf_status hf_request_new(hf_request **request, hf_span method, hf_span url);
HF_MUST_USE hf_status hf_request_clone(hf_request **clone, const hf_request *request);
void hf_request_free(hf_request *request); /* Accepts NULL. */

HF_MUST_USE hf_status hf_request_set_method(hf_request *request, hf_span method);
HF_MUST_USE hf_status hf_request_set_url(hf_request *request, hf_span url);

/* In ASCII, without credentials or fragment. Each lasts until the request is changed or freed. */
const char *hf_request_url(const hf_request *request);
const char *hf_request_host(const hf_request *request); /* Lower case; no brackets or port. */
/* These last as long. The fields are those added, credentials too, as "Name: value" and CRLF. */
const char *hf_request_method(const hf_request *request);
hf_span hf_request_fields(const hf_request *request);

/* Host and Authorization replace an earlier one; other names repeat. Content-Length,
 * Transfer-Encoding and Proxy-Authorization are the client's to write. */
HF_MUST_USE hf_status hf_request_add_field(hf_request *request, hf_span name, hf_span value);
/* A request with trailers is sent chunked. */
HF_MUST_USE hf_status hf_request_add_trailer(hf_request *request, hf_span name, hf_span value);
HF_MUST_USE hf_status hf_request_set_basic(hf_request *request, hf_span user, hf_span password);
HF_MUST_USE hf_status hf_request_set_bearer(hf_request *request, hf_span token);

/* Runs once, on whichever thread frees the last request or completes the last call that uses a
 * body. It may not use the client. It does not run if the body was refused. */
typedef void hf_release(void *context);

typedef enum hf_produced {
    HF_PRODUCED_DATA,  /* `*size` bytes, at least one, were written. */
    HF_PRODUCED_PAUSE, /* Nothing yet: ask again after hf_resume. */
    HF_PRODUCED_END,
    HF_PRODUCED_FAILURE,
} hf_produced;

typedef hf_produced hf_producer(void *context, void *buffer, size_t capacity, size_t *size);

/* Each replaces the body. Clones and calls share it. `release` may be NULL. */
HF_MUST_USE hf_status hf_request_copy_body(hf_request *request, hf_span bytes);
HF_MUST_USE hf_status hf_request_lend_body(hf_request *request, hf_span bytes, hf_release *release,
                                           void *context);
/* A regular file, opened and measured now and read as it is sent. On HF_BAD_BODY_FILE see errno. */
HF_MUST_USE hf_status hf_request_set_body_file(hf_request *request, const char *path);
/* Sent chunked if `length` is HF_NO_LENGTH. It can be submitted once, and is never sent again. */
HF_MUST_USE hf_status hf_request_set_producer(hf_request *request, uint64_t length,
                                              hf_producer *produce, hf_release *release,
                                              void *context);

/* ---- Calls ---- */

/* Never 0. Once its call completes, a handle is stale and using it does nothing. */
typedef uint64_t hf_call;

/* Times are nanoseconds since hf_submit, and 0 for a step that did not happen. Wire bytes span
 * every redirect and retry; the rest is about the latest request. */
typedef struct hf_progress {
    uint64_t resolved_ns;
    uint64_t connected_ns;
    uint64_t secured_ns;
    uint64_t sent_ns; /* The whole request was written. */
    uint64_t first_byte_ns;
    uint64_t head_ns;
    uint64_t done_ns;
    uint64_t wire_bytes_sent; /* HTTP bytes, before TLS. */
    uint64_t wire_bytes_received;
    uint64_t body_bytes_sent;
    uint64_t body_bytes_received;  /* Before decompression. */
    uint64_t body_bytes_delivered; /* After it. */
    hf_call_phase phase;           /* After a failure, the phase that failed. */
    bool reused;                   /* The connection came from the pool. */
    bool named_by_dns; /* It dialled a name that DNS knew: not a pin, nor the hosts file. */
    /* The host may have others: DNS gave too many to try, none for IPv4, or a blocker's 0.0.0.0. */
    bool addresses_partial;
} hf_progress;

typedef struct hf_stream hf_stream;

typedef struct hf_reply {
    hf_call call;
    const char *url;    /* The one that answered, or failed. */
    uint32_t redirects; /* Those followed. */
    uint32_t retries;
    hf_unfollowed unfollowed;

    hf_error error;
    const char *message; /* ASCII, naming the host and the cause; "" on success. */
    int system_error;    /* The errno behind the error, or 0. */
    hf_rule rule;        /* The parser's, behind a protocol error. */
    bool name_not_found; /* A dns error means that the name has no address, not that DNS failed. */
    hf_progress progress;

    /* The status is 0 until it is read, and outlives a failure. The head is empty until accepted.
     */
    unsigned status;
    unsigned minor_version;
    uint64_t content_length; /* As declared, or HF_NO_LENGTH. */
    hf_span reason;
    hf_section head;
    hf_section trailers;
    hf_span body; /* Empty if streamed, or after a failure. */
    /* After a 101 to a request with an Upgrade field: the connection, yours to close. */
    hf_stream *stream;
    /* With `decompress`: bytes that followed the whole compressed stream, and were left out. */
    uint64_t ignored_bytes;
} hf_reply;

/* A copy of a reply and all that it points to; or NULL if memory is short. */
HF_MUST_USE hf_reply *hf_reply_copy(const hf_reply *reply);
void hf_reply_free(hf_reply *reply); /* Accepts NULL. */

typedef enum hf_flow {
    HF_FLOW_CONTINUE,
    HF_FLOW_PAUSE,   /* What was given is taken; give no more until hf_resume. */
    HF_FLOW_DISCARD, /* Succeed without the rest of the body. */
    HF_FLOW_CANCEL,
} hf_flow;

/* The request that a redirect leads to, with the library's protections already applied. */
typedef struct hf_hop hf_hop;

typedef enum hf_hop_choice {
    HF_HOP_FOLLOW,
    HF_HOP_HOLD,  /* Follow after hf_resume. The total deadline runs on. */
    HF_HOP_STOP,  /* Return the redirect itself. */
    HF_HOP_PAUSE, /* Follow after hf_resume. The total deadline stands still until then. */
} hf_hop_choice;

const hf_request *hf_hop_request(const hf_hop *hop);
/* For this hop alone. */
HF_MUST_USE hf_status hf_hop_add_field(hf_hop *hop, hf_span name, hf_span value);
void hf_hop_delay(hf_hop *hop, uint32_t milliseconds);

/* Start it as {0}, and keep it until its calls complete. */
typedef struct hf_token {
    uint32_t private_state;
} hf_token;

/* For a count or a time that may be zero, or have no bound. */
#define HF_NONE (UINT32_MAX - 1)
#define HF_UNLIMITED UINT32_MAX
#define HF_UNLIMITED_BYTES UINT64_MAX

/* docs/client-reference.md gives each default. */
typedef struct hf_call_options {
    size_t size;
    void *context;
    void (*on_done)(void *context, const hf_reply *reply);
    hf_flow (*on_head)(void *context, const hf_reply *reply); /* The final head. Optional. */
    hf_flow (*on_body)(void *context, hf_span bytes);         /* If NULL, the body is buffered. */
    hf_token *token;

    uint64_t max_buffered_bytes; /* Head, body and trailers together. */
    uint64_t max_body_bytes;
    uint32_t total_timeout_ms; /* From hf_submit. Zero takes the client's. */
    uint32_t stall_timeout_ms; /* With no byte moved, once connected. Zero takes the client's. */
    uint32_t identity;         /* From hf_client_add_identity. */
    bool insecure;             /* Accept any server certificate. */

    bool allow_downgrade;         /* Follow redirects from https to http. */
    bool allow_public_to_private; /* Let a chain go on from a public address to any other. */
    bool public_only;             /* Connect to public addresses only. */
    bool decompress;              /* Ask for gzip and deflate, and decode them. */
    uint32_t max_redirects;
    /* Sees each redirect that would be followed. */
    hf_hop_choice (*on_redirect)(void *context, const hf_reply *redirect, hf_hop *hop);
    uint64_t max_decoded_bytes;
    uint32_t proxy; /* From hf_client_add_proxy; HF_NONE goes direct. Zero takes the client's. */
    uint32_t max_retries;
    uint32_t retry_delay_ms; /* The first back-off. */
    uint32_t max_retry_after_ms;
    uint32_t pool_key;  /* Calls share connections and sessions only if this is the same. */
    bool fresh_look_up; /* A dial asks DNS anew, whatever the cache holds. */
    bool look_up_only;  /* Succeed, with no status, once the host or its proxy has an address. */
} hf_call_options;

#define HF_CALL_OPTIONS(...) ((hf_call_options){.size = sizeof(hf_call_options), __VA_ARGS__})

/* ---- The client ---- */

typedef struct hf_client hf_client;

typedef struct hf_client_options {
    size_t size;
    const char *ca_file;     /* PEM. It replaces the system's store. */
    const char *dns_servers; /* "ADDRESS[:PORT],...", replacing those of resolv.conf. */
    hf_limits limits;        /* The parser's. */

    uint32_t total_timeout_ms;
    uint32_t stall_timeout_ms;
    uint32_t acquire_timeout_ms;
    uint32_t connect_timeout_ms; /* For each address. */
    uint32_t handshake_timeout_ms;
    uint32_t dial_timeout_ms; /* For the look-up, the addresses and the handshake together. */
    uint32_t idle_timeout_ms;
    uint32_t lifetime_ms;

    uint32_t max_connections;
    uint32_t max_connections_per_origin;
    uint32_t max_waiters;
    uint32_t max_waiters_per_origin;
    uint32_t max_idle;
    uint32_t max_idle_per_origin;
    uint32_t max_cached_names;
    uint32_t max_lookups; /* Unanswered, and under 50 ms old. Other names wait their turn. */

    /* "[http://][USER:PASSWORD@]HOST[:PORT]" for URLs of each scheme, or "" for none. */
    const char *http_proxy;
    const char *https_proxy;
    const char *no_proxy;
    bool proxy_from_environment; /* For those of the three that are NULL. */
} hf_client_options;

#define HF_CLIENT_OPTIONS(...) ((hf_client_options){.size = sizeof(hf_client_options), __VA_ARGS__})

HF_MUST_USE hf_status hf_client_new(hf_client **client, const hf_client_options *options);
/* Aborts, and runs the callbacks of the calls that this cancels. Accepts NULL. */
void hf_client_free(hf_client *client);

/* Loads a client certificate chain and its key, both PEM, for hf_call_options.identity. */
HF_MUST_USE hf_status hf_client_add_identity(hf_client *client, const char *certificate_file,
                                             const char *key_file, uint32_t *identity);

/* Makes a proxy known, for hf_call_options.proxy. */
HF_MUST_USE hf_status hf_client_add_proxy(hf_client *client, const char *url, uint32_t *proxy);

/* Dials `addresses` ("ADDRESS,...") for this host and port, instead of asking DNS. */
HF_MUST_USE hf_status hf_client_pin(hf_client *client, const char *host, uint16_t port,
                                    const char *addresses);

/* Opens `count` connections to the request's origin, and keeps that many open; 0 stops. Of the
 * options, only those of TLS, the proxy, `pool_key` and `public_only` matter. */
HF_MUST_USE hf_status hf_client_keep_open(hf_client *client, const hf_request *request,
                                          const hf_call_options *options, uint32_t count);

/* Takes a snapshot of the request and the options. `on_done` is required; `call` may be NULL. */
HF_MUST_USE hf_status hf_submit(hf_client *client, const hf_request *request,
                                const hf_call_options *options, hf_call *call);

/* Does a bounded amount of work, after waiting up to `wait_ms` (-1: no limit) for some. */
HF_MUST_USE hf_status hf_client_process(hf_client *client, int wait_ms);
/* Readable whenever hf_client_process has work, timers included. Poll it level-triggered. */
int hf_client_descriptor(hf_client *client);
/* Processes until no call is left. */
HF_MUST_USE hf_status hf_client_run(hf_client *client);
/* Submits, and processes until that call completes. HF_OK means that there is a reply to free: look
 * at its `error`. `on_done` must be NULL. */
HF_MUST_USE hf_status hf_fetch(hf_client *client, const hf_request *request,
                               const hf_call_options *options, hf_reply **reply);

/* Any thread, or a signal handler. A cancelled token also cancels calls submitted with it later. */
void hf_cancel(hf_client *client, hf_call call);
void hf_cancel_token(hf_client *client, hf_token *token);
void hf_resume(hf_client *client, hf_call call);

/* Any thread. Returns false if the handle is stale. */
HF_MUST_USE bool hf_call_progress(const hf_client *client, hf_call call, hf_progress *progress);

void hf_client_close_idle(hf_client *client);
/* Refuses new calls for good, lets the others finish, and closes connections as they fall idle. */
void hf_client_drain(hf_client *client);
/* Any thread, or a signal handler. Drains, and cancels every call. */
void hf_client_abort(hf_client *client);

typedef struct hf_statistics {
    /* Now. */
    uint64_t calls_active;
    uint64_t calls_waiting;
    uint64_t origins;
    uint64_t connections_open; /* Those still dialling too. */
    uint64_t connections_idle;
    /* So far. */
    uint64_t calls_succeeded;
    uint64_t calls_failed;
    uint64_t connections_made;
    uint64_t connections_reused;
    uint64_t dials_failed;
    uint64_t stale_retries;
    uint64_t lookups; /* Those that the cache did not answer. */
    uint64_t sessions_resumed;
    uint64_t wire_bytes_sent;
    uint64_t wire_bytes_received;
} hf_statistics;

/* Any thread. Fills the first `size` bytes: pass sizeof *statistics. */
void hf_client_statistics(const hf_client *client, hf_statistics *statistics, size_t size);

/* ---- Upgraded connections. They belong to their client's thread; hf_client_free closes any left.
 * ---- */

typedef enum hf_io {
    HF_IO_DONE,  /* `*size` bytes were moved. */
    HF_IO_AGAIN, /* Nothing can be moved yet. */
    HF_IO_END,   /* Only from a read, and only for a clean end. */
    HF_IO_FAILED,
} hf_io;

/* `on_ready` runs once soon, and again whenever a read or write that said AGAIN is worth repeating.
 */
void hf_stream_watch(hf_stream *stream, void (*on_ready)(void *context, hf_stream *stream),
                     void *context);
/* Bytes that came with the 101 are read first. */
HF_MUST_USE hf_io hf_stream_read(hf_stream *stream, void *bytes, size_t capacity, size_t *size);
/* The next write must start with the bytes that this one did not move. */
HF_MUST_USE hf_io hf_stream_write(hf_stream *stream, hf_span bytes, size_t *size);
const char *hf_stream_failure(const hf_stream *stream); /* After HF_IO_FAILED. */
void hf_stream_close(hf_stream *stream);

/* ---- Groups: many clients, each on its own thread. Any thread may use one. ---- */

enum {
    HF_MAX_THREADS = 32,
};

typedef struct hf_group hf_group;

/* Gives each client, in turn and before its thread starts, the same identities, proxies and pins.
 */
typedef hf_status hf_group_setup(void *context, hf_client *client);

/* `max_connections` and `max_lookups` are for the whole group; other options are for each client.
 * `setup` may be NULL. */
HF_MUST_USE hf_status hf_group_new(hf_group **group, unsigned threads,
                                   const hf_client_options *options, hf_group_setup *setup,
                                   void *context);
/* Aborts, and waits for the threads. Not from a callback. Accepts NULL. */
void hf_group_free(hf_group *group);

/* The call's callbacks run on the thread that its host belongs to, perhaps before this returns. Its
 * total deadline starts when that thread takes it. Its handle is for the functions below only. */
HF_MUST_USE hf_status hf_group_submit(hf_group *group, const hf_request *request,
                                      const hf_call_options *options, hf_call *call);
void hf_group_cancel(hf_group *group, hf_call call);
void hf_group_cancel_token(hf_group *group, hf_token *token);
void hf_group_resume(hf_group *group, hf_call call);
HF_MUST_USE bool hf_group_progress(hf_group *group, hf_call call, hf_progress *progress);
/* Waits until no call is left. Not from a callback. */
HF_MUST_USE hf_status hf_group_wait(hf_group *group);
/* Refuses new calls for good, and cancels the rest. */
void hf_group_abort(hf_group *group);
/* The sums over its clients. */
void hf_group_statistics(const hf_group *group, hf_statistics *statistics, size_t size);

#ifdef __cplusplus
}
#endif

#endif
