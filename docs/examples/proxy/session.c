#include "session.h"

#include <stdio.h>

/* What became of an event. All is well if `why` is NULL. */
typedef struct failure {
    const char *why;
    unsigned status; /* To answer with, or 0 to close with no answer. */
} failure;

/* Part of a head never comes here, so a head has one deadline however slowly it is sent. */
static void note_progress(session *self) {
    self->deadline_ms = self->proxy->now_ms + self->proxy->patience_ms;
}

static void start_exchange(session *self) {
    forward_start(&self->request);
    forward_start(&self->response);
    self->request.stage = STAGE_HEAD;
    self->response.stage = STAGE_WAITING;
}

/* ---- Ending ---- */

/* Closing a socket with unread input resets it, which could destroy our last answer. So the end of
 * the stream is sent, and input is discarded until the client closes: RFC 9112 section 9.6. */
static void wind_down(session *self) {
    peer_close(&self->back_end);
    buffer_drop(&self->request.connection, SIZE_MAX);
    buffer_drop(&self->response.connection, SIZE_MAX);
    self->request.stage = self->response.stage = STAGE_OVER;
    self->client.closing = true;
    note_progress(self);
}

static void fail(session *self, failure cause) {
    const flow *const response = &self->response;
    fprintf(stderr, "%s\n", cause.why);
    if (response->stage <= STAGE_HEAD && cause.status != 0) {
        char answer[80];
        const int size = snprintf(answer, sizeof answer,
                                  "HTTP/1.1 %u \r\nConnection: close\r\nContent-Length: 0\r\n\r\n",
                                  cause.status);
        buffer_append(&self->client.unsent, answer, (size_t)size);
    } else if (response->stage == STAGE_TUNNEL ||
               (response->stage == STAGE_BODY && response->framing == HF_FRAMING_CLOSE)) {
        /* Only a reset can tell these apart from a whole stream. */
        self->client.broken = self->back_end.broken = true;
    }
    wind_down(self);
}

/* ---- Messages ---- */

static failure refused(const session *self, const flow *in, const hf_parser *parser) {
    return (failure){hf_refusal_message(&parser->refusal),
                     in == &self->request ? hf_rule_answer(parser->refusal.rule) : 502};
}

static failure unless_written(const session *self, const flow *in, bool written) {
    return written ? (failure){0} : refused(self, in, &in->writer.checker);
}

static failure take_request(session *self, const hf_request_head *request, const hf_section *head) {
    if (request->asked & HF_REQUEST_CONNECT) {
        return (failure){"CONNECT is not forwarded", 501};
    }
    self->old_client = request->minor_version == 0;
    self->keeps_client = request->keep_alive;
    self->awaits_continue = request->expects_continue;
    self->reused_back_end = self->back_end.socket >= 0;
    if (!self->reused_back_end && !peer_connect(&self->back_end, &self->proxy->back_end)) {
        return (failure){"cannot connect to the back end", 502};
    }
    self->response.stage = STAGE_HEAD;
    hf_expect(&self->response.parser, request->asked);
    hf_expect(&self->response.writer.checker, request->asked);
    return unless_written(self, &self->request, forward_request(self, request, head));
}

static failure take_event(session *self, flow *in, hf_event event, const hf_section *section,
                          hf_span body) {
    self->awaits_continue = false;
    switch (event) {
    case HF_EVENT_INTERIM:
    case HF_EVENT_HEAD:
        return unless_written(self, in, forward_response(self, section));
    case HF_EVENT_BODY:
        return unless_written(self, in, forward_body(in, body));
    case HF_EVENT_END:
        return unless_written(self, in, forward_end(in, section));
    case HF_EVENT_SWITCHED:
        in->stage = STAGE_TUNNEL;
        return (failure){0};
    case HF_EVENT_REFUSED:
        return refused(self, in, &in->parser);
    case HF_EVENT_NO_RESPONSE:
        /* A reused connection may have been closed as our request set out. Only the client knows if
         * that is safe to send again. Its connection is reused too, so it sees the same. */
        return (failure){"the back end sent no response", self->reused_back_end ? 0 : 502};
    default:
        return in == &self->request ? (failure){"the request is cut short", 400}
                                    : (failure){"the response is cut short", 502};
    }
}

