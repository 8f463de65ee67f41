// What must be true of a dial, and of a request that reaches a server.
#include "fuzz/sim/calls.h"

#include <inttypes.h>

typedef struct {
    char text[300];
} authority;

static authority authority_of(const sim_hop *hop) {
    authority made;
    snprintf(made.text, sizeof made.text, "%s:%" PRIu32, hop->host, hop->port);
    return made;
}

static size_t number_after(hf_span text, char mark) {
    const char *const end = text.bytes + text.size;
    const char *const found = memrchr(text.bytes, mark, text.size);
    size_t number = 0;
    for (const char *digit = found != NULL ? found + 1 : end; digit < end && *digit != '?';
         digit++) {
        number = number * 10 + (size_t)(*digit - '0');
    }
    return number;
}

static sim_call *sender_of(const sim_socket *socket) {
    const size_t number = number_after(sim_span(&socket->request.target), '/');
    SIM_REQUIRE("own-request", number < sim_caller.count);
    return sim_caller.calls[number];
}

// A dial does not say whose it is, so some call must be free to make it.
void sim_check_dial(const hf_address *address, uint16_t port) {
    bool allowed = sim_is_public(address) || sim_is_proxy_port(port) || sim_caller.keeps_private;
    const uint8_t host = address->bytes[address->size - 2];
    for (size_t index = 0; index < sim_caller.count && !allowed; index++) {
        const sim_call *const call = sim_caller.calls[index];
        allowed =
            sim_is_running(call) && !sim_needs_public(call) &&
            (host == sim_host_number(call->hop.host) || host == sim_host_number(call->next.host));
    }
    SIM_REQUIRE("policy-on-dial", allowed);
}

static void check_policy(sim_call *call, const sim_socket *socket) {
    const bool proxied = sim_is_proxy_port(socket->port);
    // Through a proxy only the URL can be judged. The one literal address in use is private.
    const bool is_public = proxied ? call->hop.host[0] != '1' : sim_is_public(&socket->address);
    SIM_REQUIRE("policy-on-use", is_public || !sim_needs_public(call));
    SIM_REQUIRE("policy-on-use", !proxied || !call->plan.options.public_only);
    call->touched_public |= is_public;
}

static void check_route(sim_socket *socket, const sim_call *call) {
    const sim_hop *const hop = &call->hop;
    const authority wanted = authority_of(hop);
    const uint16_t proxy = sim_proxy_port(call, hop);
    if (socket->first_host.length == 0) {
        spec_bytes_append(&socket->first_host, wanted.text, strlen(wanted.text));
    }
    SIM_REQUIRE("own-request", sim_equal(sim_span(&socket->request.host), hf_string(wanted.text)));
    SIM_REQUIRE("own-origin", sim_equal(sim_span(&socket->first_host), hf_string(wanted.text)));
    SIM_REQUIRE("own-origin", socket->port == (proxy != 0 ? proxy : hop->port));
    SIM_REQUIRE("own-origin", socket->secured == hop->secure);
    if (proxy == 0) {
        SIM_REQUIRE("own-origin",
                    socket->address.bytes[socket->address.size - 2] == sim_host_number(hop->host));
    } else if (hop->secure) {
        SIM_REQUIRE("own-origin", strcmp(socket->tunnel, wanted.text) == 0);
    } else {
        char start[sizeof wanted + sizeof "http:///"];
        const size_t size = (size_t)snprintf(start, sizeof start, "http://%s/", wanted.text);
        const spec_bytes *const target = &socket->request.target;
        SIM_REQUIRE("own-origin", target->length > size && memcmp(target->data, start, size) == 0);
    }
    if (hop->secure) {
        SIM_REQUIRE("own-origin", strcmp(socket->server_name, hop->host) == 0);
        SIM_REQUIRE("own-identity",
                    socket->identity == (hop->left_origin ? 0 : call->plan.options.identity));
        SIM_REQUIRE("own-verify-mode", socket->insecure == call->plan.options.insecure);
    }
}

// Whether the field has that value if it is `wanted`, and is absent if not.
static bool has(const sim_socket *socket, bool wanted, const char *name, const char *value) {
    return sim_equal(sim_field(&socket->request, name), hf_string(wanted ? value : ""));
}

static void check_proxy_credentials(const sim_socket *socket) {
    SIM_REQUIRE("proxy-credentials", has(socket, socket->port == SIM_PROXY_PORT && !socket->secured,
                                         "Proxy-Authorization", "Basic Z2F0ZTpzZWNyZXQ="));
}

void sim_check_tunnel(sim_socket *socket) {
    const spec_bytes *const fields = &socket->request.fields;
    size_t lines = 0;
    for (size_t index = 0; index < fields->length; index++) {
        lines += fields->data[index] == '\n';
    }
    check_proxy_credentials(socket);
    SIM_REQUIRE("bare-connect", lines == (socket->port == SIM_PROXY_PORT));
}

