#include "client/cli/check/run/verdict.h"

#include <errno.h>

static check_finding unknown(const char *reason, bool transient) {
    return (check_finding){.verdict = VERDICT_UNKNOWN, .reason = reason, .transient = transient};
}

static check_finding dead(const char *reason) {
    return (check_finding){.verdict = VERDICT_DEAD, .reason = reason};
}

// These come with any status: AWS sends its challenge as a 202.
static bool is_challenge(const hf_section *head) {
    return hf_field_named(head, "cf-mitigated", NULL) != NULL ||
           hf_field_named(head, "x-amzn-waf-action", NULL) != NULL ||
           hf_field_named(head, "x-vercel-mitigated", NULL) != NULL;
}

// Dead is only for a status that faults the URL itself, and not who asked, how or when.
static check_finding of_status(unsigned status) {
    if (status == 404 || status == 410) {
        return dead(status == 404 ? "not-found" : "gone");
    }
    static const char *const reasons[1000] = {
        [400] = "bad-request", [414] = "bad-request", [401] = "unauthorized", [403] = "forbidden",
        [451] = "forbidden",   [999] = "forbidden",   [429] = "rate-limited"};
    if (reasons[status] != NULL) {
        return unknown(reasons[status], status == 429);
    }
    if (status / 100 == 2) {
        return (check_finding){.verdict = VERDICT_ALIVE, .reason = "ok"};
    }
    return status / 100 == 5 ? unknown("server-error", status >= 502 && status <= 504)
                             : unknown("other-status", status == 408);
}

static check_finding of_response(const hf_reply *reply, const check_chain *chain) {
    if (is_challenge(&reply->head)) {
        return unknown("bot-challenge", false);
    }
    if (reply->unfollowed == HF_UNFOLLOWED_NONE) {
        return of_status(reply->status);
    }
    if (reply->unfollowed != HF_UNFOLLOWED_LIMIT) {
        return unknown("bad-redirect", false);
    }
    if (!chain->repeats) {
        return unknown("too-many-redirects", false);
    }
    return chain->cookies.unsure ? unknown("cookie-withheld", false) : dead("redirect-loop");
}

static check_finding of_failure(const hf_reply *reply) {
    const hf_error error = reply->error;
    if (error == HF_ERROR_PROTOCOL) {
        check_finding finding = reply->status != 0 ? of_status(reply->status) : unknown("", false);
        finding.reason = hf_rule_name(reply->rule);
        return finding;
    }
    if (reply->name_not_found) {
        return dead("name-not-found");
    }
    if (error == HF_ERROR_CONNECT && reply->system_error == ECONNREFUSED &&
        !reply->progress.addresses_partial) {
        return dead("connection-refused");
    }
    return unknown(hf_error_name(error), error == HF_ERROR_IO || error == HF_ERROR_TRUNCATED);
}

static finding_cause cause_of(const check_finding *finding) {
    switch (finding->error) {
    case HF_ERROR_NONE:
        return finding->wait_ms > 0 ? CAUSE_THROTTLE : CAUSE_URL;
    case HF_ERROR_POLICY:
        return CAUSE_POLICY;
    case HF_ERROR_RESOURCES:
        return CAUSE_OURS;
    case HF_ERROR_TIMEOUT_CONNECT:
    case HF_ERROR_TIMEOUT_STALL:
    case HF_ERROR_TIMEOUT_TOTAL:
        return finding->phase <= HF_CALL_ACQUIRING && finding->error == HF_ERROR_TIMEOUT_TOTAL
                   ? CAUSE_OURS
                   : CAUSE_SILENCE;
    default:
        return finding->phase < HF_CALL_SENDING ? CAUSE_UNREACHED : CAUSE_URL;
    }
}

check_finding finding_of(const hf_reply *reply, const check_chain *chain) {
    check_finding finding =
        reply->error == HF_ERROR_NONE ? of_response(reply, chain) : of_failure(reply);
    finding.error = reply->error;
    finding.phase = reply->progress.phase;
    finding.status = (uint16_t)reply->status;
    if (finding.status >= 400 && finding.verdict != VERDICT_DEAD) {
        const uint64_t seconds = hf_retry_after(&reply->head, time(NULL));
        finding.wait_ms = 1000 * (seconds == 0 && finding.status == 429 ? 1 : seconds);
    }
    finding.cause = cause_of(&finding);
    finding.transient |= finding.cause == CAUSE_SILENCE;
    finding.provisional = finding.cause == CAUSE_OURS;
    return finding;
}
