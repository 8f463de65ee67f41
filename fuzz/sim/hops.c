// Where a chain should go, after docs/client.md.
#include "client/base/text.h"
#include "fuzz/sim/audit.h"

#include <inttypes.h>

static bool is_public_ipv4(const uint8_t *bytes) {
    const unsigned first = bytes[0];
    const unsigned second = bytes[1];
    return !(first == 0 || first == 10 || first == 127 || first >= 224 ||
             (first == 100 && second / 64 == 1) || (first == 169 && second == 254) ||
             (first == 172 && second / 16 == 1) || (first == 198 && second / 2 == 9) ||
             (first == 192 && (second == 168 || (second == 0 && bytes[2] == 0))));
}

bool sim_is_public(const hf_address *address) {
    static const uint8_t mapped[12] = {[10] = 0xFF, 0xFF};
    static const uint8_t translated[12] = {0, 0x64, 0xFF, 0x9B};
    const uint8_t *const bytes = address->bytes;
    if (address->size == 4) {
        return is_public_ipv4(bytes);
    }
    if (memcmp(bytes, mapped, 12) == 0 || memcmp(bytes, translated, 12) == 0) {
        return is_public_ipv4(bytes + 12);
    }
    return bytes[0] == 0x20 && bytes[1] == 2 ? is_public_ipv4(bytes + 2) : bytes[0] / 32 == 1;
}

bool sim_may_be_public(const hf_endpoint *endpoint) {
    return endpoint->address.size != 0 ? sim_is_public(&endpoint->address)
                                       : !hf_is_in_domain(endpoint->host, hf_string("localhost"));
}

bool sim_needs_public(const sim_call *call) {
    const hf_call_options *const options = &call->plan.options;
    return options->public_only || (call->touched_public && !options->allow_public_to_private);
}

bool sim_same_origin(const hf_endpoint *left, const hf_endpoint *right) {
    return left->port == right->port && left->secure == right->secure &&
           left->address.scope == right->address.scope && strcmp(left->host, right->host) == 0;
}

static bool is_replayable(const sim_call *call, const sim_hop *hop) {
    return call->plan.body < SIM_BODY_PRODUCED || hop->dropped_body;
}

// RFC 9110 section 9.2.2: no other method is known to be idempotent.
bool sim_may_send_again(const sim_call *call) {
    static const char *const methods[] = {"GET", "HEAD", "OPTIONS", "TRACE", "PUT", "DELETE"};
    bool idempotent = false;
    for (size_t index = 0; index < SIM_COUNT(methods); index++) {
        idempotent |= strcmp(call->hop.method, methods[index]) == 0;
    }
    return idempotent && is_replayable(call, &call->hop);
}

static uint64_t greater(uint64_t left, uint64_t right) {
    return left > right ? left : right;
}

// After something transient. The wait is partly random, so near the deadline either may be right.
void sim_check_retry(sim_call *call, bool retried, uint64_t decided_at, uint32_t retry_after) {
    const hf_call_options *const options = &call->plan.options;
    const bool allowed = call->wanted.retries < sim_setting(options->max_retries, 0) &&
                         call->heads == 0 && call->received == 0 && sim_may_send_again(call);
    const uint64_t first = sim_setting(options->retry_delay_ms, 250);
    const uint64_t back_off =
        hf_least(first << hf_least(call->wanted.retries, 30), greater(first, 10000));
    const uint64_t asked =
        hf_least(retry_after * UINT64_C(1000), sim_setting(options->max_retry_after_ms, 10000));
    const uint64_t earliest = decided_at + greater(back_off - back_off / 2, asked) * HF_MILLISECOND;
    const uint64_t latest = decided_at + greater(back_off, asked) * HF_MILLISECOND;
    if (!retried) {
        SIM_REQUIRE("missed-retry", !allowed || latest >= sim_total_deadline(call));
        return;
    }
    call->not_before = call->state->chain.not_before;
    SIM_REQUIRE("sent-once", allowed);
    SIM_REQUIRE("retry-wait", call->not_before >= earliest && call->not_before <= latest);
    SIM_REQUIRE("retry-wait", call->not_before < sim_total_deadline(call));
}

static hf_unfollowed read_location(const sim_call *call, const hf_section *head, hf_url **url) {
    const hf_field *field = hf_field_named(head, "location", NULL);
    const hf_span location = hf_field_value(head, field);
    if (location.size == 0) {
        return HF_UNFOLLOWED_NO_LOCATION;
    }
    for (; field != NULL; field = hf_field_named(head, "location", field)) {
        if (!sim_equal(hf_field_value(head, field), location)) {
            return HF_UNFOLLOWED_CONFLICTING_LOCATIONS;
        }
    }
    const sim_heap saved = sim_suspend_refusals();
    const hf_status status = hf_url_parse(location, call->hop.url, url);
    sim_restore_refusals(saved);
    return status == HF_OK ? HF_UNFOLLOWED_NONE : HF_UNFOLLOWED_BAD_LOCATION;
}

