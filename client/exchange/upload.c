/* Sending a request: its head, then its body a piece at a time. */
#include "client/exchange/private.h"

enum {
    PIECE = 64 * 1024,
    LARGEST_CHUNK = 0xFFFF,
    SIZE_LINE = sizeof "ffff\r\n" - 1,
    LARGEST_WRITE = 1 << 20,
};

static void fail_body(hf_exchange *exchange, hf_error kind, int error, const char *text) {
    const hf_failure failure = {.kind = kind, .system_error = error, .text = text};
    exchange->result.no_more_tries = true;
    exchange->result.answered = false; /* No answer makes up for a body that we could not supply. */
    HF_FAIL(exchange, failure, "cannot read the request's body: %s", hf_failure_text(&failure));
}

static size_t read_file(hf_exchange *exchange, char *room, size_t capacity) {
    const ssize_t size = exchange->loop->world->read_file(
        exchange->order.message->body->file, room, capacity, (off_t)exchange->upload.body_read);
    if (size <= 0) {
        fail_body(exchange, HF_ERROR_IO, size < 0 ? errno : 0,
                  size < 0 ? NULL : "the file has shrunk");
        return 0;
    }
    return (size_t)size;
}

static size_t ask_producer(hf_exchange *exchange, char *room, size_t capacity) {
    const hf_body *const body = exchange->order.message->body;
    size_t size = 0;
    const hf_produced produced = body->produce(body->context, room, capacity, &size);
    exchange->moved_at = hf_read_clock(exchange->loop);
    if (hf_fail_if_cancelled(exchange, false)) {
        return 0;
    }
    if (produced == HF_PRODUCED_DATA && size > 0 && size <= capacity) {
        return size;
    }
    if (produced == HF_PRODUCED_PAUSE) {
        exchange->producer_paused = true;
    } else if (produced == HF_PRODUCED_END && body->length == HF_NO_LENGTH) {
        exchange->upload.last = true;
    } else if (produced == HF_PRODUCED_FAILURE) {
        fail_body(exchange, HF_ERROR_IO, 0, "the producer failed");
    } else {
        fail_body(exchange, HF_ERROR_INVALID_REQUEST, 0,
                  "the producer gave a wrong number of bytes");
    }
    return 0;
}

static size_t read_body(hf_exchange *exchange, char *room, size_t capacity) {
    const hf_body *const body = exchange->order.message->body;
    if (body->kind == HF_BODY_MEMORY) {
        memcpy(room, body->bytes + exchange->upload.body_read, capacity);
        return capacity;
    }
    return body->kind == HF_BODY_FILE ? read_file(exchange, room, capacity)
                                      : ask_producer(exchange, room, capacity);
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

/* To `output`, all of which is then to be sent. */
static void add_piece(hf_exchange *exchange) {
    const hf_message *const message = exchange->order.message;
    hf_upload *const upload = &exchange->upload;
    hf_buffer *const output = &exchange->output;
    const bool chunked = hf_message_is_chunked(message);
    const uint64_t length = message->body != NULL ? message->body->length : 0;
    const size_t most = chunked ? LARGEST_CHUNK : PIECE;
    const size_t capacity = length > 0 ? (size_t)hf_least(length - upload->body_read, most) : 0;

    char *const room = capacity > 0 ? hf_buffer_reserve(output, SIZE_LINE + capacity + 2) : NULL;
    const size_t size =
        room != NULL ? read_body(exchange, room + (chunked ? SIZE_LINE : 0), capacity) : 0;
    if (!hf_is_going(exchange)) {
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
        exchange->result.answered = false;
        hf_fail_for_memory(exchange);
    }
}

static void next_piece(hf_exchange *exchange) {
    const hf_message *const message = exchange->order.message;
    const hf_body *const body = message->body;
    hf_upload *const upload = &exchange->upload;
    exchange->output.size = 0;
    if (body->kind != HF_BODY_MEMORY || hf_message_is_chunked(message)) {
        add_piece(exchange);
        return;
    }
    hf_buffer_clear(&exchange->output); /* The rest is sent from where it lies. */
    const size_t size = (size_t)hf_least(body->length - upload->body_read, LARGEST_WRITE);
    upload->unsent = (hf_span){body->bytes + upload->body_read, size};
    upload->body_read += size;
    upload->last = upload->body_read == body->length;
}

bool hf_upload_step(hf_exchange *exchange) {
    hf_upload *const upload = &exchange->upload;
    hf_progress *const progress = &exchange->order.reply->progress;
    if (upload->sent || upload->failed) {
        return false;
    }
    if (!upload->begun) {
        upload->begun = true;
        add_piece(exchange); /* After the head, so that a small request is one write. */
    } else if (upload->unsent.size == 0 && !exchange->producer_paused) {
        next_piece(exchange);
    }
    if (!hf_is_going(exchange) || upload->unsent.size == 0) {
        return false;
    }
    hf_socket *const socket = exchange->order.socket;
    size_t size = 0;
    const hf_io io = exchange->loop->world->write(socket, upload->unsent, &size);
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
    HF_COUNT(exchange->loop, wire_bytes_sent, size);
    if (upload->unsent.size == 0) {
        progress->body_bytes_sent = upload->body_read;
        upload->sent = upload->last;
    }
    if (upload->sent) {
        progress->sent_ns = hf_elapsed(exchange);
        progress->phase = progress->phase == HF_CALL_SENDING ? HF_CALL_AWAITING : progress->phase;
    }
    return true;
}
