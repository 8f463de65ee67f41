/* What the TLS files share. They keep to the API that BoringSSL and OpenSSL 3 have in common. */
#ifndef CLIENT_IO_TLS_H
#define CLIENT_IO_TLS_H

#include "client/base/table.h"
#include "client/io/io.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

enum {
    HF_TLS_BLOCK_SIZE = 129 * 1024, /* Eight records, with their overhead. */
};

#ifdef OPENSSL_IS_BORINGSSL
typedef size_t hf_stack_index;
#else
typedef int hf_stack_index;
#endif

typedef struct hf_identity {
    X509 *certificate;
    STACK_OF(X509) * chain;
    EVP_PKEY *key;
} hf_identity;

struct hf_tls {
    SSL_CTX *context;
    BIO_METHOD *transport;
    hf_identity *identities; /* The world counts them. */
    hf_table sessions;
    hf_link session_ages; /* Least recently stored first. */
    size_t extra_session_room;
    char *spare_block;
    size_t blocks_in_use;
};

/* Ciphertext between the library and the socket. `bytes` is NULL whenever there is none. */
typedef struct hf_tls_block {
    char *bytes;
    size_t start, end;
} hf_tls_block;

struct hf_tls_link {
    SSL *ssl;
    const hf_route *route;
    const char *objection; /* To the certificate; or NULL. */
    bool refused_renegotiation;
    hf_tls_block input, output;
    bool gathering;    /* Records go into `output`, not to the socket. */
    size_t unreported; /* Plaintext that the library has taken, but no write has yet counted. */
    size_t bytes_without_data;
    hf_io read_result, write_result; /* Why the transport last said "try again". */
    hf_io ending;                    /* END or FAILED once reads are over; else DONE. */
    hf_failure failure;
};

/* RFC 6066 section 3: a server's name has no trailing dot. */
static inline hf_span hf_tls_server_name(const hf_endpoint *endpoint) {
    const hf_span host = hf_string(endpoint->host);
    return (hf_span){host.bytes, host.size - (host.bytes[host.size - 1] == '.')};
}

/* tls_context.c: whether that is why the library has just failed. */
bool hf_tls_lacked_memory(void);

/* tls_verify.c: why the certificate is not good for the endpoint, in static text; or NULL. */
const char *hf_tls_objection(X509_STORE_CTX *verification, const hf_endpoint *endpoint);

/* tls_transport.c */
BIO_METHOD *hf_tls_new_transport(void);
bool hf_tls_take_block(hf_tcp *tcp, hf_tls_block *block);
void hf_tls_drop_block(hf_tcp *tcp, hf_tls_block *block);
hf_io hf_tls_flush(hf_tcp *tcp); /* DONE means that no output is left. */

/* tls_sessions.c. hf_session_store takes the caller's reference if it returns true. */
bool hf_session_store(hf_tls *tls, hf_span key, SSL_SESSION *session);
bool hf_session_offer(hf_tls *tls, hf_span key, SSL *ssl); /* Returns whether it had one. */
void hf_sessions_forget(hf_tls *tls, hf_span key);
void hf_sessions_free(hf_tls *tls);

#endif
