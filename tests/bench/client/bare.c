/* What the kernel, the TLS library and zlib cost with next to no client around them: blocking
 * sockets, and no parsing but a search for the head's end. It serves one URL, at 127.0.0.1. */
#include "tests/bench/client/load.h"

#include <arpa/inet.h>
#include <err.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>
#include <zlib.h>

enum {
    BUFFER_SIZE = 256 << 10,
    FIRST_PIECE = 64 << 10,
};

typedef struct {
    load_lane *lane;
    int descriptor; /* 0 while it is closed. */
    bool batching;
    SSL *ssl;
    FILE *input, *output; /* stdio gives TLS many records for each system call. */
    char buffers[2][BUFFER_SIZE];
} connection;

static char request[256 + FIRST_PIECE];
static size_t request_size, first_piece;
static uint16_t port;
static int epoll;
static unsigned active;
static SSL_CTX *tls;
static SSL_SESSION *session;
static z_stream inflater;

static void require(bool good, const char *step) {
    if (!good) {
        errx(1, "cannot %s", step);
    }
}

static int keep_session(SSL *ssl, SSL_SESSION *newest) {
    (void)ssl;
    SSL_SESSION_free(session);
    session = newest;
    return 1;
}

static BIO *buffered(int descriptor, const char *mode, char *buffer, FILE **file) {
    *file = descriptor >= 0 ? fdopen(descriptor, mode) : NULL;
    require(*file != NULL && setvbuf(*file, buffer, _IOFBF, BUFFER_SIZE) == 0, "buffer");
    return BIO_new_fp(*file, BIO_CLOSE);
}

static void dial(connection *link) {
    const struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int on = 1;
    const int descriptor = socket(AF_INET, SOCK_STREAM, 0);
    struct epoll_event event = {.events = EPOLLIN | EPOLLET, .data.ptr = link};
    require(descriptor >= 0 &&
                setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
                connect(descriptor, (const struct sockaddr *)&address, sizeof address) == 0 &&
                (load.lanes == 1 || epoll_ctl(epoll, EPOLL_CTL_ADD, descriptor, &event) == 0),
            "connect");
    link->descriptor = descriptor;
    link->lane->dials++;
    if (tls != NULL) {
        link->ssl = SSL_new(tls);
        SSL_set_bio(link->ssl, buffered(descriptor, "r", link->buffers[0], &link->input),
                    buffered(dup(descriptor), "w", link->buffers[1], &link->output));
        SSL_set_session(link->ssl, session);
        require(SSL_connect(link->ssl) == 1, "shake hands");
    }
}

static void hang_up(connection *link) {
    if (tls != NULL) {
        SSL_shutdown(link->ssl);
        SSL_free(link->ssl);
    } else {
        close(link->descriptor);
    }
    link->descriptor = 0;
}

static void put(const connection *link, const char *bytes, size_t size) {
    require(size == 0 || (tls != NULL ? SSL_write(link->ssl, bytes, (int)size)
                                      : send(link->descriptor, bytes, size, 0)) == (ssize_t)size,
            "send");
}

static size_t get(const connection *link, char *bytes) {
    const ssize_t size = tls != NULL ? SSL_read(link->ssl, bytes, BUFFER_SIZE)
                                     : recv(link->descriptor, bytes, BUFFER_SIZE, 0);
    require(size > 0, "receive");
    return (size_t)size;
}

static void start_next(connection *link) {
    if (load_next(link->lane)) {
        if (link->descriptor == 0) {
            dial(link);
        }
        put(link, request, request_size);
        put(link, load.body + first_piece, load.up - first_piece);
        require(tls == NULL || fflush(link->output) == 0, "send");
        link->lane->up = load.up;
        active++;
    }
}

