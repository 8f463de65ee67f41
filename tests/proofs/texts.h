// Arbitrary names, values and lists.
#ifndef TESTS_PROOFS_TEXTS_H
#define TESTS_PROOFS_TEXTS_H

#include "tests/proofs/proof.h"

#include "fields.h"
#include "tests/proofs/plain.h"

enum {
    MOST_MEMBERS = 2,
    LOOK_BEHIND =
        8, // What read_digits may read before a value. A head has more than that before any.
};

static inline hf_text any_text(size_t room) {
    const uint8_t *const bytes = ALLOCATE(room);
    const size_t length = any_size_up_to(room);
    return (hf_text){bytes + at_either_end(length, room), length};
}

// In an object that holds only it and LOOK_BEHIND bytes.
static inline hf_text any_length_value(size_t most) {
    const size_t length = any_size_up_to(most);
    const uint8_t *const bytes = ALLOCATE(LOOK_BEHIND + length);
    return (hf_text){bytes + LOOK_BEHIND, length};
}

static inline bool same_text(hf_text left, hf_text right) {
    return left.bytes == right.bytes && left.length == right.length;
}

static inline void prove_trimmed(hf_text text, hf_text item) {
    const size_t start = (size_t)(item.bytes - text.bytes);
    PROVE(start <= text.length && item.length <= text.length - start, "the result is in the text");
    PROVE(item.length == 0 ||
              (!is_whitespace(item.bytes[0]) && !is_whitespace(item.bytes[item.length - 1])),
          "no whitespace is left at either end");
    const size_t index = nondet_size();
    if (index < text.length && (index < start || index >= start + item.length)) {
        PROVE(is_whitespace(text.bytes[index]), "only whitespace is dropped");
    }
}

// All that callers rely on from hf_trim.
static inline hf_text any_part_of(hf_text text) {
    PROVE(READABLE(text.bytes, text.length), "a text lies in the input");
    const size_t end = any_size_up_to(text.length);
    const size_t start = any_size_up_to(end);
    return (hf_text){text.bytes + start, end - start};
}

// As hf_take_member, wherever the commas may be, for a list of up to MOST_MEMBERS.
static inline bool take_any_member(hf_text *list, hf_text *member) {
    static size_t taken;
    const size_t end = any_size_up_to(list->length);
    *member = any_part_of((hf_text){list->bytes, end});
    if (end == list->length) {
        return false;
    }
    taken++;
    ASSUME(taken < MOST_MEMBERS);
    *list = (hf_text){list->bytes + end + 1, list->length - end - 1};
    return true;
}

// As long as Connection, Content-Length or Transfer-Encoding, and with the same last letter.
static inline bool ends_as_framing_name(hf_text name) {
    const uint8_t last = lowered(name.bytes[name.length - 1]);
    return (name.length == sizeof "connection" - 1 && last == 'n') ||
           (name.length == sizeof "content-length" - 1 && last == 'h') ||
           (name.length == sizeof "transfer-encoding" - 1 && last == 'g');
}

// The scan lets no control into a name or value. Safety does not rest on that, but matching does.
static inline bool has_no_control(const uint8_t *bytes, size_t size) {
    bool clean = true;
    for (size_t index = 0; index < size; index++) {
        clean &= !is_control(bytes[index]);
    }
    return clean;
}

#endif
