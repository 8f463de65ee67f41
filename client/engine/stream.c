/* A connection that has switched protocols. It has left the pool, but stays in the client's loop,
 * since TLS may lie beneath it. */
#include "client/engine/private.h"

struct hf_stream {
    hf_task task;
    hf_link link;
    hf_loop *loop;
    hf_origin *origin;
    hf_socket *socket;
    void (*on_ready)(void *context, hf_stream *stream);
    void *context;
    hf_span early; /* What came with the head, in `bytes`. */
    char bytes[];
};

static void run_stream(hf_task *task) {
    hf_stream *const stream = HF_OWNER(task, hf_stream, task);
    if (stream->on_ready != NULL) {
        stream->on_ready(stream->context, stream);
    }
}

hf_stream *hf_stream_new(hf_client *client, hf_claim *claim, hf_span early) {
    hf_stream *const stream = hf_allocate(sizeof *stream + early.size);
    if (stream != NULL) {
        stream->task.run = run_stream;
        stream->loop = &client->loop;
        stream->origin = hf_pool_give_up_socket(claim);
        stream->socket = claim->socket;
        stream->socket->task = &stream->task;
        stream->early = (hf_span){memcpy(stream->bytes, early.bytes, early.size), early.size};
        hf_link_before(&client->streams, &stream->link);
    }
    return stream;
}

void hf_stream_watch(hf_stream *stream, void (*on_ready)(void *context, hf_stream *stream),
                     void *context) {
    stream->on_ready = on_ready;
    stream->context = context;
    hf_schedule(&stream->loop->tasks, &stream->task);
    hf_announce_work(stream->loop);
}

hf_io hf_stream_read(hf_stream *stream, void *bytes, size_t capacity, size_t *size) {
    *size = (size_t)hf_least(capacity, stream->early.size);
    if (*size > 0) {
        memcpy(bytes, stream->early.bytes, *size);
        stream->early = (hf_span){stream->early.bytes + *size, stream->early.size - *size};
    }
    return *size > 0 || capacity == 0
               ? HF_IO_DONE
               : stream->loop->world->read(stream->socket, bytes,
                                           (size_t)hf_least(capacity, INT32_MAX), size);
}

hf_io hf_stream_write(hf_stream *stream, hf_span bytes, size_t *size) {
    *size = 0;
    return bytes.size > 0 ? stream->loop->world->write(stream->socket, bytes, size) : HF_IO_DONE;
}

const char *hf_stream_failure(const hf_stream *stream) {
    return hf_failure_text(&stream->socket->failure);
}

void hf_stream_close(hf_stream *stream) {
    stream->loop->world->close(stream->socket);
    hf_unschedule(&stream->loop->tasks, &stream->task);
    hf_unlink(&stream->link);
    hf_pool_socket_closed(stream->origin);
    hf_announce_work(stream->loop);
    hf_deallocate(stream);
}

bool hf_close_a_stream(hf_client *client) {
    if (hf_list_is_empty(&client->streams)) {
        return false;
    }
    hf_stream_close(HF_OWNER(hf_list_take_first(&client->streams), hf_stream, link));
    return true;
}
