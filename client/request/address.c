#include "client/request/address.h"

#include "client/base/text.h"

#include <arpa/inet.h>
#include <net/if.h>

static bool parse_zone(const char *zone, uint32_t *scope) {
    if (!hf_read_decimal(hf_string(zone), UINT32_MAX, scope)) {
        *scope = if_nametoindex(zone);
    }
    return *scope != 0;
}

/* Decimal, octal after "0", or hexadecimal after "0x". Browsers take a bare "0x" for zero, which
 * inet_aton refuses. */
static bool parse_ipv4_part(hf_span text, uint64_t *number) {
    static const char digits[] = "0123456789abcdef";
    size_t radix = text.size > 0 && text.bytes[0] == '0' ? 8 : 10;
    if (radix == 8 && text.size > 1 && hf_lower(text.bytes[1]) == 'x') {
        radix = 16;
    }
    *number = 0;
    for (size_t index = radix == 16 ? 2 : 0; index < text.size; index++) {
        const char *const digit = memchr(digits, hf_lower(text.bytes[index]), radix);
        if (digit == NULL || *number > UINT32_MAX) {
            return false;
        }
        *number = *number * radix + (uint64_t)(digit - digits);
    }
    return text.size > 0;
}

/* Each part is a byte, except that the last fills all that are left. */
static bool parse_ipv4(hf_span text, hf_address *address) {
    hf_address ipv4 = {.size = 4};
    for (size_t index = 0; index < ipv4.size; index++) {
        const size_t size = text.size;
        const hf_span part = hf_take_until(&text, '.');
        const bool last = part.size == size;
        uint64_t number = 0;
        if (!parse_ipv4_part(part, &number)) {
            return false;
        }
        for (size_t end = last ? ipv4.size : index + 1; end > index; number /= 256) {
            ipv4.bytes[--end] = (uint8_t)number;
        }
        if (number != 0) {
            return false;
        }
        if (last) {
            *address = ipv4;
            return true;
        }
    }
    return false;
}

static bool parse_ipv6(hf_span text, hf_address *address) {
    char copy[256];
    if (text.size >= sizeof copy || !hf_is_word(text, ":.%-_")) {
        return false;
    }
    *(char *)mempcpy(copy, text.bytes, text.size) = '\0';
    char *const zone = strchr(copy, '%');
    if (zone != NULL) {
        *zone = '\0';
    }
    hf_address ipv6 = {.size = sizeof ipv6.bytes};
    if (inet_pton(AF_INET6, copy, ipv6.bytes) != 1 ||
        (zone != NULL && !parse_zone(zone + 1, &ipv6.scope))) {
        return false;
    }
    *address = ipv6;
    return true;
}

bool hf_address_parse(hf_span text, hf_address *address) {
    return text.size > 0 && memchr(text.bytes, ':', text.size) != NULL ? parse_ipv6(text, address)
                                                                       : parse_ipv4(text, address);
}

const char *hf_address_text(const hf_address *address, char text[HF_ADDRESS_TEXT_SIZE]) {
    return inet_ntop(address->size == 4 ? AF_INET : AF_INET6, address->bytes, text,
                     HF_ADDRESS_TEXT_SIZE);
}
