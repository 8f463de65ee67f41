/* The one spelling of a host that is resolved, verified, sent and used as a key. */
#ifndef CLIENT_REQUEST_HOST_H
#define CLIENT_REQUEST_HOST_H

#include "client/request/address.h"

enum {
    HF_HOST_SIZE = 256,
    HF_LONGEST_WRITTEN_HOST = 4096, /* Room for any name, in UTF-8 and percent-encoded. */
};

/* Takes a UTF-8 name or an address without brackets. Gives lower-case ASCII, and in `address` what
 * it spells, if anything. */
hf_status hf_host_parse(const char *text, char host[HF_HOST_SIZE], hf_address *address);

#endif
