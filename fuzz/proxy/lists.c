// hf_next_member, hf_has_token and hf_mark_hop_by_hop against plain references.
#include "fuzz/proxy/oracles.h"
#include "fuzz/proxy/receiver.h"

#include <stdlib.h>
#include <string.h>

enum {
    // The reference for hop-by-hop is quadratic, so a long section is sampled.
    MOST_WORK = 1 << 18,
    ROOMY_BYTES = 1 << 24,
};

static fuzz_receiver receiver;
static spec_bytes invented;

typedef enum {
    OUTSIDE,
    INSIDE,
    ESCAPED,
} quoting;

static quoting after_byte(quoting place, char byte) {
    if (place == ESCAPED) {
        return INSIDE;
    }
    if (byte == '"') {
        return place == INSIDE ? OUTSIDE : INSIDE;
    }
    return byte == '\\' && place == INSIDE ? ESCAPED : place;
}

// Takes the next member that is not empty, from `*start` on. It is empty if there is none.
static hf_span plain_member(hf_span list, size_t *start) {
    quoting place = OUTSIDE;
    for (size_t end = *start; end <= list.size; end++) {
        if (end < list.size && (list.bytes[end] != ',' || place != OUTSIDE)) {
            place = after_byte(place, list.bytes[end]);
            continue;
        }
        const hf_span member = fuzz_trimmed((hf_span){list.bytes + *start, end - *start});
        *start = end + 1;
        if (member.size > 0) {
            return member;
        }
    }
    return (hf_span){NULL, 0};
}

static void check_members(hf_span given) {
    char *const copy =
        (char *)fuzz_place(FUZZ_PLACE_HEAP, (const uint8_t *)given.bytes, given.size);
    const hf_span list = {copy, given.size};
    hf_span rest = list;
    hf_span member;
    size_t start = 0;
    for (hf_span expected; (expected = plain_member(list, &start)).size > 0;) {
        fuzz_require(hf_next_member(&rest, &member) && member.bytes == expected.bytes &&
                         member.size == expected.size,
                     "members: one is missing or wrong");
        fuzz_note_size(FUZZ_LANDMARK_LIST, expected.size);
    }
    fuzz_require(!hf_next_member(&rest, &member), "members: there is one too many");
    fuzz_unplace(FUZZ_PLACE_HEAP, (uint8_t *)copy);
}

static void check_token(const hf_section *section, hf_span name, hf_span token) {
    bool listed = false;
    for (size_t index = 0; index < section->field_count; index++) {
        const hf_field field = section->fields[index];
        const bool named = fuzz_same_name(fuzz_span_of(section, field.name), name);
        size_t start = 0;
        for (hf_span member;
             named &&
             (member = plain_member(fuzz_span_of(section, field.value), &start)).size > 0;) {
            listed = listed || fuzz_same_name(member, token);
        }
    }
    fuzz_require(hf_has_token(section, name.bytes, name.size, token.bytes, token.size) == listed,
                 "token: hf_has_token differs from a plain search");
}

// A member of one field and its near misses, under that field's name and another's. The choices are
// made on a copy of the trial, so that stored inputs keep their later ones.
static void check_tokens(fuzz_trial trial, const hf_section *section) {
    if (section->field_count == 0) {
        check_token(section, fuzz_span_of_text("a"), fuzz_span_of_text("a"));
        return;
    }
    const hf_field field = section->fields[fuzz_choose(&trial, section->field_count)];
    const hf_field other = section->fields[fuzz_choose(&trial, section->field_count)];
    const hf_span name = fuzz_span_of(section, field.name);
    const hf_span value = fuzz_span_of(section, field.value);
    size_t start = fuzz_one_in(&trial, 2) ? 0 : fuzz_choose(&trial, value.size + 1);
    const hf_span token = plain_member(value, &start);
    check_token(section, name, token);
    check_token(section, name, value);
    check_token(section, fuzz_span_of(section, other.name), token);
    if (token.size > 0) {
        char *const copy =
            (char *)fuzz_place(FUZZ_PLACE_HEAP, (const uint8_t *)token.bytes, token.size);
        copy[fuzz_choose(&trial, token.size)] ^= 'a' ^ 'A';
        check_token(section, name, (hf_span){copy, token.size});
        check_token(section, name, (hf_span){token.bytes, token.size - 1});
        fuzz_unplace(FUZZ_PLACE_HEAP, (uint8_t *)copy);
    }
    // Lengths that a narrower type would take for the true ones. No byte of them need be read.
    check_token(section, (hf_span){name.bytes, name.size + FUZZ_VAST_SIZE}, token);
    check_token(section, name, (hf_span){token.bytes, token.size + FUZZ_VAST_SIZE});
}

// Only the first member is read, so the rest can be of any size.
static void check_vast_list(void) {
    char *const bytes = (char *)fuzz_vast_region();
    bytes[0] = 'a';
    bytes[1] = ',';
    hf_span rest = {bytes, FUZZ_VAST_SIZE};
    hf_span member;
    fuzz_require(hf_next_member(&rest, &member) && member.size == 1 && rest.bytes == bytes + 2 &&
                     rest.size == FUZZ_VAST_SIZE - 2,
                 "members: a vast list is cut short");
}

static bool is_listed(hf_span name, hf_span list) {
    for (size_t start = 0, end = 0; end <= list.size; end++) {
        if (end == list.size || list.bytes[end] == ',') {
            if (fuzz_same_name(name, fuzz_trimmed((hf_span){list.bytes + start, end - start}))) {
                return true;
            }
            start = end + 1;
        }
    }
    return false;
}

