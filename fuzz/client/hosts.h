// A second reading of hosts and addresses, after docs/urls.md. It shares no code with the client.
#ifndef FUZZ_CLIENT_HOSTS_H
#define FUZZ_CLIENT_HOSTS_H

#include "client/request/address.h"

// IPv4 in any spelling, or IPv6 with an optional zone. The size is 0 if it is neither.
hf_address hosts_read_address(const char *text);

// Takes a host as a URL has it, but decoded. Returns its one spelling, or NULL if it is refused.
const char *hosts_read_name(char *text, hf_address *address);
const char *hosts_read_bracketed(char *inside, hf_address *address);

bool hosts_same_address(const hf_address *left, const hf_address *right);

#endif
