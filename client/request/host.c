#include "client/request/host.h"

#include "client/base/buffer.h"
#include "client/base/text.h"

#include <idn2.h>
#include <stdio.h>

enum {
    LONGEST_NAME = 253,
    LONGEST_LABEL = 63,
};

static hf_status read_ipv6(const char *text, char host[HF_HOST_SIZE], hf_address *address) {
    if (!hf_address_parse(hf_string(text), address)) {
        return HF_BAD_URL_HOST;
    }
    /* The C library writes "::ffff:1.2.3.4" where a URL has "::ffff:102:304". */
    if (strchr(hf_address_text(address, host), '.') != NULL) {
        const uint8_t *const tail = address->bytes + 12;
        snprintf(strrchr(host, ':'), sizeof ":ffff:ffff", ":%x:%x", tail[0] * 256U + tail[1],
                 tail[2] * 256U + tail[3]);
    }
    return HF_OK;
}

/* The label is in lower case, and a dot or a NUL follows it. */
static bool is_number(hf_span label) {
    return strncmp(label.bytes, "0x", 2) == 0
               ? 2 + strspn(label.bytes + 2, "0123456789abcdef") == label.size
               : strspn(label.bytes, "0123456789") == label.size;
}

static hf_status read_ascii(hf_span text, char host[HF_HOST_SIZE], hf_address *address) {
    const bool rooted = text.size > 0 && text.bytes[text.size - 1] == '.';
    hf_span name = {text.bytes, text.size - rooted};
    if (!hf_is_word(name, ".-_")) {
        return HF_BAD_URL_HOST;
    }
    if (hf_address_parse(name, address)) {
        hf_address_text(address, host);
        return HF_OK;
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): a word is not empty. */
    if (name.size > LONGEST_NAME || name.bytes[name.size - 1] == '.') {
        return HF_BAD_URL_HOST;
    }
    for (size_t index = 0; index < text.size; index++) {
        host[index] = hf_lower(text.bytes[index]);
    }
    host[text.size] = '\0';

    name.bytes = host;
    hf_span label;
    do {
        label = hf_take_until(&name, '.');
        if (label.size == 0 || label.size > LONGEST_LABEL) {
            return HF_BAD_URL_HOST;
        }
    } while (name.size > 0);
    /* "1.2.3.256" is a mistyped address, which some resolvers would read as another. */
    return is_number(label) ? HF_BAD_URL_HOST : HF_OK;
}

static bool is_ascii(hf_span text) {
    size_t index = 0;
    while (index < text.size && (uint8_t)text.bytes[index] < 0x80) {
        index++;
    }
    return index == text.size;
}

/* Whether UTS 46 has two readings of it: for a sharp s, a final sigma or a joiner. */
static bool has_deviation(const char *label) {
    return strstr(label, u8"\u00DF") || strstr(label, u8"\u1E9E") || strstr(label, u8"\u03C2") ||
           strstr(label, u8"\u200C") || strstr(label, u8"\u200D");
}

/* libidn2's non-transitional mode adds IDNA 2008's ban on symbols, which browsers do not have. Its
 * transitional mode has no ban, and gives the same answer for a label without a deviation. */
static hf_status append_label(hf_buffer *out, const char *label) {
    char *ascii = NULL;
    int result = idn2_to_ascii_8z(label, &ascii, IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL);
    if ((result == IDN2_DISALLOWED || result == IDN2_UNASSIGNED) && !has_deviation(label)) {
        result = idn2_to_ascii_8z(label, &ascii, IDN2_NFC_INPUT | IDN2_TRANSITIONAL);
    }
    if (result != IDN2_OK) {
        return result == IDN2_MALLOC ? HF_NO_RESOURCES : HF_BAD_URL_HOST;
    }
    hf_buffer_append_text(out, ascii);
    idn2_free(ascii);
    return HF_OK;
}

/* Label by label, so that the library's rules for one do not fall on its neighbours. */
static hf_status read_unicode(hf_span text, char host[HF_HOST_SIZE], hf_address *address) {
    char copy[HF_LONGEST_WRITTEN_HOST + 1];
    if (text.size >= sizeof copy) {
        return HF_BAD_URL_HOST;
    }
    *(char *)mempcpy(copy, text.bytes, text.size) = '\0';
    hf_buffer ascii = {0};
    hf_status status = HF_OK;
    for (char *rest = copy; rest != NULL && status == HF_OK;) {
        const char *const label = strsep(&rest, ".");
        if (is_ascii(hf_string(label))) {
            hf_buffer_append_text(&ascii, label);
        } else {
            status = append_label(&ascii, label);
        }
        hf_buffer_append_text(&ascii, rest != NULL ? "." : "");
    }
    if (status == HF_OK) {
        status = ascii.failed ? HF_NO_RESOURCES : read_ascii(hf_buffer_span(&ascii), host, address);
    }
    hf_buffer_free(&ascii);
    return status;
}

hf_status hf_host_parse(const char *text, char host[HF_HOST_SIZE], hf_address *address) {
    *address = (hf_address){0};
    if (strchr(text, ':') != NULL) {
        return read_ipv6(text, host, address);
    }
    const hf_span name = hf_string(text);
    return is_ascii(name) ? read_ascii(name, host, address) : read_unicode(name, host, address);
}
