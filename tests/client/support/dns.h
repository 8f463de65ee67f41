/* Just enough of DNS to play a server by hand. */
#ifndef TESTS_CLIENT_SUPPORT_DNS_H
#define TESTS_CLIENT_SUPPORT_DNS_H

#include "tests/client/support/basics.h"

#include <netinet/in.h>

enum {
    DNS_TRUNCATED = 0x02,
    DNS_SERVER_FAILURE = 2,
    DNS_A = 1,
    DNS_AAAA = 28,
};

typedef struct dns_query {
    uint8_t bytes[512];
    size_t size; /* 0 if none was waiting. */
    size_t question_end;
    uint8_t type;
    struct sockaddr_in asker;
} dns_query;

dns_query take_query(int socket);
/* Adds one A record, for 127.0.0.1, that may not be cached. */
dns_query with_loopback_answer(dns_query query);
/* Sends a query back as its own answer, with these flags. */
void reflect(int socket, dns_query query, uint8_t flags, uint8_t code);

#endif
