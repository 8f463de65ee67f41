/* Addresses that the caller has fixed for a host and port. */
#include "client/base/text.h"
#include "client/engine/engine.h"
#include "client/request/host.h"

typedef struct pin {
    hf_entry entry;
    hf_addresses addresses;
} pin;

typedef struct pin_key {
    uint16_t port;
    char host[HF_HOST_SIZE];
} pin_key;

static hf_span bytes_of(const pin_key *key) {
    return (hf_span){(const char *)key, sizeof key->port + strlen(key->host)};
}

hf_status hf_client_pin(hf_client *client, const char *host, uint16_t port, const char *addresses) {
    pin_key key = {.port = port};
    hf_address literal;
    const hf_status status = hf_host_parse(host, key.host, &literal);
    if (status != HF_OK || port == 0) {
        return status != HF_OK ? status : HF_BAD_URL_PORT;
    }
    hf_addresses list = {0};
    hf_span rest = hf_string(addresses);
    do {
        hf_span text = hf_trimmed(hf_take_until(&rest, ','));
        if (text.size > 2 && text.bytes[0] == '[' && text.bytes[text.size - 1] == ']') {
            text = (hf_span){text.bytes + 1, text.size - 2};
        }
        if (list.count == HF_MAX_ADDRESSES || !hf_address_parse(text, &list.items[list.count])) {
            return HF_BAD_ADDRESS;
        }
        list.count++;
    } while (rest.size > 0);

    pin *pinned = (pin *)hf_table_find(&client->pins, bytes_of(&key));
    if (pinned == NULL) {
        pinned = hf_table_add(&client->pins, bytes_of(&key), sizeof *pinned);
    }
    if (pinned == NULL) {
        return HF_NO_RESOURCES;
    }
    pinned->addresses = list;
    return HF_OK;
}

const hf_addresses *hf_pinned_addresses(hf_client *client, const hf_endpoint *endpoint) {
    pin_key key = {.port = endpoint->port};
    stpcpy(key.host, endpoint->host);
    const pin *const pinned = (const pin *)hf_table_find(&client->pins, bytes_of(&key));
    return pinned != NULL ? &pinned->addresses : NULL;
}