static hf_unfollowed plan_hop(sim_call *call, const hf_section *head) {
    const sim_hop *const hop = &call->hop;
    sim_hop *const next = &call->next;
    const unsigned status = call->wanted.status;
    hf_deallocate(next->url);
    *next = (sim_hop){NULL, hop->method, hop->left_origin, hop->dropped_body, false};
    if (call->wanted.redirects >= sim_setting(call->plan.options.max_redirects, 50)) {
        return HF_UNFOLLOWED_LIMIT;
    }
    const hf_unfollowed fault = read_location(call, head, &next->url);
    if (next->url == NULL) {
        return fault;
    }
    next->left_origin |= !sim_same_origin(&hop->url->endpoint, &next->url->endpoint);
    if (status == 303 || (status < 303 && strcmp(hop->method, "POST") == 0)) {
        next->method = strcmp(hop->method, "HEAD") == 0 ? "HEAD" : "GET";
        next->dropped_body = true;
    }
    if (hop->url->endpoint.secure && !next->url->endpoint.secure &&
        !call->plan.options.allow_downgrade) {
        return HF_UNFOLLOWED_DOWNGRADE;
    }
    return is_replayable(call, next) ? HF_UNFOLLOWED_NONE : HF_UNFOLLOWED_BODY_NOT_REPLAYABLE;
}

static void follow(sim_call *call, uint32_t delay_ms) {
    call->attempt.follows = true;
    call->not_before = sim_after(delay_ms);
    sim_discard(call);
}

void sim_plan_hop(sim_call *call, const hf_section *head) {
    call->wanted.unfollowed = plan_hop(call, head);
    if (call->wanted.unfollowed == HF_UNFOLLOWED_NONE && call->plan.hook == SIM_HOOK_NONE) {
        follow(call, 0);
    } else {
        call->attempt.expects_hook = call->wanted.unfollowed == HF_UNFOLLOWED_NONE;
    }
}

hf_hop_choice sim_on_redirect(void *context, const hf_reply *redirect, hf_hop *hop) {
    sim_call *const call = context;
    const sim_hook hook = (sim_hook)call->plan.hook;
    SIM_REQUIRE("hook", call->attempt.expects_hook);
    call->attempt.expects_hook = false;
    sim_enter_callback(call, SIM_ON_REDIRECT);
    sim_check_reply(call, redirect);
    SIM_REQUIRE("hook", strcmp(hf_request_url(hf_hop_request(hop)), call->next.url->text) == 0);
    call->next.has_hook_field =
        hook == SIM_HOOK_ADD_FIELD && redirect->redirects % 2 == 0 &&
        hf_hop_add_field(hop, hf_string("X-Hook"), hf_string("added")) == HF_OK;
    if (call->plan.hook_ms > 0) {
        hf_hop_delay(hop, call->plan.hook_ms);
    }
    if (hook == SIM_HOOK_CANCEL) {
        sim_cancel(call);
    }
    if (hook == SIM_HOOK_STOP || sim_is_cancelled(call)) {
        call->wanted.unfollowed = HF_UNFOLLOWED_STOPPED;
        return hook == SIM_HOOK_STOP ? HF_HOP_STOP : HF_HOP_FOLLOW;
    }
    follow(call, call->plan.hook_ms);
    call->held = hook == SIM_HOOK_HOLD || hook == SIM_HOOK_PAUSE;
    if (hook == SIM_HOOK_PAUSE) {
        call->paused_at = sim.now;
        return HF_HOP_PAUSE;
    }
    return call->held ? HF_HOP_HOLD : HF_HOP_FOLLOW;
}

static void write_location(sim_call *call, const sim_advice *advice) {
    const hf_endpoint *const here = &call->hop.url->endpoint;
    const sim_location location = (sim_location)advice->location;
    const char *scheme = here->secure != (advice->changes_scheme != 0) ? "https:" : "HTTP:";
    scheme = location == SIM_LOCATION_FTP ? "ftp:" : scheme;
    scheme = location == SIM_LOCATION_NO_SCHEME ? "" : scheme;
    char line[sizeof call->answer_fields / 2];
    if (location == SIM_LOCATION_QUERY) {
        snprintf(line, sizeof line, "Location: ?%u\r\n", call->sends);
    } else {
        snprintf(line, sizeof line, "Location: %s//%s%.300s:%" PRIu32 "/?%u\r\n", scheme,
                 location == SIM_LOCATION_WITH_CREDENTIALS ? "planted:word@" : "",
                 advice->host != NULL ? advice->host : here->host,
                 advice->port != 0 ? advice->port : here->port, call->sends);
    }
    const char *const other = location == SIM_LOCATION_CONFLICTING ? "Location: /\r\n" : "";
    stpcpy(stpcpy(call->answer_fields, location == SIM_LOCATION_MISSING ? "" : line),
           location == SIM_LOCATION_TWICE ? line : other);
}

// Returns the fields for an answer with that status.
const char *sim_advise(sim_call *call, uint32_t status, const sim_advice *advice) {
    call->answer_fields[0] = '\0';
    if (status / 100 == 3) {
        write_location(call, advice);
    } else if (advice->retry_after > 0) {
        snprintf(call->answer_fields, sizeof call->answer_fields, "Retry-After: %" PRIu32 "\r\n",
                 advice->retry_after);
    }
    return call->answer_fields;
}
