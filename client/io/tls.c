/* TLS on one connection: the handshake, reads and writes. */
#include "client/io/tls.h"
#include "client/request/host.h"

#include <stdio.h>

enum {
    RECORD_SIZE = 16 * 1024,
    /* A blocked upload keeps its block. Past this many, records go one at a time, and need none. */
    MOST_BLOCKS = 32,
};

/* RFC 6066 section 3: SNI never holds an address. */
static bool name_server(SSL *ssl, const hf_endpoint *endpoint) {
    const hf_span name = hf_tls_server_name(endpoint);
    char text[HF_HOST_SIZE];
    snprintf(text, sizeof text, "%.*s", (int)name.size, name.bytes);
    return endpoint->address.size != 0 || SSL_set_tlsext_host_name(ssl, text) == 1;
}

static bool present(SSL *ssl, const hf_identity *identity) {
    return SSL_use_certificate(ssl, identity->certificate) == 1 &&
           SSL_use_PrivateKey(ssl, identity->key) == 1 && SSL_set1_chain(ssl, identity->chain) == 1;
}

static bool start(hf_tcp *tcp, const hf_route *route, bool may_resume) {
    tcp->tls = hf_tls_open(tcp->system, NULL) == HF_OK ? hf_allocate(sizeof *tcp->tls) : NULL;
    if (tcp->tls == NULL) {
        return false;
    }
    hf_tls *const tls = tcp->system->tls;
    SSL *const ssl = SSL_new(tls->context);
    tcp->tls->ssl = ssl;
    tcp->tls->route = route;
    BIO *const bio = ssl != NULL ? BIO_new(tls->transport) : NULL;
    if (bio == NULL) {
        return false;
    }
    BIO_set_data(bio, tcp);
    BIO_set_init(bio, 1);
    SSL_set_bio(ssl, bio, bio);
    SSL_set_connect_state(ssl);
    tcp->socket.offered_session = may_resume && hf_session_offer(tls, route->session_key, ssl);
    return SSL_set_app_data(ssl, tcp) == 1 && name_server(ssl, &route->endpoint) &&
           (route->identity == 0 || present(ssl, &tls->identities[route->identity - 1]));
}

/* The error queue is the thread's. SSL_get_error trusts it, so it must hold nothing older. */
static void forget_errors(void) {
    if (ERR_peek_error() != 0) {
        ERR_clear_error();
    }
    errno = 0;
}

static hf_io fail(hf_tcp *tcp, hf_error kind, const char *text) {
    tcp->socket.failure = (hf_failure){.kind = kind, .text = text != NULL ? text : "TLS error"};
    return HF_IO_FAILED;
}

static hf_io ask_library(hf_tcp *tcp, int result) {
    const hf_tls_link *const link = tcp->tls;
    const int error = SSL_get_error(link->ssl, result);
    if (error == SSL_ERROR_WANT_WRITE) {
        return link->write_result;
    }
    if (error == SSL_ERROR_WANT_READ) {
        return link->read_result != HF_IO_END
                   ? link->read_result
                   : fail(tcp, HF_ERROR_TRUNCATED,
                          "the connection closed without a TLS close_notify");
    }
    if (error == SSL_ERROR_ZERO_RETURN) {
        return HF_IO_END;
    }
    const bool lacked_memory = hf_tls_lacked_memory();
    const char *const reason = ERR_reason_error_string(ERR_peek_error());
    ERR_clear_error();
    if (lacked_memory) {
        tcp->socket.failure = HF_NO_MEMORY;
        return HF_IO_FAILED;
    }
    return fail(tcp, HF_ERROR_TLS, reason);
}

/* What a call that moved nothing means. */
static hf_io outcome(hf_tcp *tcp, int result) {
    const hf_io io = ask_library(tcp, result);
    return io != HF_IO_AGAIN && tcp->tls->refused_renegotiation
               ? fail(tcp, HF_ERROR_TLS, "the server demanded TLS renegotiation, which is refused")
               : io;
}

hf_io hf_tls_handshake(hf_socket *socket, const hf_route *route, bool may_resume) {
    hf_tcp *const tcp = (hf_tcp *)socket;
    if (tcp->tls == NULL && !start(tcp, route, may_resume)) {
        socket->failure = HF_NO_MEMORY;
        return HF_IO_FAILED;
    }
    SSL *const ssl = tcp->tls->ssl;
    forget_errors();
    const int result = SSL_do_handshake(ssl);
    if (result == 1) {
        socket->resumed = SSL_session_reused(ssl) == 1;
        /* RFC 5746 section 4.1: such a server may take our handshake for an attacker's second. */
        return SSL_version(ssl) >= TLS1_3_VERSION || SSL_get_secure_renegotiation_support(ssl) == 1
                   ? HF_IO_DONE
                   : fail(tcp, HF_ERROR_TLS, "the server allows unsafe legacy renegotiation");
    }
    const hf_io io = outcome(tcp, result);
    if (tcp->tls->objection != NULL && socket->failure.kind != HF_ERROR_RESOURCES) {
        /* Whatever became of the alert. */
        return fail(tcp, HF_ERROR_CERTIFICATE, tcp->tls->objection);
    }
    if (io == HF_IO_AGAIN) {
        return io;
    }
    if (io == HF_IO_END || socket->failure.kind == HF_ERROR_TRUNCATED) {
        return fail(tcp, HF_ERROR_TLS, "the server closed the connection");
    }
    socket->failure.kind =
        socket->failure.kind == HF_ERROR_IO ? HF_ERROR_TLS : socket->failure.kind;
    return HF_IO_FAILED;
}

