#include "fuzz/diff/judge.h"

#include "fuzz/diff/rfc_framing.h"
#include "fuzz/harness/report.h"

#include <string.h>

// One message, as each side read it.
typedef struct {
    const spec_input *input;
    spec_request request;
    const spec_message *ours;
    const spec_message *theirs;
    unsigned unreported;
    size_t index;
} pair;

const char *diff_direction_name(spec_direction direction) {
    return direction == SPEC_REQUESTS ? "request" : "response";
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

// The row for `name` followed by `suffix`, or NULL.
static const diff_cause *find_cause(const char *name, const char *suffix) {
    for (const diff_cause *cause = diff_causes; cause->name != NULL; cause++) {
        if (starts_with(cause->name, name) && strcmp(cause->name + strlen(name), suffix) == 0) {
            return cause;
        }
    }
    return NULL;
}

diff_class diff_class_of(spec_direction direction, const char *cause, const char *kind,
                         size_t message) {
    diff_class class = {.cause = find_cause(cause, ""), .message = message};
    fuzz_require(class.cause != NULL, "causes: spec/choices.md lacks a row");
    snprintf(class.name, sizeof class.name, "%s/%s%s%s", diff_direction_name(direction), cause,
             kind != NULL ? "/" : "", kind != NULL ? kind : "");
    return class;
}

static diff_class class_of(const pair *both, const char *cause, const char *kind) {
    return diff_class_of(both->input->direction, cause, kind, both->index);
}

// What decides where the message ends.
static const char *kind_of(const spec_message *ours) {
    if (!spec_message_has_head(ours)) {
        return "in-head";
    }
    if (ours->framing != SPEC_FRAMING_NONE || ours->status == 0) {
        return spec_framing_name(ours->framing);
    }
    if (ours->status == 204 || ours->status == 304) {
        return ours->status == 204 ? "204" : "304";
    }
    return ours->status < 200 ? "interim" : "to-head";
}

static bool framed_alike(const pair *both, const spec_message *ours) {
    return (spec_message_differences(ours, both->theirs) & ~both->unreported &
            (SPEC_ASPECT_VERDICT | SPEC_ASPECT_BODY | SPEC_ASPECT_END)) == 0;
}

static bool start_alike(const pair *both) {
    const spec_message *const theirs = both->theirs;
    const unsigned given = (theirs->status != 0 ? SPEC_ASPECT_STATUS : 0U) |
                           (theirs->method.length > 0 ? SPEC_ASPECT_METHOD : 0U) |
                           (theirs->target.length > 0 ? SPEC_ASPECT_TARGET : 0U);
    return (spec_message_differences(both->ours, theirs) & given & ~both->unreported) == 0;
}

// Most heads that we refuse for their framing fields have one reading in the RFC. A parser that
// takes it must not share a class, and so a line of its baseline, with one that takes another.
static diff_class judge_framing_fields(const pair *both) {
    const diff_rfc_reading rfc = diff_read_as_rfc(both->input, both->request, both->ours);
    const char *rule = both->ours->rule;
    if (rfc.connects) {
        return class_of(both, "connect-with-body", NULL);
    }
    if (rfc.has_coding && starts_with(rule, "content-length-")) {
        rule = "transfer-encoding-with-length";
    }
    if (rfc.message == NULL) {
        return class_of(both, rule, NULL);
    }
    // Faulty chunks are a second cause, and empty ones with no end look like a length of 0.
    if (rfc.message->framing == SPEC_FRAMING_CHUNKED &&
        (rfc.message->verdict != SPEC_OK ||
         (rfc.message->body.length == 0 && (both->unreported & SPEC_ASPECT_END) != 0))) {
        return (diff_class){.message = both->index};
    }
    if (!framed_alike(both, rfc.message)) {
        return rfc.bodyless ? class_of(both, "framed-otherwise", "no-body")
                            : class_of(both, rule, NULL);
    }
    const diff_cause *const lawful = find_cause(rfc.bodyless ? "no-body" : rule, "/as-rfc");
    return class_of(both, lawful != NULL ? lawful->name : rule, NULL);
}

// They completed a message that we refuse.
static diff_class judge_refusal(const pair *both) {
    const spec_message *const ours = both->ours;
    if (starts_with(ours->rule, "content-length-") ||
        starts_with(ours->rule, "transfer-encoding-")) {
        return judge_framing_fields(both);
    }
    // A fault in chunks is not the cause, if they never looked for chunks.
    if (ours->head_accepted && (both->unreported & SPEC_ASPECT_BODY) == 0 &&
        both->theirs->body.length == diff_bytes_after_head(both->input, ours)) {
        return class_of(both, "framed-otherwise", kind_of(ours));
    }
    const bool in_size_line = strcmp(ours->rule, "bare-lf") == 0 && ours->head_accepted &&
                              diff_is_in_size_line(both->input, ours);
    return class_of(both, in_size_line ? "bare-lf/in-size-line" : ours->rule, NULL);
}

// The two have parted ways.
static diff_class judge_parting(const pair *both) {
    const spec_verdict theirs = both->theirs->verdict;
    if (both->ours->verdict == SPEC_OK) {
        static const char *const causes[] = {[SPEC_INCOMPLETE] = "waits",
                                             [SPEC_OK] = "framed-otherwise",
                                             [SPEC_REFUSED] = "refuses"};
        return class_of(both, causes[theirs], kind_of(both->ours));
    }
    if (theirs != SPEC_OK) {
        return (diff_class){.message = both->index};
    }
    return both->ours->verdict == SPEC_REFUSED ? judge_refusal(both)
                                               : class_of(both, "cut-short", kind_of(both->ours));
}

diff_class diff_judge(const spec_input *input, const spec_transcript *ours,
                      const spec_transcript *theirs, unsigned unreported) {
    pair both = {.input = input, .unreported = unreported};
    diff_class lesser = {0};
    size_t answered = 0;
    for (; both.index < ours->count && both.index < theirs->count; both.index++) {
        both.ours = &ours->messages[both.index];
        both.theirs = &theirs->messages[both.index];
        both.request = spec_input_request(input, answered);
        if (both.ours->verdict != SPEC_OK || !framed_alike(&both, both.ours)) {
            const diff_class class = judge_parting(&both);
            const bool serious = class.cause != NULL && class.cause->by_default;
            return serious || lesser.cause == NULL ? class : lesser;
        }
        if (lesser.cause == NULL && !start_alike(&both)) {
            lesser = class_of(&both, "start-line", NULL);
        }
        answered += !spec_message_is_interim(both.ours);
    }
    // They found a message in our last one, or after HTTP was over.
    if (both.ours != NULL && both.index < theirs->count &&
        theirs->messages[both.index].verdict == SPEC_OK) {
        return class_of(&both, "framed-otherwise", kind_of(both.ours));
    }
    return lesser.cause != NULL ? lesser : (diff_class){.message = both.index};
}
