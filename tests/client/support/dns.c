#include "tests/client/support/dns.h"

#include <string.h>

enum {
    DNS_FLAGS = 2, /* Offsets in the header. */
    DNS_ANSWER_COUNT = 6,
    DNS_HEADER = 12,
    DNS_RESPONSE = 0x80,
};

dns_query take_query(int socket) {
    dns_query query = {0};
    socklen_t size = sizeof query.asker;
    const ssize_t got = recvfrom(socket, query.bytes, sizeof query.bytes, MSG_DONTWAIT,
                                 (struct sockaddr *)&query.asker, &size);
    query.size = got > 0 ? (size_t)got : 0;
    /* Two bytes of type follow the name, and two of class. */
    const size_t name_end = DNS_HEADER + strlen((const char *)query.bytes + DNS_HEADER) + 1;
    query.type = query.bytes[name_end + 1];
    query.question_end = name_end + 4;
    return query;
}

dns_query with_loopback_answer(dns_query query) {
    static const uint8_t counts[] = {0, 1, 0, 0, 0, 0};
    static const uint8_t answer[] = {0xC0, DNS_HEADER, 0, DNS_A, 0,   1, 0, 0,
                                     0,    0,          0, 4,     127, 0, 0, 1};
    memcpy(query.bytes + DNS_ANSWER_COUNT, counts, sizeof counts);
    memcpy(query.bytes + query.question_end, answer, sizeof answer);
    query.size = query.question_end + sizeof answer;
    return query;
}

void reflect(int socket, dns_query query, uint8_t flags, uint8_t code) {
    query.bytes[DNS_FLAGS] |= DNS_RESPONSE | flags;
    query.bytes[DNS_FLAGS + 1] = code;
    REQUIRE(query.size == 0 || sendto(socket, query.bytes, query.size, 0,
                                      (struct sockaddr *)&query.asker, sizeof query.asker) > 0);
}
