#include "fuzz/client/hosts.h"

#include "fuzz/client/texts.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <idn2.h>
#include <net/if.h>
#include <stdio.h>
#include <strings.h>

// Stands in for the C library's, so that an input reads the same on every machine.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
unsigned if_nametoindex(const char *name) {
    return name[0] == 'e' ? (unsigned)strlen(name) : 0;
}

static bool consists_of(const char *text, const char *punctuation) {
    while (isalnum((uint8_t)*text) || (*text != '\0' && strchr(punctuation, *text) != NULL)) {
        text++;
    }
    return *text == '\0';
}

static uint64_t read_part(const char *part) {
    if (strncasecmp(part, "0x", 2) == 0) {
        return part[2] == '\0' ? 0 : texts_number(part + 2, 16);
    }
    return texts_number(part, part[0] == '0' ? 8 : 10);
}

static hf_address read_ipv4(char *rest) {
    uint64_t value = 0;
    for (unsigned bits_left = 32; rest != NULL; bits_left -= 8) {
        const uint64_t part = read_part(strsep(&rest, "."));
        const unsigned width = rest == NULL ? bits_left : 8;
        if (bits_left == 0 || part >> width != 0) {
            return (hf_address){0};
        }
        value = value << width | part;
    }
    return (hf_address){.bytes = {(uint8_t)(value >> 24), (uint8_t)(value >> 16),
                                  (uint8_t)(value >> 8), (uint8_t)value},
                        .size = 4};
}

static hf_address read_ipv6(char *text) {
    hf_address address = {.size = 16};
    const bool plain = strlen(text) <= 255 && consists_of(text, ":.%-_");
    const bool zoned = strchr(text, '%') != NULL;
    const char *const zone = texts_cut(text, '%');
    const uint64_t number = texts_number(zone, 10);
    address.scope = number <= UINT32_MAX ? (uint32_t)number : if_nametoindex(zone);
    return plain && zoned == (address.scope != 0) && inet_pton(AF_INET6, text, address.bytes) == 1
               ? address
               : (hf_address){0};
}

hf_address hosts_read_address(const char *text) {
    char *const copy = texts_string(hf_string(text));
    return strchr(copy, ':') != NULL ? read_ipv6(copy) : read_ipv4(copy);
}

bool hosts_same_address(const hf_address *left, const hf_address *right) {
    return left->size == right->size && left->scope == right->scope &&
           memcmp(left->bytes, right->bytes, sizeof left->bytes) == 0;
}

// RFC 5952 section 4: the first of the longest runs of two or more zero groups is left out.
static const char *spell_ipv6(const uint8_t *bytes) {
    size_t gap = 8;
    size_t gap_size = 1;
    for (size_t group = 0, run = 0; group < 8; group++) {
        run = (bytes[2 * group] | bytes[2 * group + 1]) == 0 ? run + 1 : 0;
        if (run > gap_size) {
            gap = group + 1 - run;
            gap_size = run;
        }
    }
    for (size_t group = 0; group < 8; group += group == gap ? gap_size : 1) {
        char text[sizeof ":ffff"];
        snprintf(text, sizeof text, group == 0 || group == gap + gap_size ? "%x" : ":%x",
                 bytes[2 * group] * 256U + bytes[2 * group + 1]);
        texts_put_string(group == gap ? "::" : text);
    }
    return texts_string(texts_finish());
}

const char *hosts_read_bracketed(char *inside, hf_address *address) {
    if (strlen(inside) > 255) {
        return NULL;
    }
    char *const zone = strchrnul(inside, '%');
    if (strlen(zone) > 3 && zone[1] == '2' && zone[2] == '5') {
        memmove(zone + 1, zone + 3, strlen(zone + 2));
    }
    *address = hosts_read_address(inside);
    return address->size == 16 ? spell_ipv6(address->bytes) : NULL;
}

// libidn2 maps the label. What is read again is the choice between its two modes.
static bool put_label(const char *label) {
    static const char *const deviations[] = {"\xc3\x9f", "\xe1\xba\x9e", "\xcf\x82", "\xe2\x80\x8c",
                                             "\xe2\x80\x8d"};
    const char *end = label;
    while (*end != '\0' && isascii((uint8_t)*end)) {
        end++;
    }
    if (*end == '\0') {
        texts_put_string(label);
        return true;
    }
    char *ascii = NULL;
    int result = idn2_to_ascii_8z(label, &ascii, IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL);
    bool again = result == IDN2_DISALLOWED || result == IDN2_UNASSIGNED;
    for (size_t index = 0; index < sizeof deviations / sizeof *deviations; index++) {
        again = again && strstr(label, deviations[index]) == NULL;
    }
    result = again ? idn2_to_ascii_8z(label, &ascii, IDN2_NFC_INPUT | IDN2_TRANSITIONAL) : result;
    if (result == IDN2_OK) {
        texts_put_string(ascii);
        idn2_free(ascii);
    }
    return result == IDN2_OK;
}

static bool is_dns_name(char *rest) {
    bool valid = strlen(rest) <= 253;
    const char *label = "";
    while (valid && rest != NULL) {
        label = strsep(&rest, ".");
        valid = *label != '\0' && strlen(label) <= 63;
    }
    const bool hexadecimal = strncmp(label, "0x", 2) == 0;
    label += hexadecimal ? 2 : 0;
    return valid && label[strspn(label, hexadecimal ? "0123456789abcdef" : "0123456789")] != '\0';
}

const char *hosts_read_name(char *text, hf_address *address) {
    bool mapped = true;
    while (mapped && text != NULL) {
        mapped = put_label(strsep(&text, "."));
        texts_put_string(text != NULL ? "." : "");
    }
    char *const host = texts_string(texts_finish());
    if (!mapped || *host == '\0' || !consists_of(host, ".-_")) {
        return NULL;
    }
    size_t size = 0;
    for (; host[size] != '\0'; size++) {
        host[size] = (char)tolower((uint8_t)host[size]);
    }
    char *const unrooted = texts_string((hf_span){host, size - (host[size - 1] == '.')});
    *address = hosts_read_address(unrooted);
    if (address->size == 0) {
        return is_dns_name(unrooted) ? host : NULL;
    }
    for (size_t index = 0; index < 4; index++) {
        texts_put_string(index > 0 ? "." : "");
        texts_put_number(address->bytes[index]);
    }
    return texts_string(texts_finish());
}