static void check_fields(const sim_socket *socket, const sim_call *call) {
    const sim_plan *const plan = &call->plan;
    const sim_hop *const hop = &call->hop;
    const bool filled = plan->secrets != SIM_SECRETS_NONE;
    const bool home = !hop->left_origin;
    SIM_REQUIRE("credentials", has(socket, filled && home, "Authorization", "Basic bWU6d29yZA=="));
    SIM_REQUIRE("caller-fields", has(socket, filled && home, "X-Api-Key", "key"));
    SIM_REQUIRE("caller-fields", has(socket, plan->upgrades && home, "Upgrade", "sim"));
    SIM_REQUIRE("caller-fields", has(socket, filled, "Accept", "*/*"));
    SIM_REQUIRE("body-fields", has(socket, filled && !hop->dropped_body, "Content-Type", "a/b"));
    SIM_REQUIRE("hook-field",
                has(socket, hop->number > 0 && hop->number == call->hook_field, "X-Hook", "added"));
    SIM_REQUIRE("own-request",
                has(socket, plan->options.decompress, "Accept-Encoding", "gzip, deflate"));
    check_proxy_credentials(socket);
}

// The same hop again: after a dead connection from the pool, or as a retry that was asked for.
static void check_repeat(sim_call *call, const sim_socket *socket) {
    const sim_socket *const last = sim_carrier(call);
    SIM_REQUIRE("post-sent-once", strcmp(call->hop.method, "POST") != 0);
    SIM_REQUIRE("producer-sent-once",
                call->plan.body < SIM_BODY_PRODUCED || call->hop.dropped_body);
    SIM_REQUIRE("retry-unseen", call->heads == 0 && call->received == 0);
    const bool whole = last == NULL || last->delivered;
    const bool may_be_stale = last != NULL && last->closed_at != 0 && socket->request_count == 1 &&
                              (last->taken == 0 || call->answer.status == 408);
    if (sim_most_retries(call) == 0) {
        SIM_REQUIRE("one-retry", may_be_stale && call->hop_sends == 1);
    }
    call->sure_retries += !may_be_stale;
    SIM_REQUIRE("retry-count", call->sure_retries <= sim_most_retries(call));
    SIM_REQUIRE("retry-count", call->hop_sends < 2 * (sim_most_retries(call) + UINT64_C(1)));
    SIM_REQUIRE("retry-cause", !whole || call->answer.status == 408 || sim_may_go_on(call) ||
                                   (last != NULL && sim_is_owed_body(last)));
    SIM_REQUIRE("retry-after", !whole || socket->request_at >= call->retry_not_before);
}

static void check_new_hop(sim_call *call, const sim_socket *socket, size_t number) {
    SIM_REQUIRE("followed", number == call->next.number && call->heads == 0);
    SIM_REQUIRE("hook", call->plan.hook == SIM_HOOK_NONE || call->hooked == number);
    SIM_REQUIRE("hook-wait", !call->held && socket->request_at >= call->hop_not_before);
    call->hop = call->next;
    call->hop_sends = 0;
    call->producer_paused = false;
}

static void choose_answer(sim_call *call) {
    const sim_plan *const plan = &call->plan;
    const bool scripted = call->sends <= SIM_LATER_ANSWERS;
    call->answer = call->sends == 0 ? plan->answer : (sim_answer){0};
    if (call->sends > 0 && scripted) {
        call->answer = plan->later[call->sends - 1];
    }
    call->answer.tag = call->number;
    call->answer.coding = plan->options.decompress ? call->answer.coding : SIM_CODING_NONE;
    sim_advise(call, scripted ? &plan->advice[call->sends] : &(sim_advice){0});
}

sim_answer sim_check_head(sim_socket *socket) {
    sim_call *const call = sender_of(socket);
    const size_t number = number_after(sim_span(&socket->request.target), '?');
    SIM_REQUIRE("own-request", sim_is_running(call));
    SIM_REQUIRE("cancel", !sim_is_cancelled(call));
    // Only a first request has a producer, which may use up the time before a byte is written.
    SIM_REQUIRE("total-deadline",
                call->sends == 0 || socket->request_at < sim_total_deadline(call));
    if (number != call->hop.number) {
        check_new_hop(call, socket, number);
    } else if (call->sends > 0) {
        check_repeat(call, socket);
    }
    SIM_REQUIRE("method",
                sim_equal(sim_span(&socket->request.method), hf_string(call->hop.method)));
    check_route(socket, call);
    check_policy(call, socket);
    check_fields(socket, call);
    choose_answer(call);
    call->sends++;
    call->hop_sends++;
    call->socket = socket;
    call->request_number = socket->request_count;
    return call->answer;
}

void sim_check_request(sim_socket *socket) {
    const sim_call *const call = sender_of(socket);
    const sim_hop *const hop = &call->hop;
    const size_t size = hop->dropped_body ? 0 : call->plan.body_size;
    const hf_span body = {sim_pattern(call->number, 0, size), size};
    const bool trailers = call->plan.trailers && !hop->dropped_body && !hop->left_origin;
    SIM_REQUIRE("request-body", sim_equal(sim_span(&socket->request.body), body));
    SIM_REQUIRE("request-trailers", sim_equal(sim_span(&socket->request.trailers),
                                              hf_string(trailers ? "Sum: 1\r\n" : "")));
}
