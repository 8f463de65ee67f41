// The server behind each socket: it reads requests, and answers as its script says.
#include "fuzz/sim/world.h"

static bool is_connect(const sim_socket *socket) {
    return sim_equal(sim_span(&socket->request.method), hf_string("CONNECT"));
}

// Whether what follows the answer's head is no longer HTTP.
static bool switches(const sim_socket *socket) {
    return socket->answer.status == 101 || (is_connect(socket) && socket->answer.status < 300);
}

static bool has_body(const sim_socket *socket) {
    return !switches(socket) && socket->answer.status != 204 && socket->answer.status != 304 &&
           !sim_equal(sim_span(&socket->request.method), hf_string("HEAD"));
}

static void say(sim_socket *socket, const char *text) {
    spec_bytes_append(&socket->output, text, strlen(text));
}

static void say_number(sim_socket *socket, const char *before, uint32_t number, const char *after) {
    char digits[sizeof "4294967295"];
    size_t start = sizeof digits;
    do { // As snprintf is slow under ASan
        digits[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number != 0);
    say(socket, before);
    spec_bytes_append(&socket->output, digits + start, sizeof digits - start);
    say(socket, after);
}

static void say_data(sim_socket *socket, size_t offset, size_t size) {
    spec_bytes_append(&socket->output, sim_span(&socket->content).bytes + offset, size);
}

static void say_chunks(sim_socket *socket) {
    const sim_answer *const answer = &socket->answer;
    for (size_t offset = 0; offset < socket->content.length;) {
        const size_t size = (size_t)hf_least(1 + offset * 3, socket->content.length - offset);
        char line[32];
        snprintf(line, sizeof line, "%zx\r\n", size);
        say(socket, line);
        say_data(socket, offset, size);
        say(socket, "\r\n");
        offset += size;
    }
    say(socket, "0\r\n");
    if (answer->framing == SIM_FRAMING_TRAILERS) {
        say_number(socket, "X-Tag: ", answer->tag, "\r\n");
    }
    say(socket, "\r\n");
}

static void make_content(sim_socket *socket) {
    const sim_answer *const answer = &socket->answer;
    const hf_span plain = {sim_pattern(answer->tag, 0, answer->body_size), answer->body_size};
    socket->content.length = 0;
    if (answer->content.size > 0) {
        spec_bytes_append(&socket->content, answer->content.bytes, answer->content.size);
    } else {
        sim_compress((sim_coding)answer->coding, 1, plain, &socket->content);
    }
}

static void say_padding(sim_socket *socket) {
    const sim_answer *const answer = &socket->answer;
    for (uint32_t line = 0; answer->padding > 0 && line <= answer->paddings; line++) {
        say(socket, "P:");
        sim_append_run(&socket->output, 'p', answer->padding / (answer->paddings + 1));
        say(socket, "\r\n");
    }
}

static void edit(sim_socket *socket) {
    const sim_answer *const answer = &socket->answer;
    spec_bytes composed = socket->output;
    const size_t start = (size_t)hf_least(answer->edit_at, composed.length);
    const size_t end = (size_t)hf_least(start + answer->edit_cut, composed.length);
    socket->output = (spec_bytes){0};
    spec_bytes_append(&socket->output, composed.data, start);
    spec_bytes_append(&socket->output, answer->edit.bytes, answer->edit.size);
    spec_bytes_append(&socket->output, composed.data + end, composed.length - end);
    spec_bytes_free(&composed);
}

static void compose(sim_socket *socket) {
    const sim_answer *const answer = &socket->answer;
    const bool chunked =
        answer->framing == SIM_FRAMING_CHUNKED || answer->framing == SIM_FRAMING_TRAILERS;
    make_content(socket);
    for (uint32_t count = 0; count < answer->interim; count++) {
        say(socket, "HTTP/1.1 103 Early Hints\r\nX-Tag: interim\r\n\r\n");
    }
    say_number(socket, "HTTP/1.1 ", answer->status, " Fine\r\n");
    say_number(socket, "X-Tag: ", answer->tag, "\r\n");
    say(socket, answer->fields != NULL ? answer->fields : "");
    say_padding(socket);
    say(socket, answer->status == 101 ? "Connection: upgrade\r\nUpgrade: sim\r\n" : "");
    if (answer->coding != SIM_CODING_NONE) {
        say(socket, "Content-Encoding: ");
        say(socket, sim_coding_name((sim_coding)answer->coding));
        say(socket, "\r\n");
    }
    say(socket, answer->says_close ? "Connection: close\r\n" : "");
    say(socket, chunked ? "Transfer-Encoding: chunked\r\n" : "");
    say(socket, answer->framing == SIM_FRAMING_MALFORMED ? "Content-Length: -1\r\n" : "");
    if (answer->framing == SIM_FRAMING_LENGTH) {
        say_number(socket, "Content-Length: ", (uint32_t)socket->content.length, "\r\n");
    }
    say(socket, "\r\n");
    socket->head_size = socket->output.length;
    if (has_body(socket) && chunked) {
        say_chunks(socket);
    } else if (has_body(socket) || switches(socket)) {
        say_data(socket, 0, socket->content.length);
    }
}

static void begin_answer(sim_socket *socket) {
    sim_answer *const answer = &socket->answer;
    answer->status = answer->status != 0 ? answer->status : 200;
    if (switches(socket)) {
        answer->framing = SIM_FRAMING_CLOSE;
        answer->coding = SIM_CODING_NONE;
    }
    compose(socket);
    if (answer->edit.size > 0) {
        edit(socket);
    }
    socket->output.length -= (size_t)hf_least(answer->lost, socket->output.length);
    socket->answering = true;
    socket->piece_at = sim_after(answer->delay_ms);
}

void sim_server_catch_up(sim_socket *socket) {
    const sim_answer *const answer = &socket->answer;
    if (socket->piece_at <= sim.now) {
        const size_t left = socket->output.length - socket->arrived;
        const size_t piece = answer->piece_size + socket->arrived / 16;
        const bool last = answer->piece_size == 0 || piece >= left;
        socket->arrived += last ? left : piece;
        socket->piece_at = last ? HF_NEVER : sim_after(answer->piece_ms);
        if (last && answer->ending != SIM_STAY) {
            socket->ending = (sim_ending)answer->ending;
            socket->ending_at = sim_after(answer->ending_ms);
        }
    }
    if (socket->ending_at > sim.now) {
        return;
    }
    socket->ending_at = HF_NEVER;
    if (socket->ending == SIM_STRAY) {
        say(socket, "HTTP/1.1 200 Fine\r\nX-Tag: stray\r\nContent-Length: 0\r\n\r\n");
        socket->arrived = socket->output.length;
    } else {
        socket->ended = socket->ending;
        socket->piece_at = HF_NEVER;
    }
}

void sim_clear_request(sim_request *request) {
    *request = (sim_request){.method = sim_emptied(request->method),
                             .target = sim_emptied(request->target),
                             .host = sim_emptied(request->host),
                             .body = sim_emptied(request->body),
                             .fields = sim_emptied(request->fields),
                             .trailers = sim_emptied(request->trailers),
                             .line = sim_emptied(request->line)};
}

void sim_server_expect(sim_socket *socket) {
    if (socket->request_count > 0 && socket->request.state != SIM_READ_WHOLE) {
        return;
    }
    if (socket->request_count++ > 0) {
        SIM_REQUIRE("no-pipelining", socket->taken > 0);
        SIM_REQUIRE("clean-reuse", !socket->answer.says_close ||
                                       socket->answer.edit.size + socket->answer.lost > 0);
        SIM_REQUIRE("clean-reuse", !socket->request.asks_close && socket->taken == socket->arrived);
    }
    sim_clear_request(&socket->request);
    socket->request.to_proxy = socket->is_proxy && !socket->secured;
    socket->request_at = sim.now;
    socket->answer = (sim_answer){0};
    socket->answering = false;
    socket->piece_at = HF_NEVER;
    socket->output.length = socket->arrived = socket->taken = 0;
    // A close may cross a request. Stray bytes may not, as they would then be its answer.
    socket->ending_at = socket->ending == SIM_STRAY ? HF_NEVER : socket->ending_at;
}

static void answer_connect(sim_socket *socket) {
    const sim_request *const request = &socket->request;
    const hf_span target = sim_span(&request->target);
    SIM_REQUIRE("tunnel", request->to_proxy && socket->request_count == 1);
    SIM_REQUIRE("tunnel", request->state == SIM_READ_WHOLE && !request->has_length);
    SIM_REQUIRE("tunnel", sim_equal(sim_span(&request->host), target));
    snprintf(socket->tunnel, sizeof socket->tunnel, "%.*s", (int)target.size, target.bytes);
    if (sim.hooks.on_tunnel != NULL) {
        sim.hooks.on_tunnel(socket);
    }
    socket->request_at = sim.now;
    socket->answer = sim.tunnel;
    begin_answer(socket);
}

void sim_server_enter_tunnel(sim_socket *socket) {
    SIM_REQUIRE("tunnel", is_connect(socket) && socket->taken > 0);
    // TLS would take what the proxy has yet to send for a bad record.
    if (socket->output.length > socket->taken) {
        socket->peer.handshake_error = HF_ERROR_TLS;
    }
    socket->request_count = socket->output.length = socket->arrived = socket->taken = 0;
    socket->answering = false;
    socket->ending_at = socket->ending == SIM_STRAY ? HF_NEVER : socket->ending_at;
    socket->piece_at = HF_NEVER;
}

void sim_server_receive(sim_socket *socket, hf_span bytes) {
    const sim_request *const request = &socket->request;
    const bool had_head = request->state > SIM_READ_FIELDS;
    sim_read_request(&socket->request, bytes);
    if (request->state <= SIM_READ_FIELDS) {
        return;
    }
    if (is_connect(socket)) {
        answer_connect(socket);
        return;
    }
    if (!had_head && sim.hooks.on_head != NULL) {
        socket->answer = sim.hooks.on_head(socket);
    }
    const bool whole = request->state == SIM_READ_WHOLE;
    if (whole && sim.hooks.on_request != NULL) {
        sim.hooks.on_request(socket);
    }
    if (!socket->answering && (whole || socket->answer.early)) {
        begin_answer(socket);
    }
}
