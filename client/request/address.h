/* IP addresses. */
#ifndef CLIENT_REQUEST_ADDRESS_H
#define CLIENT_REQUEST_ADDRESS_H

#include "client/hardframe_client.h"

enum {
    HF_ADDRESS_TEXT_SIZE = 46,
    HF_MAX_ADDRESSES = 16,
};

typedef struct hf_address {
    uint8_t bytes[16];
    uint32_t scope; /* An interface's index, or 0. */
    uint8_t size;   /* 4 or 16; 0 for no address. */
} hf_address;

typedef struct hf_addresses {
    hf_address items[HF_MAX_ADDRESSES];
    size_t count;
    bool from_dns;
    bool partial; /* See hf_progress. */
} hf_addresses;

/* IPv4 in any numeric spelling ("127.1", "0x7f000001"), or IPv6 with an optional "%zone". */
bool hf_address_parse(hf_span text, hf_address *address);

/* The usual spelling, without the zone. */
const char *hf_address_text(const hf_address *address, char text[HF_ADDRESS_TEXT_SIZE]);

#endif
