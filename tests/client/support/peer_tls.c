/* TLS runs on memory, so that a script decides which bytes share a write. */
#include "tests/client/support/peer.h"

#include <limits.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

enum {
    PIECE = 16 * KIB,
};

struct peer_tls {
    SSL_CTX *context;
};

/* TSan cannot see the library's own atomics. Nothing blocks while it holds this. */
static pthread_mutex_t library = PTHREAD_MUTEX_INITIALIZER;

peer_tls *peer_tls_new(const char *certificate, bool only_tls_1_2) {
    peer_tls *const tls = malloc(sizeof *tls);
    SSL_CTX *const context = SSL_CTX_new(TLS_server_method());
    REQUIRE(tls != NULL && context != NULL);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/certificates/%s.pem", build_folder(), certificate);
    REQUIRE(SSL_CTX_use_certificate_chain_file(context, path) == 1);
    snprintf(path, sizeof path, "%s/certificates/%s.key", build_folder(), certificate);
    REQUIRE(SSL_CTX_use_PrivateKey_file(context, path, SSL_FILETYPE_PEM) == 1);
    REQUIRE(!only_tls_1_2 || SSL_CTX_set_max_proto_version(context, TLS1_2_VERSION) == 1);
    tls->context = context;
    return tls;
}

void peer_tls_invite_certificates(peer_tls *tls) {
    SSL_CTX_set_verify(tls->context, SSL_VERIFY_PEER, NULL);
}

void peer_tls_free(peer_tls *tls) {
    if (tls != NULL) {
        SSL_CTX_free(tls->context);
        free(tls);
    }
}

/* Ends a use of the library. */
static void collect_output(peer *to) {
    char *bytes = NULL;
    const long size = BIO_get_mem_data(SSL_get_wbio(to->ssl), &bytes);
    if (size > 0) {
        string_add(&to->output, bytes, (size_t)size);
        REQUIRE(BIO_reset(SSL_get_wbio(to->ssl)) == 1);
    }
    ERR_clear_error();
    pthread_mutex_unlock(&library);
}

static bool receive_raw(peer *from) {
    char piece[PIECE];
    const ssize_t size = recv(from->socket, piece, sizeof piece, 0);
    if (size > 0 && from->ssl != NULL) {
        REQUIRE(BIO_write(SSL_get_rbio(from->ssl), piece, (int)size) == size);
    } else if (size > 0) {
        string_add(&from->input, piece, (size_t)size);
    }
    return size > 0;
}

bool peer_shake_hands(peer *from, peer_tls *tls) {
    pthread_mutex_lock(&library);
    from->ssl = SSL_new(tls->context);
    REQUIRE(from->ssl != NULL);
    SSL_set_bio(from->ssl, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    pthread_mutex_unlock(&library);
    int error = SSL_ERROR_WANT_READ;
    while (error == SSL_ERROR_WANT_READ && receive_raw(from)) {
        pthread_mutex_lock(&library);
        error = SSL_get_error(from->ssl, SSL_accept(from->ssl));
        collect_output(from);
        /* In TLS 1.2, only a short ServerHelloDone follows the signature. */
        if (from->damages_signature && from->output.size > KIB / 2) {
            from->output.bytes[from->output.size - 32] ^= 1;
        }
        peer_flush(from, SIZE_MAX);
    }
    return error == SSL_ERROR_NONE;
}

bool peer_receive(peer *from) {
    if (from->ssl == NULL) {
        return receive_raw(from);
    }
    int error = SSL_ERROR_NONE;
    do {
        char piece[PIECE];
        pthread_mutex_lock(&library);
        const int size = SSL_read(from->ssl, piece, sizeof piece);
        error = SSL_get_error(from->ssl, size);
        collect_output(from);
        string_add(&from->input, piece, size > 0 ? (size_t)size : 0);
    } while (error == SSL_ERROR_WANT_READ && receive_raw(from));
    from->heard_close_notify = error == SSL_ERROR_ZERO_RETURN;
    return error == SSL_ERROR_NONE;
}

void peer_queue(peer *to, hf_span bytes) {
    if (to->ssl == NULL) {
        string_add(&to->output, bytes.bytes, bytes.size);
    } else if (bytes.size > 0) {
        pthread_mutex_lock(&library);
        REQUIRE(SSL_write(to->ssl, bytes.bytes, (int)bytes.size) == (int)bytes.size);
        collect_output(to);
    }
}

void peer_queue_chatter(peer *to, size_t size) {
    while (to->output.size < size) {
        pthread_mutex_lock(&library);
#ifdef OPENSSL_IS_BORINGSSL /* It cannot send tickets on demand. */
        REQUIRE(SSL_key_update(to->ssl, SSL_KEY_UPDATE_NOT_REQUESTED) == 1);
        SSL_write(to->ssl, "", 0);
#else
        REQUIRE(SSL_new_session_ticket(to->ssl) == 1 && SSL_do_handshake(to->ssl) == 1);
#endif
        collect_output(to);
    }
}

void peer_queue_close_notify(peer *to) {
    if (to->ssl != NULL) {
        pthread_mutex_lock(&library);
        SSL_shutdown(to->ssl);
        collect_output(to);
    }
}

bool peer_flush(peer *to, size_t most_bytes) {
    string *const output = &to->output;
    const size_t size = output->size < most_bytes ? output->size : most_bytes;
    if (size == 0) {
        return true;
    }
    const bool sent = send(to->socket, output->bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
    output->size -= size;
    memmove(output->bytes, output->bytes + size, output->size + 1);
    return sent;
}

void peer_free(peer *ended) {
    pthread_mutex_lock(&library);
    SSL_free(ended->ssl);
    pthread_mutex_unlock(&library);
    free(ended->input.bytes);
    free(ended->output.bytes);
}

void leave_tls_error(void) {
    REQUIRE(BIO_new_file("", "rb") == NULL && ERR_peek_error() != 0);
}
