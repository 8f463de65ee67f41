// What must be true of a request that reaches a server.
#include "client/base/text.h"
#include "fuzz/sim/audit.h"

#define PROXY_CREDENTIALS "Proxy-Authorization: Basic Z2F0ZTpzZWNyZXQ=\r\n"

static bool is_among(hf_span name, const char *const *names) {
    while (*names != NULL && !sim_is_named(name, *names)) {
        names++;
    }
    return *names != NULL;
}

// Whether one of the caller's own fields belongs on this hop.
static bool travels(const sim_hop *hop, hf_span name) {
    static const char *const short_list[] = {
        "accept",   "accept-encoding", "accept-language",  "user-agent",       "range",
        "if-range", "content-type",    "content-encoding", "content-language", NULL};
    static const char *const about_body[] = {"content-type",     "content-encoding",
                                             "content-language", "content-location",
                                             "content-digest",   "content-disposition",
                                             "content-md5",      "content-range",
                                             "digest",           "repr-digest",
                                             "last-modified",    "expect",
                                             "trailer",          NULL};
    return (!hop->left_origin || is_among(name, short_list)) &&
           !(hop->dropped_body && is_among(name, about_body));
}

static bool take_line(hf_span *rest, hf_span *line, hf_span *name) {
    if (rest->size == 0) {
        return false;
    }
    *line = hf_span_between(rest->bytes, (const char *)memchr(rest->bytes, '\n', rest->size) + 1);
    *name = hf_span_between(line->bytes, memchr(line->bytes, ':', line->size));
    *rest = (hf_span){rest->bytes + line->size, rest->size - line->size};
    return true;
}

bool sim_sends_field(const sim_call *call, const char *name) {
    hf_span line;
    hf_span own;
    for (hf_span rest = sim_span(&call->fields); take_line(&rest, &line, &own);) {
        if (sim_is_named(own, name)) {
            return travels(&call->hop, own);
        }
    }
    return false;
}

bool sim_sends_trailers(const sim_call *call) {
    return call->plan.trailers && !call->hop.dropped_body && !call->hop.left_origin;
}

size_t sim_body_size(const sim_call *call) {
    return call->hop.dropped_body ? 0 : call->plan.body_size;
}

bool sim_has_faulty_file(const sim_call *call) {
    return call->plan.body == SIM_BODY_FILE &&
           (call->plan.production == SIM_PRODUCE_FAILURE ||
            call->plan.production == SIM_PRODUCE_NOTHING) &&
           sim_body_size(call) > 0;
}

// Returns the size of the line if it is `wanted`.
static size_t require_line(const sim_request *request, bool wanted, hf_span line) {
    const hf_span fields = sim_span(&request->fields);
    SIM_REQUIRE("fields", !wanted || memmem(fields.bytes, fields.size, line.bytes, line.size));
    return wanted ? line.size : 0;
}

// Each line that belongs is there, and their sizes leave room for no other.
static void check_fields(const sim_request *request, const sim_call *call) {
    const sim_plan *const plan = &call->plan;
    const sim_hop *const hop = &call->hop;
    hf_span host = hop->url->authority;
    hf_span line;
    hf_span name;
    size_t size = 0;
    for (hf_span rest = sim_span(&call->fields); take_line(&rest, &line, &name);) {
        if (!sim_is_named(name, "Host")) {
            size += require_line(request, travels(hop, name), line);
        } else if (travels(hop, name)) {
            host = (hf_span){line.bytes + strlen("Host: "), line.size - strlen("Host: \r\n")};
        }
    }
    size += require_line(request,
                         plan->secrets == SIM_SECRETS_IN_URL && !hop->left_origin &&
                             !sim_sends_field(call, "Authorization"),
                         hf_string("Authorization: Basic bWU6d29yZA==\r\n"));
    size +=
        require_line(request, plan->options.decompress && !sim_sends_field(call, "Accept-Encoding"),
                     hf_string("Accept-Encoding: gzip, deflate\r\n"));
    size += require_line(request, hop->has_hook_field, hf_string("X-Hook: added\r\n"));
    size +=
        require_line(request, request->to_proxy && call->attempt.origin->proxy != SIM_OTHER_PROXY,
                     hf_string(PROXY_CREDENTIALS));
    SIM_REQUIRE("no-other-field", size == request->fields.length);
    SIM_REQUIRE("own-request", sim_equal(sim_span(&request->host), host));
}

void sim_check_tunnel(sim_socket *socket) {
    const sim_origin *const origin = sim_audit.dial->origin;
    const hf_endpoint *const endpoint = &origin->url->endpoint;
    char target[sizeof socket->tunnel];
    snprintf(target, sizeof target, endpoint->address.size == 16 ? "[%s]:%u" : "%s:%u",
             endpoint->host, endpoint->port);
    SIM_REQUIRE("own-origin", strcmp(socket->tunnel, target) == 0);
    SIM_REQUIRE("bare-connect",
                sim_equal(sim_span(&socket->request.fields),
                          hf_string(origin->proxy != SIM_OTHER_PROXY ? PROXY_CREDENTIALS : "")));
}

static void check_target(const sim_request *request, const hf_url *url) {
    spec_bytes target = {0};
    if (request->to_proxy) {
        spec_bytes_append(&target, "http://", strlen("http://"));
        spec_bytes_append(&target, url->authority.bytes, url->authority.size);
    }
    spec_bytes_append(&target, url->target.bytes, url->target.size);
    SIM_REQUIRE("own-request", spec_bytes_equal(&target, &request->target));
    spec_bytes_free(&target);
}

sim_answer sim_check_head(sim_socket *socket) {
    sim_call *const call = sim_audit.call;
    const sim_plan *const plan = &call->plan;
    SIM_REQUIRE("method",
                sim_equal(sim_span(&socket->request.method), hf_string(call->hop.method)));
    SIM_REQUIRE("own-origin", socket->secured == call->hop.url->endpoint.secure);
    check_target(&socket->request, call->hop.url);
    check_fields(&socket->request, call);

    const size_t turn = plan->repeats_answers ? call->sends % (SIM_LATER_ANSWERS + 1) : call->sends;
    sim_answer answer = {0};
    if (turn <= SIM_LATER_ANSWERS) {
        answer = turn == 0 ? plan->answer : plan->later[turn - 1];
        answer.fields = sim_advise(call, answer.status, &plan->advice[turn]);
    }
    answer.tag = call->number;
    call->sends++;
    call->socket = socket;
    return answer;
}

void sim_check_request(sim_socket *socket) {
    const sim_call *const call = sim_audit.call;
    const size_t size = sim_body_size(call);
    SIM_REQUIRE("request-body", sim_equal(sim_span(&socket->request.body),
                                          (hf_span){sim_pattern(call->number, 0, size), size}));
    SIM_REQUIRE("request-trailers",
                sim_equal(sim_span(&socket->request.trailers),
                          hf_string(sim_sends_trailers(call) ? "Sum: 1\r\n" : "")));
}