static bool is_hop_by_hop(hf_span name, const hf_section *head) {
    bool listed = is_listed(name, fuzz_span_of_text("Connection, Keep-Alive, Proxy-Authenticate, "
                                                    "Proxy-Authentication-Info, "
                                                    "Proxy-Authorization, Proxy-Connection, TE, "
                                                    "Transfer-Encoding, Upgrade"));
    for (size_t index = 0; index < head->field_count; index++) {
        const hf_field field = head->fields[index];
        listed |= fuzz_same_name(fuzz_span_of(head, field.name), fuzz_span_of_text("Connection")) &&
                  is_listed(name, fuzz_span_of(head, field.value));
    }
    return listed;
}

static void check_section(fuzz_trial *trial, const hf_section *section, const hf_section *head) {
    const size_t count = section->field_count;
    hf_field_mark *const marks = count > 0 ? fuzz_allocate(count * sizeof *marks) : NULL;
    for (size_t index = 0; index < count; index++) {
        marks[index].drop = fuzz_one_in(trial, 2);
    }
    check_tokens(*trial, section);
    hf_mark_hop_by_hop(section, head, marks);
    fuzz_note_size(section == head ? FUZZ_LANDMARK_FIELDS : FUZZ_LANDMARK_TRAILERS, count);
    const size_t stride = 1 + (size_t)((uint64_t)count * head->size / MOST_WORK);
    for (size_t index = 0; index < count; index++) {
        if (index % stride != 0 && count - index > 4) {
            continue;
        }
        const hf_span name = fuzz_span_of(section, section->fields[index].name);
        fuzz_require(marks[index].drop == is_hop_by_hop(name, head),
                     "hop-by-hop: a field is marked wrongly");
    }
    free(marks);
}

static void check_stream(fuzz_trial *trial, const spec_input *stream) {
    fuzz_receiver_start(&receiver, stream);
    while (fuzz_receive(&receiver)) {
        check_section(trial, &receiver.head, &receiver.head);
        check_section(trial, &receiver.trailers, &receiver.head);
    }
}

static void invent(const char *text) {
    spec_bytes_append(&invented, text, strlen(text));
}

static void invent_many(const char *text, size_t count) {
    for (; count > 0; count--) {
        invent(text);
    }
}

// From so few pieces, names often repeat, start one another or differ in one bit.
static void invent_name(fuzz_trial *trial, size_t shared) {
    static const char *const pieces[] = {"a", "A", "b", "c", "^", "~",
                                         "-", "t", "E", "z", "Z", "0"};
    static const char *const known[] = {
        "Keep-Alive",
        "Proxy-Connection",
        "TE",
        "Upgrade",
        "Proxy-Authenticate",
        "Proxy-Authentication-Info",
        "Proxy-Authorization",
    };
    if (fuzz_one_in(trial, 16)) {
        invent(FUZZ_CHOOSE_FROM(trial, known));
        invented.length -= fuzz_one_in(trial, 4);
        return;
    }
    invent_many("n", shared);
    for (size_t left = 1 + fuzz_choose(trial, 3); left > 0; left--) {
        invent(FUZZ_CHOOSE_FROM(trial, pieces));
    }
}

static void invent_section(fuzz_trial *trial, size_t shared) {
    static const char *const separators[] = {",", ", ", "\t,,", " ", "\",", ",\""};
    if (fuzz_one_in(trial, 64)) {
        invent_many("x:\r\n", fuzz_choose_long(trial));
    }
    for (size_t lines = fuzz_choose(trial, shared > UINT16_MAX ? 4 : 12); lines > 0; lines--) {
        if (fuzz_one_in(trial, 4)) {
            invent("connectioN");
        } else {
            invent_name(trial, shared);
        }
        invent(":");
        for (size_t members = fuzz_choose(trial, 6); members > 0; members--) {
            invent_name(trial, shared);
            invent(FUZZ_CHOOSE_FROM(trial, separators));
        }
        invent("\r\n");
    }
    invent("\r\n");
}

void fuzz_check_lists(fuzz_trial *trial) {
    const spec_input *const stream = &trial->input.stream;
    const size_t start = fuzz_choose(trial, stream->length + 1);
    check_members((hf_span){(const char *)stream->bytes + start,
                            fuzz_choose(trial, stream->length - start + 1)});
    check_vast_list();
    check_stream(trial, stream);

    static const char *const pieces[] = {"a", ",", " ", "\t", "\"", "\\"};
    invented.length = 0;
    for (size_t left = 1 + fuzz_choose(trial, 12); left > 0; left--) {
        const size_t count = fuzz_one_in(trial, 128) ? fuzz_choose_long(trial) : 1;
        invent_many(FUZZ_CHOOSE_FROM(trial, pieces), count);
    }
    check_members((hf_span){(const char *)invented.data, invented.length});

    const size_t shared = fuzz_one_in(trial, 128) ? fuzz_choose_long(trial) : 0;
    const spec_limits roomy = {ROOMY_BYTES, FUZZ_ARRAY_BOUND, 1, ROOMY_BYTES, 1, ROOMY_BYTES};
    fuzz_note_size(FUZZ_LANDMARK_SHARED_NAME, shared);
    invented.length = 0;
    invent("HTTP/1.1 200\r\nTransfer-Encoding: chunked\r\n");
    invent_section(trial, shared);
    invent("0\r\n");
    invent_section(trial, shared);
    check_stream(trial,
                 &(spec_input){.bytes = invented.data, .length = invented.length, .limits = roomy});
    fuzz_require(receiver.answered == 1, "hop-by-hop: the invented response is not read");
}
