// Every known difference between hardframe and llhttp. Before adding or widening an entry, check
// our side against spec/rules.md: the difference may be our bug.
#include "fuzz/compare/peers.h"
#include "fuzz/dispute.h"
#include "fuzz/faults.h"

#include <ctype.h>
#include <inttypes.h>
#include <llhttp.h>
#include <string.h>

// ---- We refuse: faults.h has the tests that suit any peer. ----

// llhttp has matched the rest of the name, or it would have refused.
static bool starts_like_rtsp_or_ice(const fuzz_dispute *dispute) {
    return fuzz_byte_among(dispute, dispute->ours->start, "RI");
}

static bool has_other_major_version(const fuzz_dispute *dispute) {
    return fuzz_byte_among(dispute, dispute->ours->start + strlen("HTTP/"), "023456789");
}

static bool refused_at_first_fault(const fuzz_dispute *dispute) {
    const uint64_t line = fuzz_line_start(dispute, dispute->ours->offset);
    return fuzz_is_size_line(dispute, line) &&
           fuzz_size_line_fault(dispute, line) == dispute->ours->offset;
}

static bool has_empty_extension_part(const fuzz_dispute *dispute) {
    const uint64_t before = dispute->ours->offset - 1;
    return refused_at_first_fault(dispute) &&
           (fuzz_text_at(dispute, before, ";;") || fuzz_text_at(dispute, before, ";=") ||
            fuzz_text_at(dispute, before, "=;") || fuzz_text_at(dispute, before, "=\r"));
}

static bool has_quote_inside_token(const fuzz_dispute *dispute) {
    return refused_at_first_fault(dispute) && fuzz_byte_at(dispute, dispute->ours->offset) == '"' &&
           !fuzz_byte_among(dispute, dispute->ours->offset - 1, "=" FUZZ_BLANKS);
}

static bool has_coding_trailer(const fuzz_dispute *dispute) {
    return fuzz_count_fields(&dispute->theirs->trailers, "transfer-encoding") > 0;
}

// ---- llhttp refuses: each test names its error, and confirms that the input is harmless. ----

static bool error_mentions(const fuzz_dispute *dispute, const char *text) {
    return strstr(dispute->theirs->rule, text) != NULL;
}

static bool is_other_length(const fuzz_dispute *dispute, const spec_bytes *member) {
    spec_bytes digits = *member;
    while (digits.length > 1 && digits.data[0] == '0') {
        digits.data++;
        digits.length--;
    }
    char length[sizeof "18446744073709551615"];
    snprintf(length, sizeof length, "%" PRIu64, dispute->ours->content_length);
    return !fuzz_bytes_are(&digits, length);
}

static bool lengths_agree(const fuzz_dispute *dispute) {
    const spec_fields *const fields = &dispute->ours->fields;
    return dispute->ours->head_accepted && fuzz_count_fields(fields, "transfer-encoding") == 0 &&
           !fuzz_any_member(dispute, fields, "content-length", is_other_length);
}

static bool repeats_length_line(const fuzz_dispute *dispute) {
    return error_mentions(dispute, "Duplicate Content-Length") && lengths_agree(dispute);
}

static bool repeats_length_in_list(const fuzz_dispute *dispute) {
    return error_mentions(dispute, "Invalid character in Content-Length") &&
           fuzz_byte_at(dispute, dispute->theirs->offset) == ',' && lengths_agree(dispute);
}

static bool awaits_blank_line(const fuzz_dispute *dispute) {
    const uint64_t line = fuzz_line_start(dispute, dispute->theirs->offset - 1);
    return (error_mentions(dispute, "Content-Length") ||
            error_mentions(dispute, "Transfer-Encoding")) &&
           dispute->ours->verdict == SPEC_INCOMPLETE &&
           fuzz_find_text(dispute, line, "\r\n\r\n") == dispute->input->length;
}

// The blank is its only objection if the whole line, as far as it has come, fits the grammar.
static bool stopped_at_padding(const fuzz_dispute *dispute, uint64_t blank) {
    const uint64_t line = fuzz_line_start(dispute, blank);
    return fuzz_byte_among(dispute, blank, FUZZ_BLANKS) && fuzz_is_size_line(dispute, line) &&
           fuzz_size_line_fault(dispute, line) == UINT64_MAX;
}

