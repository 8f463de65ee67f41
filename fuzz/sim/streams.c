// The caller's side of an upgraded connection: it greets the server, and reads all that comes.
#include "fuzz/sim/audit.h"

void sim_close_stream(sim_call *call) {
    if (call->stream != NULL) {
        hf_stream_close(call->stream);
        call->stream = NULL;
        SIM_REQUIRE("stream", call->socket->closed_at != 0);
    }
}

static void on_ready(void *context, hf_stream *stream) {
    static char bytes[1 << 16];
    sim_call *const call = context;
    const sim_socket *const socket = call->socket;
    SIM_REQUIRE("callbacks-inside-process", sim_caller.processing && stream == call->stream);
    const size_t start = call->attempt.response.parsed;
    size_t size = 1;
    call->socket->was_ready = true;
    SIM_REQUIRE("stream", hf_stream_write(stream, hf_string(""), &size) == HF_IO_DONE && size == 0);
    SIM_REQUIRE("stream", hf_stream_read(stream, NULL, 0, &size) == HF_IO_DONE && size == 0);
    if (socket->switched.length == 0 &&
        hf_stream_write(stream, hf_string("!"), &size) == HF_IO_DONE) {
        SIM_REQUIRE("stream", sim_equal(sim_span(&socket->switched), hf_string("!")) && size == 1);
    }
    hf_io io = HF_IO_DONE;
    while ((io = hf_stream_read(stream, bytes, hf_least(1 + call->stream_read, sizeof bytes),
                                &size)) == HF_IO_DONE) {
        SIM_REQUIRE("stream", size > 0 && size <= 1 + call->stream_read);
        SIM_REQUIRE("stream",
                    memcmp(bytes, socket->output.data + start + call->stream_read, size) == 0);
        call->stream_read += size;
    }
    SIM_REQUIRE("stream", call->stream_read == socket->taken - start);
    if (io != HF_IO_AGAIN) {
        SIM_REQUIRE("stream", (io == HF_IO_END) == (socket->ended == SIM_CLOSE));
        SIM_REQUIRE("stream",
                    io == HF_IO_END || strcmp(hf_stream_failure(stream),
                                              sim_failure_text(&socket->socket.failure)) == 0);
        sim_close_stream(call);
    }
    if ((call->plan.reacts & SIM_ON_READY) != 0) {
        sim_caller.react();
    }
}

void sim_take_stream(sim_call *call, hf_stream *stream) {
    call->stream = stream;
    call->socket->handed_over = true;
    if (!call->plan.ignores_head) { // Else nobody watches it
        hf_stream_watch(stream, on_ready, call);
        call->socket->is_watched = true;
    }
}