bool hf_tls_holds_input(const hf_tcp *tcp) {
#ifndef OPENSSL_IS_BORINGSSL
    /* OpenSSL does not count a record's header as pending once it goes on to "read body". */
    if (strcmp(SSL_rstate_string(tcp->tls->ssl), "RB") == 0) {
        return true;
    }
#endif
    return tcp->tls->input.bytes != NULL || SSL_has_pending(tcp->tls->ssl) == 1;
}

/* Decrypts all that has come, or all that fits. An ending met after some data is kept for next
 * time. */
hf_io hf_tls_read(hf_tcp *tcp, char *bytes, size_t capacity, size_t *size) {
    hf_tls_link *const link = tcp->tls;
    *size = 0;
    while (link->ending == HF_IO_DONE && *size < capacity &&
           (tcp->readable || hf_tls_holds_input(tcp))) {
        forget_errors();
        const int result = SSL_read(link->ssl, bytes + *size, (int)(capacity - *size));
        if (result > 0) {
            *size += (size_t)result;
            link->bytes_without_data = 0;
            continue;
        }
        const hf_io io = outcome(tcp, result);
        if (io == HF_IO_AGAIN) {
            break;
        }
        link->ending = io;
        link->failure = tcp->socket.failure;
    }
    if (*size > 0) {
        return HF_IO_DONE;
    }
    if (link->ending == HF_IO_FAILED) {
        tcp->socket.failure = link->failure;
        return HF_IO_FAILED;
    }
    return link->ending == HF_IO_END ? HF_IO_END : HF_IO_AGAIN;
}

/* Gives the library one record's worth, or as many as fit in a block. It stops after each. */
static hf_io encrypt(hf_tcp *tcp, hf_span bytes) {
    hf_tls_link *const link = tcp->tls;
    link->gathering = bytes.size > RECORD_SIZE && tcp->system->tls->blocks_in_use < MOST_BLOCKS &&
                      hf_tls_take_block(tcp, &link->output);
    int result = 0;
    do {
        forget_errors();
        result = SSL_write(link->ssl, bytes.bytes + link->unreported,
                           (int)hf_least(bytes.size - link->unreported, INT32_MAX));
        link->unreported += result > 0 ? (size_t)result : 0;
    } while (result > 0 && link->gathering && link->unreported < bytes.size &&
             link->output.end + RECORD_SIZE < HF_TLS_BLOCK_SIZE);
    link->gathering = false;
    const hf_io io = result > 0 ? HF_IO_DONE : outcome(tcp, result);
    if (link->output.bytes != NULL && link->output.end == 0) {
        hf_tls_drop_block(tcp, &link->output);
    }
    return io == HF_IO_END ? fail(tcp, HF_ERROR_IO, "the server closed the connection") : io;
}

/* Plaintext counts as moved only once its ciphertext, which is never shorter, has left. So the
 * caller keeps coming back while any is held, and offers those bytes again. */
hf_io hf_tls_write(hf_tcp *tcp, hf_span bytes, size_t *size) {
    hf_tls_link *const link = tcp->tls;
    hf_io io = hf_tls_flush(tcp);
    if (io == HF_IO_DONE && link->unreported == 0 && bytes.size > 0) {
        io = encrypt(tcp, bytes);
        io = link->unreported > 0 ? hf_tls_flush(tcp) : io;
    }
    const size_t held = (size_t)hf_least(link->unreported, link->output.end - link->output.start);
    *size = (size_t)hf_least(link->unreported - held, bytes.size);
    link->unreported -= *size;
    return *size > 0 ? HF_IO_DONE : io;
}

void hf_tls_close(hf_tcp *tcp) {
    hf_tls_link *const link = tcp->tls;
    /* Held records would go first, and might complete a request that was reported as cut short. */
    if (link->ssl != NULL && link->ending != HF_IO_FAILED && link->output.bytes == NULL &&
        SSL_is_init_finished(link->ssl)) {
        SSL_shutdown(link->ssl); /* Sends close_notify if there is room, and waits for nothing. */
    }
    if (tcp->socket.offered_session && !SSL_is_init_finished(link->ssl)) {
        hf_sessions_forget(tcp->system->tls, link->route->session_key);
    }
    SSL_free(link->ssl);
    forget_errors();
    hf_tls_drop_block(tcp, &link->input);
    hf_tls_drop_block(tcp, &link->output);
    hf_deallocate(link);
}
