#include "client/cli/check/run/conclude.h"

#include "client/cli/span.h"

enum {
    MOST_PARKS = 4,
    MOST_PARKS_FOR_OUR_TROUBLE = 12, // It outlasts the idle connections that may be its cause.
    KEPT_MS = 10000,
};

bool learn(check_trial *trial, check_finding *finding, check_host *host, uint64_t now) {
    const char *const url = hf_request_url(trial->chain.latest);
    if (finding->cause == CAUSE_UNREACHED) {
        // A listed host is kept by its parked URLs. Those of a redirect are parked elsewhere, and
        // may outlast the record, so they carry the failure with them.
        const uint32_t failure =
            (uint32_t)span_stable_hash(finding->error * 4U + finding->verdict, origin_of(url));
        const bool seen = trial->chain.redirects > 0 && trial->item.failure == failure;
        host->kept_until = trial->chain.redirects > 0 ? now + KEPT_MS : host->kept_until;
        const bool usable =
            origins_note_unreached(&host->origins, url, finding, trial->look, seen, now);
        trial->item.failure = usable ? failure : trial->item.failure;
        return usable;
    }
    if (finding->cause == CAUSE_URL) {
        origins_note_answer(&host->origins, url);
    } else if (finding->cause != CAUSE_POLICY) {
        const uint64_t until = now + finding->wait_ms + 1;
        host->wants_get |= finding->cause == CAUSE_SILENCE; // Some servers never answer HEAD.
        if (origins_note_strike(&host->origins, url, finding, trial->asked_at, now)) {
            host->kept_until = now + LONGEST_WAIT_MS + KEPT_MS;
        } else if (finding->wait_ms <= LONGEST_WAIT_MS && until > host->not_before) {
            host->not_before = until;
        }
    }
    return true;
}

// A server that speaks no TLS fails the handshake. One with a bad certificate does speak it.
static bool may_serve_only_http(const check_trial *trial, const check_finding *finding) {
    return trial->item.lacks_scheme && !trial->use_http && trial->chain.redirects == 0 &&
           (finding->cause == CAUSE_UNREACHED || finding->cause == CAUSE_SILENCE) &&
           finding->phase < HF_CALL_SENDING && finding->phase != HF_CALL_RESOLVING &&
           finding->error != HF_ERROR_DNS && finding->error != HF_ERROR_CERTIFICATE;
}

// A URL with no scheme is dead only if it is so under both.
static void weigh_https(const check_trial *trial, check_finding *finding) {
    const check_finding *const https = &trial->over_https;
    if (https->verdict == VERDICT_DEAD) {
        finding->provisional |= https->provisional && finding->verdict == VERDICT_DEAD;
        return;
    }
    // A TLS port answers plain text with 400. A named port that answers otherwise has no https.
    const bool serves_http = finding->phase >= HF_CALL_SENDING && finding->status != 400;
    const hf_span origin = origin_of(hf_request_url(trial->chain.first));
    const bool names_port = span_has(span_last_piece(origin, "/]"), ':');
    const bool has_no_https = serves_http && names_port && https->error == HF_ERROR_TLS;
    if (!serves_http || (finding->verdict == VERDICT_DEAD && !has_no_https)) {
        *finding = *https;
        finding->message = "https failed in this way, and http does not serve it";
    }
}

next_step conclude(check_trial *trial, check_finding *finding, unsigned retries) {
    spool_item *const item = &trial->item;
    trial->look = LOOK_USUAL;
    if (finding->verdict == VERDICT_ALIVE || finding->wait_ms > LONGEST_WAIT_MS) {
        return NEXT_ROW;
    }
    if (may_serve_only_http(trial, finding)) {
        trial->use_http = true;
        trial->over_https = *finding;
        return NEXT_ATTEMPT;
    }
    if (!item->use_get && finding->phase >= HF_CALL_SENDING && !finding->foregone) {
        item->use_get = true;
        if (finding->cause == CAUSE_SILENCE) {
            item->retries++; // This is its second wait.
        }
        return NEXT_ATTEMPT;
    }
    if (trial->use_http) {
        weigh_https(trial, finding);
    }
    if (finding->provisional) {
        if (item->parks <
            (finding->cause == CAUSE_OURS ? MOST_PARKS_FOR_OUR_TROUBLE : MOST_PARKS)) {
            item->parks++;
            return NEXT_PARK;
        }
        finding->reason = is_missing_name(finding) ? REASON_RESOLVER : finding->reason;
        finding->verdict = VERDICT_UNKNOWN;
    } else if (finding->transient && item->retries < retries) {
        item->retries++;
        return NEXT_PARK;
    }
    return NEXT_ROW;
}