static bool pads_chunk_size(const fuzz_dispute *dispute) {
    return error_mentions(dispute, "Invalid character in chunk size") &&
           stopped_at_padding(dispute, dispute->theirs->offset - 1);
}

// After a quoted string llhttp stops on the blank, and elsewhere just past it.
static bool pads_extension(const fuzz_dispute *dispute) {
    return error_mentions(dispute, "Invalid character in chunk extensions") &&
           stopped_at_padding(dispute,
                              dispute->theirs->offset - !error_mentions(dispute, "quote value"));
}

static bool follows_close(const fuzz_dispute *dispute) {
    return error_mentions(dispute, "Data after `Connection: close`") && dispute->peer_has_closed &&
           dispute->theirs->offset == fuzz_skip(dispute, dispute->previous_end, "\r\n") + 1;
}

static bool has_unknown_method(const fuzz_dispute *dispute) {
#define WITH_SPACE(number, name, text) #text " ",
    static const char *const known[] = {HTTP_METHOD_MAP(WITH_SPACE)};
    for (size_t index = 0; index < sizeof known / sizeof *known; index++) {
        if (fuzz_request_starts(dispute, known[index])) {
            return false;
        }
    }
    const uint64_t end = fuzz_method_end(dispute);
    return error_mentions(dispute, "method") && end > dispute->ours->start &&
           (end == dispute->input->length || fuzz_byte_at(dispute, end) == ' ');
}

static bool has_non_letter_in_scheme(const fuzz_dispute *dispute) {
    return error_mentions(dispute, "url schema") && dispute->ours->head_accepted &&
           dispute->theirs->offset < fuzz_authority_start(dispute) &&
           fuzz_byte_among(dispute, dispute->theirs->offset, FUZZ_DIGITS "+-.");
}

static bool target_awaits_blank_line(const fuzz_dispute *dispute) {
    const uint64_t end = fuzz_target_end(dispute);
    return error_mentions(dispute, " url") && dispute->theirs->offset <= end + 1 &&
           end > fuzz_method_end(dispute) + 1 &&
           (end == dispute->input->length || fuzz_byte_at(dispute, end) == ' ') &&
           dispute->ours->verdict == SPEC_INCOMPLETE &&
           fuzz_section_end(dispute, end) > dispute->input->length;
}

// ---- Both accept. ----

static bool unknown_interim_announces_body(const fuzz_dispute *dispute) {
    const spec_message *const ours = dispute->ours;
    return ours->status > 103 && ours->status < 200 && fuzz_announces_body(dispute->theirs) &&
           fuzz_we_end_at_blank_line(dispute) && !ours->keep_alive;
}

static bool announces_forbidden_body(const spec_message *message) {
    return (message->status / 100 == 1 || message->status == 204) && fuzz_announces_body(message);
}

static bool bodyless_announces_body(const fuzz_dispute *dispute) {
    return dispute->theirs->keep_alive && announces_forbidden_body(dispute->theirs);
}

static bool follows_closing_interim(const fuzz_dispute *dispute) {
    return dispute->theirs->keep_alive && dispute->interim_forbids_reuse;
}

static bool is_not_token(const fuzz_dispute *dispute, const spec_bytes *member) {
    (void)dispute;
    for (size_t index = 0; index < member->length; index++) {
        if (!isgraph(member->data[index]) || strchr("\"(),/:;<=>?@[\\]{}", member->data[index])) {
            return true;
        }
    }
    return false;
}

static bool has_malformed_option(const fuzz_dispute *dispute) {
    return dispute->theirs->keep_alive &&
           fuzz_any_member(dispute, &dispute->theirs->fields, "connection", is_not_token);
}

static bool is_close(const fuzz_dispute *dispute, const spec_bytes *member) {
    (void)dispute;
    return fuzz_bytes_are(member, "close");
}

static bool ignores_close_in_1_0(const fuzz_dispute *dispute) {
    const spec_message *const theirs = dispute->theirs;
    return theirs->keep_alive && theirs->minor_version == 0 &&
           fuzz_any_member(dispute, &theirs->fields, "connection", is_close);
}

// The option that would give llhttp's answer. Only HTTP/1.0 needs `keep-alive`.
static bool explains_their_reuse(const fuzz_dispute *dispute, const spec_bytes *member) {
    return dispute->theirs->keep_alive
               ? dispute->theirs->minor_version == 0 && fuzz_bytes_are(member, "keep-alive")
               : fuzz_bytes_are(member, "close");
}

