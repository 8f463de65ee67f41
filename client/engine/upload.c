/* Sending a request: its head, then its body a piece at a time. */
#include "client/engine/exchange.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum {
    PIECE = 64 * 1024,
    LARGEST_CHUNK = 0xFFFF,
    SIZE_LINE = sizeof "ffff\r\n" - 1,
    LARGEST_WRITE = 1 << 20,
};

static void fail_body(hf_call_state *call, hf_error kind, int error, const char *text) {
    const hf_failure failure = {.kind = kind, .system_error = error, .text = text};
    call->chain.no_more_tries = true;
    call->answered = false; /* No answer makes up for a body that we could not supply. */
    hf_call_fail(call, failure, "cannot read the request's body: %s", hf_failure_text(&failure));
}

static size_t read_file(hf_call_state *call, char *room, size_t capacity) {
    const ssize_t size = pread(call->request.message->body->file, room, capacity,
                               (off_t)call->exchange->upload.body_read);
    if (size <= 0) {
        fail_body(call, HF_ERROR_IO, size < 0 ? errno : 0, size < 0 ? NULL : "the file has shrunk");
        return 0;
    }
    return (size_t)size;
}

static size_t ask_producer(hf_call_state *call, char *room, size_t capacity) {
    const hf_body *const body = call->request.message->body;
    size_t size = 0;
    const hf_produced produced = body->produce(body->context, room, capacity, &size);
    call->stage_since = hf_read_clock(call->client);
    if (hf_call_is_cancelled(call)) {
        hf_call_cancel(call);
    } else if (produced == HF_PRODUCED_DATA && size > 0 && size <= capacity) {
        return size;
    } else if (produced == HF_PRODUCED_PAUSE) {
        call->producer_paused = true;
    } else if (produced == HF_PRODUCED_END && body->length == HF_NO_LENGTH) {
        call->exchange->upload.last = true;
    } else if (produced == HF_PRODUCED_FAILURE) {
        fail_body(call, HF_ERROR_IO, 0, "the producer failed");
    } else {
        fail_body(call, HF_ERROR_INVALID_REQUEST, 0, "the producer gave a wrong number of bytes");
    }
    return 0;
}

static size_t read_body(hf_call_state *call, char *room, size_t capacity) {
    const hf_body *const body = call->request.message->body;
    if (body->kind == HF_BODY_MEMORY) {
        memcpy(room, body->bytes + call->exchange->upload.body_read, capacity);
        return capacity;
    }
    return body->kind == HF_BODY_FILE ? read_file(call, room, capacity)
                                      : ask_producer(call, room, capacity);
}

/* The data lies SIZE_LINE bytes past the end of `output`. */
static void append_chunk(hf_buffer *output, size_t size) {
    char line[SIZE_LINE + 1];
    const size_t line_size = (size_t)snprintf(line, sizeof line, "%x\r\n", (uint16_t)size);
    char *const start = output->bytes + output->size;
    if (line_size < SIZE_LINE) {
        memmove(start + line_size, start + SIZE_LINE, size);
    }
    memcpy(start, line, line_size);
    output->size += line_size + size;
    hf_buffer_append_text(output, "\r\n");
}

void hf_upload_add_piece(hf_call_state *call) {
    const hf_message *const message = call->request.message;
    hf_upload *const upload = &call->exchange->upload;
    hf_buffer *const output = &call->exchange->output;
    const bool chunked = hf_message_is_chunked(message);
    const uint64_t length = message->body != NULL ? message->body->length : 0;
    const size_t most = chunked ? LARGEST_CHUNK : PIECE;
    const size_t capacity = length > 0 ? (size_t)hf_least(length - upload->body_read, most) : 0;

    char *const room = capacity > 0 ? hf_buffer_reserve(output, SIZE_LINE + capacity + 2) : NULL;
    const size_t size =
        room != NULL ? read_body(call, room + (chunked ? SIZE_LINE : 0), capacity) : 0;
    if (call->stage != HF_STAGE_EXCHANGING) {
        return;
    }
    upload->body_read += size;
    upload->last |= upload->body_read == length;
    if (chunked && size > 0) {
        append_chunk(output, size);
    } else {
        output->size += size;
    }
    if (chunked && upload->last) {
        hf_buffer_append_text(output, "0\r\n");
        hf_buffer_append(output, hf_buffer_span(&message->trailers));
        hf_buffer_append_text(output, "\r\n");
    }
    upload->unsent = hf_buffer_span(output);
    if (output->failed) {
        call->answered = false;
        hf_call_out_of_memory(call);
    }
}

static void next_piece(hf_call_state *call) {
    const hf_message *const message = call->request.message;
    const hf_body *const body = message->body;
    hf_upload *const upload = &call->exchange->upload;
    call->exchange->output.size = 0;
    if (body->kind != HF_BODY_MEMORY || hf_message_is_chunked(message)) {
        hf_upload_add_piece(call);
        return;
    }
    hf_buffer_clear(&call->exchange->output); /* The rest is sent from where it lies. */
    const size_t size = (size_t)hf_least(body->length - upload->body_read, LARGEST_WRITE);
    upload->unsent = (hf_span){body->bytes + upload->body_read, size};
    upload->body_read += size;
    upload->last = upload->body_read == body->length;
}

bool hf_upload_step(hf_call_state *call) {
    hf_client *const client = call->client;
    hf_upload *const upload = &call->exchange->upload;
    hf_progress *const progress = &call->reply.progress;
    if (upload->sent || upload->failed) {
        return false;
    }
    if (upload->unsent.size == 0 && !call->producer_paused) {
        next_piece(call);
    }
    if (call->stage != HF_STAGE_EXCHANGING || upload->unsent.size == 0) {
        return false;
    }
    hf_socket *const socket = call->connection->socket;
    size_t size = 0;
    const hf_io io = client->world->write(socket, upload->unsent, &size);
    if (io == HF_IO_AGAIN) {
        return false;
    }
    if (io != HF_IO_DONE) {
        upload->failed = true;
        upload->failure = socket->failure;
        return true;
    }
    upload->unsent = (hf_span){upload->unsent.bytes + size, upload->unsent.size - size};
    progress->wire_bytes_sent += size;
    HF_COUNT(client, wire_bytes_sent, size);
    if (upload->unsent.size == 0) {
        progress->body_bytes_sent = upload->body_read;
        upload->sent = upload->last;
    }
    if (upload->sent) {
        progress->sent_ns = hf_call_age(call);
        progress->phase = progress->phase == HF_CALL_SENDING ? HF_CALL_AWAITING : progress->phase;
    }
    return true;
}
