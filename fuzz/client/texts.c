#include "fuzz/client/texts.h"

#include "fuzz/sim/oracle.h"
#include "fuzz/sim/reader.h"

#include <ctype.h>

enum {
    FORM_SIZE = 5,
    ALWAYS_ADDED = 128,
    MOST_ADDED = 1 << 18, // To all the texts of an input
};

static void **kept;
static size_t kept_count, kept_capacity;
static spec_bytes draft;
static bool long_allowed;
static size_t added;
static char strings[1 << 16]; // The models make many, and under ASan an allocation is slow
static size_t strings_size;

void texts_start(const uint8_t *data, size_t size) {
    while (kept_count > 0) {
        free(kept[--kept_count]);
    }
    size_t sum = 0;
    for (size_t index = 0; index < size; index++) {
        sum += data[index];
    }
    long_allowed = sum % 32 == 0;
    added = strings_size = 0;
}

static char *copy_of(hf_span text, size_t room) {
    char *const copy = malloc(room);
    SIM_REQUIRE("simulation", copy != NULL);
    kept = (void **)spec_grow((void *)kept, &kept_capacity, kept_count + 1, sizeof *kept);
    kept[kept_count++] = copy;
    return text.size > 0 ? memcpy(copy, text.bytes, text.size) : copy;
}

hf_span texts_keep(hf_span text) {
    return (hf_span){text.size > 0 ? copy_of(text, text.size) : NULL, text.size};
}

char *texts_string(hf_span text) {
    char *string = strings + strings_size;
    if (text.size < sizeof strings - strings_size) {
        memcpy(string, text.size > 0 ? text.bytes : "", text.size);
        strings_size += text.size + 1;
    } else {
        string = copy_of(text, text.size + 1);
    }
    string[text.size] = '\0';
    return string;
}

void texts_put(hf_span text) {
    spec_bytes_append(&draft, text.bytes, text.size);
}

void texts_put_string(const char *text) {
    texts_put(hf_string(text));
}

void texts_put_number(uint64_t number) {
    uint64_t unit = 1;
    while (number / unit >= 10) {
        unit *= 10;
    }
    for (; unit > 0; unit /= 10) {
        texts_put((hf_span){&"0123456789"[number / unit % 10], 1});
    }
}

hf_span texts_finish(void) {
    const hf_span text = texts_keep(sim_span(&draft));
    draft.length = 0;
    return text;
}

static void repeat(const uint8_t *form) {
    const size_t unit = form[2] / 32U + 1;
    const size_t count = (form[3] * 256U + form[4]) % (long_allowed ? MOST_ADDED : ALWAYS_ADDED);
    if (unit > draft.length || added + count > MOST_ADDED) {
        return;
    }
    added += count;
    const size_t start = draft.length - unit;
    const size_t end = draft.length + count;
    draft.data = spec_grow(draft.data, &draft.capacity, end, 1);
    while (draft.length < end) {
        const size_t done = draft.length - start;
        spec_bytes_append(&draft, draft.data + start,
                          done < end - draft.length ? done : end - draft.length);
    }
}

hf_span texts_expand(hf_span compact) {
    while (compact.size >= FORM_SIZE) {
        const char *const form = memmem(compact.bytes, compact.size - 3, "\xfe*", 2);
        if (form == NULL) {
            break;
        }
        const size_t before = (size_t)(form - compact.bytes);
        texts_put((hf_span){compact.bytes, before});
        repeat((const uint8_t *)form);
        compact = (hf_span){form + FORM_SIZE, compact.size - before - FORM_SIZE};
    }
    texts_put(compact);
    return texts_finish();
}

uint64_t texts_number(const char *digits, int base) {
    static const char *const known[] = {
        [8] = "01234567", [10] = "0123456789", [16] = "0123456789abcdefABCDEF"};
    return *digits != '\0' && digits[strspn(digits, known[base])] == '\0'
               ? strtoull(digits, NULL, base)
               : UINT64_MAX;
}

char *texts_cut(char *text, char separator) {
    char *const end = strchrnul(text, separator);
    const bool found = *end != '\0';
    *end = '\0';
    return end + found;
}

hf_span texts_trimmed(hf_span text) {
    while (text.size > 0 && isblank((uint8_t)text.bytes[text.size - 1])) {
        text.size--;
    }
    while (text.size > 0 && isblank((uint8_t)text.bytes[0])) {
        text = (hf_span){text.bytes + 1, text.size - 1};
    }
    return text;
}

bool texts_lists(hf_span list, const char *member) {
    for (char *rest = texts_string(list); rest != NULL;) {
        if (sim_is_named(texts_trimmed(hf_string(strsep(&rest, ","))), member)) {
            return true;
        }
    }
    return false;
}
