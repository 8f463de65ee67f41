#include "client/request/address.h"

#include "client/base/text.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <net/if.h>

static bool parse_zone(const char *zone, uint32_t *scope) {
    if (!hf_read_decimal(hf_string(zone), UINT32_MAX, scope)) {
        *scope = if_nametoindex(zone);
    }
    return *scope != 0;
}

/* IPv4 starts with a digit, and IPv6 has a colon. Most names are neither. */
static bool may_be_address(hf_span text) {
    return text.size > 0 && (isdigit((uint8_t)text.bytes[0]) || memchr(text.bytes, ':', text.size));
}

bool hf_address_parse(hf_span text, hf_address *address) {
    char copy[256];
    /* inet_aton would stop at a space, and ignore the rest. */
    if (text.size >= sizeof copy || !may_be_address(text) || !hf_is_word(text, ".:%-_")) {
        return false;
    }
    *(char *)mempcpy(copy, text.bytes, text.size) = '\0';

    struct in_addr ipv4;
    if (inet_aton(copy, &ipv4) != 0) {
        *address = (hf_address){.size = sizeof ipv4};
        memcpy(address->bytes, &ipv4, sizeof ipv4);
        return true;
    }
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

const char *hf_address_text(const hf_address *address, char text[HF_ADDRESS_TEXT_SIZE]) {
    return inet_ntop(address->size == 4 ? AF_INET : AF_INET6, address->bytes, text,
                     HF_ADDRESS_TEXT_SIZE);
}