static bool is_keep_alive(const fuzz_dispute *dispute, const spec_bytes *member) {
    (void)dispute;
    return fuzz_bytes_are(member, "keep-alive");
}

// Whether our answer is the one that the head gives, without the field that llhttp obeys.
static bool we_obey_connection(const fuzz_dispute *dispute) {
    const spec_message *const theirs = dispute->theirs;
    const spec_fields *const fields = &theirs->fields;
    const bool forbidden =
        dispute->interim_forbids_reuse || dispute->ours->framing == SPEC_FRAMING_CLOSE ||
        dispute->ours->framing == SPEC_FRAMING_SWITCHED ||
        theirs->asked.method == SPEC_METHOD_CONNECT || announces_forbidden_body(theirs) ||
        fuzz_any_member(dispute, fields, "connection", is_close) ||
        fuzz_any_member(dispute, fields, "connection", is_not_token) ||
        (theirs->minor_version == 0 &&
         !fuzz_any_member(dispute, fields, "connection", is_keep_alive));
    return dispute->ours->keep_alive == !forbidden;
}

static bool obeys_proxy_connection(const fuzz_dispute *dispute) {
    return we_obey_connection(dispute) && fuzz_any_member(dispute, &dispute->theirs->fields,
                                                          "proxy-connection", explains_their_reuse);
}

static bool obeys_trailer(const fuzz_dispute *dispute) {
    const spec_fields *const trailers = &dispute->theirs->trailers;
    return we_obey_connection(dispute) &&
           (fuzz_any_member(dispute, trailers, "connection", explains_their_reuse) ||
            fuzz_any_member(dispute, trailers, "proxy-connection", explains_their_reuse));
}

static bool is_upgrade(const fuzz_dispute *dispute, const spec_bytes *member) {
    (void)dispute;
    return fuzz_bytes_are(member, "upgrade");
}

static bool asks_upgrade_in_1_0(const fuzz_dispute *dispute) {
    return dispute->theirs->asked.upgrade && dispute->theirs->minor_version == 0;
}

static bool asks_upgrade_by_proxy_connection(const fuzz_dispute *dispute) {
    const spec_fields *const fields = &dispute->theirs->fields;
    return dispute->theirs->asked.upgrade &&
           fuzz_any_member(dispute, fields, "proxy-connection", is_upgrade) &&
           !fuzz_any_member(dispute, fields, "connection", is_upgrade);
}

#define OK "HTTP/1.1 200 OK\r\n"
#define CHUNKED OK "Transfer-Encoding: chunked\r\n\r\n"
#define GET "GET / HTTP/1.1\r\n"
#define HOST "Host: a\r\n"
#define EMPTY "Content-Length: 0\r\n\r\n"

