/* A client's connection, with one of its own to the back end. They carry one exchange at a time. */
#ifndef SESSION_H
#define SESSION_H

#include "peer.h"

#include <hardframe.h>

typedef struct proxy {
    struct sockaddr_in back_end;
    const char *default_host; /* For an HTTP/1.0 request that names none. */
    uint64_t patience_ms;
    uint64_t now_ms;
    int epoll;
    struct session *sessions;
} proxy;

typedef enum stage {
    STAGE_WAITING, /* No response is due. */
    STAGE_HEAD,
    STAGE_BODY,
    STAGE_DONE,
    STAGE_TUNNEL,
    STAGE_OVER, /* The session only waits for the client to close. */
} stage;

/* One direction: what is parsed from one peer is written afresh for the other. */
typedef struct flow {
    peer *from;
    peer *to;
    hf_parser parser;
    hf_writer writer;
    buffer connection;  /* In a chunked message, the Connection field: it applies to trailers. */
    hf_framing framing; /* As written. */
    stage stage;
} flow;

typedef struct session {
    struct session *next;
    const proxy *proxy;
    peer client; /* Once this is closed, the session can be freed. */
    peer back_end;
    flow request;
    flow response;
    uint64_t deadline_ms;
    bool old_client; /* It speaks HTTP/1.0. */
    bool keeps_client;
    bool awaits_continue;
    bool reused_back_end;
} session;

/* forward.c: rewrites a message. False means that the flow's writer has refused it. */
void forward_start(flow *self);
bool forward_request(session *self, const hf_request_head *request, const hf_section *section);
bool forward_response(session *self, const hf_section *section);
bool forward_body(flow *self, hf_span body);
bool forward_end(flow *self, const hf_section *trailers);

/* session.c: decides what happens next. */
void session_start(session *self, const proxy *owner, int client);
void session_advance(session *self); /* After either peer has received, or has room to send. */
void session_expire(session *self);  /* At its deadline. */

#endif