/* Returns false if it needs more input. */
static bool read_event(session *self, flow *in) {
    buffer *const input = &in->from->unread;
    const bool wants_request = in == &self->request && in->stage == STAGE_HEAD;
    hf_request_head request;
    hf_span body = {0};
    hf_result result;
    hf_event event =
        wants_request
            ? hf_parse_request_head(&in->parser, input->bytes, input->size, &request, &result)
            : hf_parse_in_place(&in->parser, input->bytes, input->size, &body, &result);
    if (event == HF_EVENT_NEED_MORE) {
        buffer_drop(input, result.consumed);
        if (!in->from->ended) {
            return false;
        }
        event = hf_finish(&in->parser, &result);
        event = event == HF_EVENT_END && in->from->broken ? HF_EVENT_TRUNCATED : event;
    }
    if (wants_request && event == HF_EVENT_NO_REQUEST) {
        wind_down(self);
        return true;
    }
    const failure cause = wants_request && event == HF_EVENT_HEAD
                              ? take_request(self, &request, &result.section)
                              : take_event(self, in, event, &result.section, body);
    buffer_drop(input, result.consumed);
    note_progress(self);
    if (cause.why != NULL) {
        fail(self, cause);
    }
    return true;
}

static bool is_parsing(const flow *in) {
    return in->stage == STAGE_HEAD || in->stage == STAGE_BODY;
}

static void pump(session *self, flow *in) {
    while (is_parsing(in) && read_event(self, in)) {
    }
    peer *const from = in->from;
    if (in->stage == STAGE_TUNNEL && from->ended && from->broken) {
        fail(self, (failure){"the tunnel is broken", 0});
    } else if (in->stage == STAGE_TUNNEL) {
        buffer_append(&in->to->unsent, from->unread.bytes, from->unread.size);
        buffer_drop(&from->unread, SIZE_MAX);
        in->to->closing = from->ended;
    }
}

/* ---- The session ---- */

/* Returns whether anything has changed. */
static bool finish_exchange(session *self) {
    const peer *const back_end = &self->back_end;
    if (self->response.stage == STAGE_TUNNEL && self->request.stage == STAGE_DONE) {
        self->request.stage = STAGE_TUNNEL;
        return true;
    }
    if (self->response.stage != STAGE_DONE) {
        return false;
    }
    /* A back end that has answered early may still want the rest of the request. */
    if (!back_end->broken && (self->request.stage != STAGE_DONE || back_end->unsent.size > 0)) {
        self->client.closing = !self->keeps_client;
        peer_send(&self->client);
        return false;
    }
    if (!self->keeps_client) {
        wind_down(self);
        return true;
    }
    if (back_end->broken || !self->response.parser.response.keep_alive) {
        peer_close(&self->back_end);
    }
    start_exchange(self);
    return true;
}

/* Back-pressure: nothing is read while the other peer has not taken what was read before. */
static bool watch(const session *self, const flow *in) {
    const bool has_room = is_parsing(in) || in->from->unread.size == 0;
    buffer_keep(&in->from->unread);
    return peer_watch(in->from, self->proxy->epoll,
                      !in->from->ended && in->to->unsent.size == 0 && has_room);
}

static bool is_finished(const session *self) {
    const bool tunnel_ended = self->request.stage == STAGE_TUNNEL && self->back_end.ended &&
                              self->back_end.unsent.size == 0;
    return self->client.broken || (self->client.ended && self->client.unsent.size == 0 &&
                                   (self->request.stage == STAGE_OVER || tunnel_ended));
}

static void close_session(session *self) {
    self->back_end.broken |= self->client.broken;
    self->client.broken |= self->client.unsent.size > 0;
    wind_down(self);
    peer_close(&self->client);
}

void session_advance(session *self) {
    do {
        /* Bytes that no request has asked for must never become the next one's response. */
        if (self->response.stage == STAGE_WAITING &&
            (self->back_end.ended || self->back_end.unread.size > 0)) {
            peer_close(&self->back_end);
        }
        pump(self, &self->request);
        pump(self, &self->response);
        const bool back_end_took = peer_send(&self->back_end);
        if (peer_send(&self->client) || back_end_took) {
            note_progress(self);
        }
    } while (!self->client.broken && finish_exchange(self));

    if (self->request.stage == STAGE_OVER) {
        buffer_drop(&self->client.unread, SIZE_MAX);
    }
    if (is_finished(self) || !watch(self, &self->request) || !watch(self, &self->response)) {
        close_session(self);
    }
}

void session_expire(session *self) {
    const stage request = self->request.stage;
    if (request == STAGE_OVER) {
        close_session(self);
        return;
    }
    const bool client_owes =
        is_parsing(&self->request) && self->back_end.unsent.size == 0 && !self->awaits_continue;
    if (request == STAGE_HEAD && self->client.unread.size == 0) {
        wind_down(self);
    } else {
        fail(self, (failure){"timed out", client_owes ? 408 : 504});
    }
    session_advance(self);
}

void session_start(session *self, const proxy *owner, int client) {
    *self = (session){
        .next = owner->sessions,
        .proxy = owner,
        .client = {.session = self, .socket = client},
        .back_end = {.session = self, .socket = -1},
        .request = {.from = &self->client, .to = &self->back_end},
        .response = {.from = &self->back_end, .to = &self->client},
    };
    start_exchange(self);
    note_progress(self);
    session_advance(self);
}