static const fuzz_entry entries[] = {
    {
        .name = "unknown-interim-with-body",
        .kind = FUZZ_FRAMED_DIFFERENTLY,
        .applies = unknown_interim_announces_body,
        .reason = "Every 1xx ends at its blank line (RFC 9112 section 6.3). llhttp knows that of "
                  "100 to 103, but reads the body that 104 to 199 announce.",
        .witness = {.wire = "HTTP/1.1 104 X\r\nContent-Length: 38\r\n\r\n" OK EMPTY},
    },

    {
        .name = "bodyless-announces-body",
        .kind = FUZZ_REUSE_DIFFERS,
        .applies = bodyless_announces_body,
        .reason = "A server that announces a body on a 204 or 1xx may send it later, so we close.",
        .witness = {.wire = "HTTP/1.1 204 No Content\r\nContent-Length: 4\r\n\r\n"},
    },
    {
        .name = "interim-forbids-reuse",
        .kind = FUZZ_REUSE_DIFFERS,
        .applies = follows_closing_interim,
        .reason = "What a 1xx says against reuse still holds for us at the final response. llhttp "
                  "judges each message alone.",
        .witness = {.wire = "HTTP/1.1 100 Continue\r\nConnection: close;\r\n\r\n" OK EMPTY},
    },
    {
        .name = "malformed-connection-option",
        .kind = FUZZ_REUSE_DIFFERS,
        .applies = has_malformed_option,
        .reason = "Another recipient may read a member that is not a token as `close`, so we "
                  "close. llhttp skips it.",
        .witness = {.wire = OK "Connection: close;\r\n" EMPTY},
        .both_directions = true,
    },
    {
        .name = "close-with-keep-alive",
        .kind = FUZZ_REUSE_DIFFERS,
        .applies = ignores_close_in_1_0,
        .reason = "`close` wins in any version (RFC 9112 section 9.3). In HTTP/1.0 llhttp looks "
                  "only for `keep-alive`.",
        .witness = {.wire = "HTTP/1.0 200 OK\r\nConnection: keep-alive, close\r\n" EMPTY},
        .both_directions = true,
    },
    {
        .name = "proxy-connection",
        .kind = FUZZ_REUSE_DIFFERS,
        .applies = obeys_proxy_connection,
        .reason = "llhttp takes Proxy-Connection for Connection. To us it is an ordinary field.",
        .witness = {.wire = OK "Proxy-Connection: close\r\n" EMPTY},
        .both_directions = true,
    },
    {
        .name = "connection-trailer",
        .kind = FUZZ_REUSE_DIFFERS,
        .applies = obeys_trailer,
        .reason = "llhttp obeys connection options in trailers. To us trailers never affect the "
                  "connection.",
        .witness = {.wire = CHUNKED "0\r\nConnection: close\r\n\r\n"},
        .both_directions = true,
    },

    {
        .name = "response-after-close",
        .kind = FUZZ_PEER_REFUSES,
        .applies = follows_close,
        .reason = "llhttp refuses all that follows a response that forbids reuse, even an interim "
                  "one, whose final response we still read.",
        .witness = {.wire = "HTTP/1.1 100 Continue\r\nConnection: close\r\n\r\n" OK EMPTY},
    },
    {
        .name = "length-repeated",
        .kind = FUZZ_PEER_REFUSES,
        .applies = repeats_length_line,
        .reason = "Equal lengths leave no doubt about the end, and RFC 9110 section 8.6 lets a "
                  "recipient merge them.",
        .witness = {.wire = OK "Content-Length: 0\r\n" EMPTY},
    },
    {
        .name = "length-list",
        .kind = FUZZ_PEER_REFUSES,
        .applies = repeats_length_in_list,
        .reason = "A list of equal lengths is what a proxy makes of repeated lines.",
        .witness = {.wire = OK "Content-Length: 1, 1\r\n\r\nx"},
    },
    {
        .name = "framing-judged-at-blank-line",
        .kind = FUZZ_PEER_REFUSES,
        .applies = awaits_blank_line,
        .reason = "llhttp judges a framing field on sight. We wait for the blank line, which this "
                  "input never reaches.",
        .witness = {.wire = OK "Content-Length: x"},
        .both_directions = true,
    },
    {
        .name = "chunk-size-padding",
        .kind = FUZZ_PEER_REFUSES,
        .applies = pads_chunk_size,
        .reason = "Real servers pad the size with blanks, which cannot change its value.",
        .witness = {.wire = CHUNKED "1 \r\nx\r\n0\r\n\r\n"},
        .both_directions = true,
    },
    {
        .name = "chunk-extension-padding",
        .kind = FUZZ_PEER_REFUSES,
        .applies = pads_extension,
        .reason = "RFC 9112 section 7.1.1 allows blanks around `;` and `=`. We allow them before "
                  "the CRLF too.",
        .witness = {.wire = CHUNKED "0; a = b\r\n\r\n"},
        .both_directions = true,
    },

    {
        .name = "leading-line-break",
        .kind = FUZZ_WE_REFUSE,
        .rule = "status-prefix",
        .applies = fuzz_starts_with_line_break,
        .reason = "llhttp skips CR and LF before a status line. To us they show that the previous "
                  "response was miscounted.",
        .witness = {.wire = "\r\n" OK EMPTY},
    },
    {
        .name = "other-protocol",
        .kind = FUZZ_WE_REFUSE,
        .rule = "status-prefix",
        .applies = starts_like_rtsp_or_ice,
        .reason = "llhttp also reads RTSP and ICE.",
        .witness = {.wire = "RTSP/1.0 200 OK\r\n" EMPTY},
    },
    {
        .name = "other-version",
        .kind = FUZZ_WE_REFUSE,
        .rule = "status-version",
        .applies = has_other_major_version,
        .reason =
            "llhttp accepts HTTP/0.9 and HTTP/2.0, and judges no version before its last digit.",
        .witness = {.wire = "HTTP/2.0 200 OK\r\n" EMPTY},
    },
    {
        .name = "code-below-100",
        .kind = FUZZ_WE_REFUSE,
        .rule = "status-code",
        .applies = fuzz_has_code_below_100,
        .reason = "llhttp accepts any three digits. A code below 100 has no class to frame it by.",
        .witness = {.wire = "HTTP/1.1 099 X\r\n" EMPTY},
    },
    {
        .name = "reason-control",
        .kind = FUZZ_WE_REFUSE,
        .rule = "reason-control",
        .applies = fuzz_refused_at_control,
        .reason = "llhttp accepts any byte but CR and LF in a reason.",
        .witness = {.wire = "HTTP/1.1 200 O\vK\r\n" EMPTY},
    },
    {
        .name = "content-length-too-large",
        .kind = FUZZ_WE_REFUSE,
        .rule = "content-length-too-large",
        .applies = fuzz_declares_over_63_bits,
        .reason = "llhttp counts to 2^64-1. A recipient with signed lengths reads the upper half "
                  "as negative.",
        .witness = {.wire = "HTTP/1.1 304 X\r\nContent-Length: 9223372036854775808\r\n\r\n"},
        .both_directions = true,
    },
    {
        .name = "transfer-encoding-http-1-0",
        .kind = FUZZ_WE_REFUSE,
        .rule = "transfer-encoding-http-1-0",
        .applies = fuzz_has_coding_in_1_0,
        .reason =
            "llhttp de-chunks HTTP/1.0, which a recipient of that version would read until close.",
        .witness = {.wire = "HTTP/1.0 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n"},
        .both_directions = true,
    },
    {
        .name = "transfer-encoding-repeated",
        .kind = FUZZ_WE_REFUSE,
        .rule = "transfer-encoding-repeated",
        .applies = fuzz_has_two_coding_lines,
        .reason = "llhttp goes by the last line. Others de-chunk twice, or not at all.",
        .witness = {.wire = OK
                    "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n"},
    },
    {
        .name = "transfer-encoding-value",
        .kind = FUZZ_WE_REFUSE,
        .rule = "transfer-encoding-value",
        .applies = fuzz_has_other_coding,
        .reason = "llhttp de-chunks a list that ends in `chunked`, and reads any other until "
                  "close. Recipients that match the whole value frame a list otherwise.",
        .witness = {.wire = OK "Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n"},
        .both_directions = true,
    },
    {
        .name = "transfer-encoding-tab",
        .kind = FUZZ_WE_REFUSE,
        .rule = "transfer-encoding-tab",
        .applies = fuzz_has_tab_after_chunked,
        .reason = "The tab is legal, but llhttp then reads until close where others de-chunk.",
        .witness = {.wire = OK "Transfer-Encoding: chunked\t\r\n\r\n0\r\n\r\n"},
    },
    {
        .name = "connection-names-length",
        .kind = FUZZ_WE_REFUSE,
        .rule = "connection-names-length",
        .applies = fuzz_connection_names_length,
        .reason = "llhttp ignores the option. A proxy that obeys it strips the length.",
        .witness = {.wire = OK "Connection: Content-Length\r\n" EMPTY},
        .both_directions = true,
    },
    {
        .name = "upgrade-not-requested",
        .kind = FUZZ_WE_REFUSE,
        .rule = "upgrade-not-requested",
        .applies = fuzz_switches_unasked,
        .reason = "llhttp is not told what the request asked for, and switches on any 101.",
        .witness = {.wire = "HTTP/1.1 101 X\r\nUpgrade: x\r\n\r\n"},
    },
    {
        .name = "upgrade-http-1-0",
        .kind = FUZZ_WE_REFUSE,
        .rule = "upgrade-http-1-0",
        .applies = fuzz_switches_in_1_0,
        .reason = "llhttp switches on any 101, though HTTP/1.0 has no upgrades.",
        .witness = {.wire = "HTTP/1.0 101 X\r\nUpgrade: x\r\n\r\n", .request = {.upgrade = true}},
    },
    {
        .name = "upgrade-field-missing",
        .kind = FUZZ_WE_REFUSE,
        .rule = "upgrade-field-missing",
        .applies = fuzz_switches_to_nothing,
        .reason = "llhttp switches on any 101, even one that names no protocol.",
        .witness = {.wire = "HTTP/1.1 101 X\r\n\r\n", .request = {.upgrade = true}},
    },
    {
        .name = "chunk-size-too-large",
        .kind = FUZZ_WE_REFUSE,
        .rule = "chunk-size-too-large",
        .applies = fuzz_has_chunk_over_31_bits,
        .reason = "llhttp counts to 2^64-1. A recipient with 32-bit sizes wraps round.",
        .witness = {.wire = CHUNKED "80000000\r\n"},
        .both_directions = true,
    },
    {
        .name = "chunk-extension-empty",
        .kind = FUZZ_WE_REFUSE,
        .rule = "chunk-extension-syntax",
        .applies = has_empty_extension_part,
        .reason = "llhttp accepts an empty name or value, which the grammar does not.",
        .witness = {.wire = CHUNKED "0;a=\r\n\r\n"},
        .both_directions = true,
    },
    {
        .name = "chunk-extension-late-quote",
        .kind = FUZZ_WE_REFUSE,
        .rule = "chunk-extension-syntax",
        .applies = has_quote_inside_token,
        .reason = "llhttp lets a quoted string start in the middle of a value, which the grammar "
                  "does not.",
        .witness = {.wire = CHUNKED "0;a=b\"c\"\r\n\r\n"},
        .both_directions = true,
    },
    {
        .name = "trailer-framing-field",
        .kind = FUZZ_WE_REFUSE,
        .rule = "trailer-framing-field",
        .applies = has_coding_trailer,
        .reason = "llhttp accepts Transfer-Encoding as a trailer. A recipient that merges trailers "
                  "into the head would pass it on.",
        .witness = {.wire = CHUNKED "0\r\nTransfer-Encoding: chunked\r\n\r\n"},
    },
    {
        .name = "head-too-large",
        .kind = FUZZ_WE_REFUSE,
        .rule = "head-too-large",
        .applies = fuzz_passes_head_limit,
        .reason = "llhttp leaves limits to its caller.",
        .witness = {.wire = OK EMPTY, .limits = {.head_bytes = 20}},
        .both_directions = true,
    },
    {
        .name = "too-many-fields",
        .kind = FUZZ_WE_REFUSE,
        .rule = "too-many-fields",
        .applies = fuzz_passes_field_limit,
        .reason = "llhttp leaves limits to its caller.",
        .witness = {.wire = OK "A: b\r\n" EMPTY, .limits = {.fields = 1}},
        .both_directions = true,
    },
    {
        .name = "too-many-interim",
        .kind = FUZZ_WE_REFUSE,
        .rule = "too-many-interim",
        .applies = fuzz_passes_interim_limit,
        .reason = "llhttp leaves limits to its caller.",
        .witness = {.wire = "HTTP/1.1 100\r\n\r\nHTTP/1.1 100\r\n\r\n",
                    .limits = {.interim_responses = 1}},
    },
    {
        .name = "chunk-line-too-long",
        .kind = FUZZ_WE_REFUSE,
        .rule = "chunk-line-too-long",
        .applies = fuzz_passes_chunk_line_limit,
        .reason = "llhttp leaves limits to its caller.",
        .witness = {.wire = CHUNKED "0;name\r\n\r\n", .limits = {.chunk_line_bytes = 4}},
        .both_directions = true,
    },
    {
        .name = "chunk-overhead-too-large",
        .kind = FUZZ_WE_REFUSE,
        .rule = "chunk-overhead-too-large",
        .applies = fuzz_could_pass_overhead_limit,
        .reason = "llhttp leaves limits to its caller.",
        .witness = {.wire = CHUNKED "0;name\r\n\r\n", .limits = {.chunk_overhead_bytes = 4}},
        .both_directions = true,
    },
    {
        .name = "trailers-too-large",
        .kind = FUZZ_WE_REFUSE,
        .rule = "trailers-too-large",
        .applies = fuzz_passes_trailer_limit,
        .reason = "llhttp leaves limits to its caller.",
        .witness = {.wire = CHUNKED "0\r\nA: b\r\n\r\n", .limits = {.trailer_bytes = 4}},
        .both_directions = true,
    },

    // Requests alone.
    {
        .name = "upgrade-in-1-0",
        .kind = FUZZ_UPGRADE_DIFFERS,
        .applies = asks_upgrade_in_1_0,
        .reason = "A server must ignore Upgrade in HTTP/1.0 (RFC 9110 section 7.8).",
        .witness = {.wire = "GET / HTTP/1.0\r\nConnection: upgrade\r\nUpgrade: a\r\n\r\n",
                    .direction = SPEC_REQUESTS},
    },
    {
        .name = "upgrade-by-proxy-connection",
        .kind = FUZZ_UPGRADE_DIFFERS,
        .applies = asks_upgrade_by_proxy_connection,
        .reason = "llhttp takes Proxy-Connection for Connection here too.",
        .witness = {.wire = GET HOST "Proxy-Connection: upgrade\r\nUpgrade: a\r\n\r\n",
                    .direction = SPEC_REQUESTS},
    },
    {
        .name = "request-after-their-close",
        .kind = FUZZ_PEER_REFUSES,
        .applies = follows_close,
        .reason =
            "llhttp refuses what follows a `close` that is not in the head's Connection field.",
        .witness = {.wire = GET HOST "Proxy-Connection: close\r\n\r\n" GET,
                    .direction = SPEC_REQUESTS},
    },
    {
        .name = "unknown-method",
        .kind = FUZZ_PEER_REFUSES,
        .applies = has_unknown_method,
        .reason = "Any token is a method (RFC 9110 section 9.1). llhttp has a list.",
        .witness = {.wire = "BREW / HTTP/1.1\r\n" HOST "\r\n", .direction = SPEC_REQUESTS},
    },
    {
        .name = "scheme-with-non-letter",
        .kind = FUZZ_PEER_REFUSES,
        .applies = has_non_letter_in_scheme,
        .reason = "llhttp allows only letters in a scheme.",
        .witness = {.wire = "GET s3://a/ HTTP/1.1\r\n" HOST "\r\n", .direction = SPEC_REQUESTS},
    },
    {
        .name = "target-judged-at-blank-line",
        .kind = FUZZ_PEER_REFUSES,
        .applies = target_awaits_blank_line,
        .reason = "llhttp judges a target's form on sight. We wait for the blank line, which this "
                  "input never reaches.",
        .witness = {.wire = "GET ?", .direction = SPEC_REQUESTS},
    },
    {
        .name = "line-breaks-before-request",
        .kind = FUZZ_WE_REFUSE,
        .rule = "request-method",
        .applies = fuzz_has_extra_line_break_in_front,
        .reason = "llhttp skips any run of CR and LF before a request. We allow one CRLF.",
        .witness = {.wire = "\r\n\r\n" GET, .direction = SPEC_REQUESTS},
    },
    {
        .name = "cr-before-request",
        .kind = FUZZ_WE_REFUSE,
        .rule = "bare-cr",
        .applies = fuzz_has_lone_cr_in_front,
        .reason = "llhttp skips any run of CR and LF before a request.",
        .witness = {.wire = "\r" GET, .direction = SPEC_REQUESTS},
    },
    {
        .name = "lf-in-request-line",
        .kind = FUZZ_WE_REFUSE,
        .rule = "bare-lf",
        .applies = fuzz_has_lone_lf_in_request_line,
        .reason =
            "llhttp skips an LF before a request, and takes one after the target for HTTP/0.9.",
        .witness = {.wire = "GET /\n", .direction = SPEC_REQUESTS},
    },
    {
        .name = "target-byte",
        .kind = FUZZ_WE_REFUSE,
        .rule = "target-byte",
        .applies = fuzz_has_wrong_target_byte,
        .reason = "llhttp accepts a fragment, and more spaces before the target.",
        .witness = {.wire = "GET /#a", .direction = SPEC_REQUESTS},
    },
    {
        .name = "request-version",
        .kind = FUZZ_WE_REFUSE,
        .rule = "request-version",
        .applies = fuzz_has_malformed_version,
        .reason = "llhttp accepts no version, more spaces before it, RTSP and ICE.",
        .witness = {.wire = "GET /\r\n\r\n", .direction = SPEC_REQUESTS},
    },
    {
        .name = "version-unsupported",
        .kind = FUZZ_WE_REFUSE,
        .rule = "version-unsupported",
        .applies = fuzz_has_other_version,
        .reason =
            "llhttp accepts HTTP/0.9 and HTTP/2.0, and judges no version before its last digit.",
        .witness = {.wire = "GET / HTTP/2.0\r\n\r\n", .direction = SPEC_REQUESTS},
    },
    {
        .name = "request-line-too-long",
        .kind = FUZZ_WE_REFUSE,
        .rule = "request-line-too-long",
        .applies = fuzz_passes_limit_in_request_line,
        .reason = "llhttp leaves limits to its caller.",
        .witness = {.wire = GET, .direction = SPEC_REQUESTS, .limits = {.head_bytes = 14}},
    },
    {
        .name = "target-form",
        .kind = FUZZ_WE_REFUSE,
        .rule = "target-form",
        .applies = fuzz_has_no_allowed_form,
        .reason = "llhttp allows `*` with any method, and checks little of a target for CONNECT.",
        .witness = {.wire = "GET * HTTP/1.1\r\n" HOST "\r\n", .direction = SPEC_REQUESTS},
    },
    {
        .name = "target-authority",
        .kind = FUZZ_WE_REFUSE,
        .rule = "target-authority",
        .applies = fuzz_has_malformed_authority,
        .reason = "llhttp checks only which bytes an authority holds, and allows a user.",
        .witness = {.wire = "GET http://b@a/ HTTP/1.1\r\n" HOST "\r\n", .direction = SPEC_REQUESTS},
    },
    {
        .name = "host-missing",
        .kind = FUZZ_WE_REFUSE,
        .rule = "host-missing",
        .applies = fuzz_lacks_host,
        .reason = "llhttp leaves Host to its caller.",
        .witness = {.wire = GET "\r\n", .direction = SPEC_REQUESTS},
    },
    {
        .name = "host-repeated",
        .kind = FUZZ_WE_REFUSE,
        .rule = "host-repeated",
        .applies = fuzz_has_two_hosts,
        .reason = "llhttp leaves Host to its caller.",
        .witness = {.wire = GET HOST HOST "\r\n", .direction = SPEC_REQUESTS},
    },
    {
        .name = "host-syntax",
        .kind = FUZZ_WE_REFUSE,
        .rule = "host-syntax",
        .applies = fuzz_has_malformed_host,
        .reason = "llhttp leaves Host to its caller.",
        .witness = {.wire = GET "Host: a/\r\n\r\n", .direction = SPEC_REQUESTS},
    },
    {
        .name = "host-mismatch",
        .kind = FUZZ_WE_REFUSE,
        .rule = "host-mismatch",
        .applies = fuzz_names_two_hosts,
        .reason = "llhttp leaves Host to its caller.",
        .witness = {.wire = "GET http://b/ HTTP/1.1\r\n" HOST "\r\n", .direction = SPEC_REQUESTS},
    },
    {
        .name = "connection-names-host",
        .kind = FUZZ_WE_REFUSE,
        .rule = "connection-names-host",
        .applies = fuzz_connection_names_host,
        .reason = "llhttp leaves Host to its caller.",
        .witness = {.wire = GET HOST "Connection: host\r\n\r\n", .direction = SPEC_REQUESTS},
    },
    {
        .name = "trailer-host",
        .kind = FUZZ_WE_REFUSE,
        .rule = "trailer-host",
        .applies = fuzz_has_host_trailer,
        .reason = "llhttp leaves Host to its caller.",
        .witness = {.wire = GET HOST "Transfer-Encoding: chunked\r\n\r\n0\r\n" HOST "\r\n",
                    .direction = SPEC_REQUESTS},
    },
    {
        .name = "connect-with-body",
        .kind = FUZZ_WE_REFUSE,
        .rule = "connect-with-body",
        .applies = fuzz_connects_with_body,
        .reason = "llhttp ignores the framing fields of CONNECT, where others read a body.",
        .witness = {.wire = "CONNECT a:1 HTTP/1.1\r\n" HOST "Content-Length: 1\r\n\r\nx",
                    .direction = SPEC_REQUESTS},
    },
    {
        .name = "transfer-encoding-tab-in-request",
        .kind = FUZZ_WE_REFUSE,
        .rule = "transfer-encoding-tab",
        .applies = fuzz_has_tab_after_chunked,
        .reason = "llhttp lets the tab pass in CONNECT, and where a later line says `chunked`.",
        .witness = {.wire = "CONNECT a:1 HTTP/1.1\r\nTransfer-Encoding: chunked\t\r\n\r\n",
                    .direction = SPEC_REQUESTS},
    },
};

const fuzz_ledger fuzz_llhttp_ledger = {
    .peer = &fuzz_llhttp_adapter,
    .scope = FUZZ_COMPARE_ALL,
    .version = "9.4.3",
    .entries = entries,
    .entry_count = sizeof entries / sizeof *entries,
};