/* Returns whether the body is whole. */
static bool take_body(load_lane *lane, char *bytes, size_t size) {
    if (!load.gzip) {
        lane->down += size;
        return lane->down >= load.down;
    }
    static Bytef output[BUFFER_SIZE];
    inflater.next_in = (Bytef *)bytes;
    inflater.avail_in = (uInt)size;
    int result = Z_OK;
    while (result == Z_OK && inflater.avail_in > 0) {
        inflater.next_out = output;
        inflater.avail_out = sizeof output;
        result = inflate(&inflater, Z_NO_FLUSH);
    }
    lane->down = inflater.total_out;
    require(result == Z_OK || (result == Z_STREAM_END && inflateReset(&inflater) == Z_OK),
            "inflate");
    return result == Z_STREAM_END;
}

/* Waking for each packet is a cost that a client can avoid, so it is no part of the floor. */
static void wait_for_batches(connection *link) {
    const bool plenty = !load.gzip && load.down - link->lane->down > 2 * (size_t)BUFFER_SIZE;
    if (plenty != link->batching) {
        const int least = plenty ? BUFFER_SIZE : 1;
        require(setsockopt(link->descriptor, SOL_SOCKET, SO_RCVLOWAT, &least, sizeof least) == 0,
                "batch");
        link->batching = plenty;
    }
}

static void finish(connection *link) {
    static char bytes[BUFFER_SIZE];
    const size_t size = get(link, bytes);
    char *const blank = memmem(bytes, size, "\r\n\r\n", 4);
    require(blank != NULL, "find the head's end");
    link->lane->status = strtol(bytes + strlen("HTTP/1.1 "), NULL, 10);
    bool whole = take_body(link->lane, blank + 4, (size_t)(bytes + size - (blank + 4)));
    while (!whole) {
        wait_for_batches(link);
        whole = take_body(link->lane, bytes, get(link, bytes));
    }
    if (load.closing) {
        hang_up(link);
    }
    active--;
    load_done(link->lane);
    start_next(link);
}

static void prepare(void) {
    char *path = NULL;
    port = (uint16_t)strtoul(strrchr(load.first_url, ':') + 1, &path, 10);
    char length[64] = "";
    snprintf(length, load.up > 0 ? sizeof length : 0, "Content-Length: %zu\r\n", load.up);
    request_size = (size_t)snprintf(
        request, sizeof request, "%s %.99s HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nAccept: */*\r\n%s\r\n",
        load.up > 0 ? "POST" : "GET", path, port, length);
    first_piece = load.up < FIRST_PIECE ? load.up : FIRST_PIECE;
    memcpy(request + request_size, load.body, first_piece);
    request_size += first_piece;

    epoll = epoll_create1(0);
    require(inflateInit2(&inflater, 16 + MAX_WBITS) == Z_OK, "inflate");
    if (strncmp(load.first_url, "https", strlen("https")) == 0) {
        tls = SSL_CTX_new(TLS_client_method());
        SSL_CTX_set_verify(tls, SSL_VERIFY_PEER, NULL);
        SSL_CTX_set_session_cache_mode(tls, SSL_SESS_CACHE_CLIENT | SSL_SESS_CACHE_NO_INTERNAL);
        SSL_CTX_sess_set_new_cb(tls, keep_session);
        require(SSL_CTX_load_verify_locations(tls, load.ca_file, NULL) == 1 &&
                    X509_VERIFY_PARAM_set1_ip_asc(SSL_CTX_get0_param(tls), "127.0.0.1") == 1,
                "set up TLS");
    }
}

void load_run(load_lane *lanes) {
    prepare();
    connection *const links = calloc(load.lanes, sizeof *links);
    require(links != NULL, "allocate");
    for (size_t index = 0; index < load.lanes; index++) {
        links[index].lane = &lanes[index];
        start_next(&links[index]);
    }
    while (active > 0) {
        struct epoll_event events[128];
        events[0].data.ptr = links;
        const int count = load.lanes > 1 ? epoll_wait(epoll, events, 128, -1) : 1;
        for (int index = 0; index < count; index++) {
            finish(events[index].data.ptr);
        }
    }
    free(links);
}

const char *load_version(void) {
    return OpenSSL_version(OPENSSL_VERSION);
}
