/*
 * TLS on one connection. The library reaches the socket only through the transport below, which:
 * - never raises SIGPIPE;
 * - moves many records with one system call;
 * - reports every end and error as "try again" and keeps the truth in the link, so that a failed
 *   write does not stop us from reading the response, and no library can call a bare EOF clean.
 */
#include "client/io/tls.h"
#include "client/request/host.h"

#include <errno.h>
#include <openssl/x509v3.h>

enum {
    RECORD_SIZE = 16 * 1024,
    BLOCK_SIZE = 129 * 1024, /* Eight records, with their overhead. */
    /* The library reads session tickets for as long as they come, and never returns meanwhile. */
    MOST_BYTES_WITHOUT_DATA = 1024 * 1024,
};

static const hf_failure no_memory = {.kind = HF_ERROR_RESOURCES, .system_error = ENOMEM};

static bool take_block(hf_tcp *tcp, hf_tls_block *block) {
    hf_tls *const tls = tcp->system->tls;
    *block = (hf_tls_block){.bytes = tls->spare_block != NULL ? tls->spare_block
                                                              : hf_reallocate(NULL, BLOCK_SIZE)};
    tls->spare_block = NULL;
    return block->bytes != NULL;
}

static void drop_block(hf_tcp *tcp, hf_tls_block *block) {
    hf_tls *const tls = tcp->system->tls;
    if (tls->spare_block == NULL) {
        tls->spare_block = block->bytes;
    } else {
        hf_deallocate(block->bytes);
    }
    *block = (hf_tls_block){0};
}

static void consume(hf_tcp *tcp, hf_tls_block *block, size_t size) {
    block->start += size;
    if (block->start == block->end) {
        drop_block(tcp, block);
    }
}

static hf_io fill_input(hf_tcp *tcp) {
    hf_tls_link *const link = tcp->tls;
    if (link->bytes_without_data > MOST_BYTES_WITHOUT_DATA) {
        tcp->socket.failure =
            (hf_failure){.kind = HF_ERROR_TLS, .text = "too many TLS records without data"};
        return HF_IO_FAILED;
    }
    if (!take_block(tcp, &link->input)) {
        tcp->socket.failure = no_memory;
        return HF_IO_FAILED;
    }
    const hf_io io = hf_tcp_read(tcp, link->input.bytes, BLOCK_SIZE, &link->input.end);
    if (io != HF_IO_DONE) {
        drop_block(tcp, &link->input);
    }
    return io;
}

static int transport_read(BIO *bio, char *bytes, int capacity) {
    hf_tcp *const tcp = BIO_get_data(bio);
    hf_tls_link *const link = tcp->tls;
    BIO_clear_retry_flags(bio);
    link->read_result = link->input.bytes != NULL ? HF_IO_DONE : fill_input(tcp);
    if (link->read_result != HF_IO_DONE) {
        BIO_set_retry_read(bio);
        return -1;
    }
    const size_t size = (size_t)hf_least((size_t)capacity, link->input.end - link->input.start);
    memcpy(bytes, link->input.bytes + link->input.start, size);
    link->bytes_without_data += size;
    consume(tcp, &link->input, size);
    return (int)size;
}

/* DONE means that no output is left. */
static hf_io flush_output(hf_tcp *tcp) {
    hf_tls_block *const output = &tcp->tls->output;
    hf_io io = HF_IO_DONE;
    while (io == HF_IO_DONE && output->bytes != NULL) {
        size_t sent = 0;
        io = hf_tcp_write(
            tcp, (hf_span){output->bytes + output->start, output->end - output->start}, &sent);
        consume(tcp, output, sent);
    }
    return io;
}

static hf_io put_output(hf_tcp *tcp, hf_span bytes, size_t *size) {
    hf_tls_block *const output = &tcp->tls->output;
    if (!tcp->tls->gathering) {
        const hf_io io = flush_output(tcp); /* An alert must not overtake gathered records. */
        return io == HF_IO_DONE ? hf_tcp_write(tcp, bytes, size) : io;
    }
    *size = (size_t)hf_least(bytes.size, BLOCK_SIZE - output->end);
    memcpy(output->bytes + output->end, bytes.bytes, *size);
    output->end += *size;
    return *size > 0 ? HF_IO_DONE : HF_IO_AGAIN;
}

static int transport_write(BIO *bio, const char *bytes, int size) {
    hf_tcp *const tcp = BIO_get_data(bio);
    size_t sent = 0;
    BIO_clear_retry_flags(bio);
    tcp->tls->write_result = put_output(tcp, (hf_span){bytes, (size_t)size}, &sent);
    if (tcp->tls->write_result != HF_IO_DONE) {
        BIO_set_retry_write(bio);
        return -1;
    }
    return (int)sent;
}

static long transport_control(BIO *bio, int command, long number, void *pointer) {
    (void)bio, (void)number, (void)pointer;
    return command == BIO_CTRL_FLUSH;
}

BIO_METHOD *hf_tls_new_transport(void) {
    BIO_METHOD *const method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "hardframe");
    if (method != NULL) {
        BIO_meth_set_read(method, transport_read);
        BIO_meth_set_write(method, transport_write);
        BIO_meth_set_ctrl(method, transport_control);
    }
    return method;
}

#if OPENSSL_VERSION_NUMBER >= 0x40000000
/* The URL's host has been checked. The library's own check would refuse real ones, like "a-.b". */
static int take_any_name(const char *name, size_t size) {
    (void)name, (void)size;
    return 1;
}
#endif

/* RFC 9525: a name or an address is matched against that kind of subjectAltName, and nothing else.
 * RFC 6066 section 3: SNI holds neither an address nor a trailing dot. */
static bool name_server(SSL *ssl, const hf_endpoint *endpoint) {
    X509_VERIFY_PARAM *const verify = SSL_get0_param(ssl);
    X509_VERIFY_PARAM_set_hostflags(verify, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS |
                                                X509_CHECK_FLAG_NEVER_CHECK_SUBJECT);
    if (endpoint->address.size != 0) {
        return X509_VERIFY_PARAM_set1_ip(verify, endpoint->address.bytes, endpoint->address.size) ==
               1;
    }
#if OPENSSL_VERSION_NUMBER >= 0x40000000
    X509_VERIFY_PARAM_set1_host_input_validation(verify, take_any_name);
#endif
    char name[HF_HOST_SIZE];
    char *end = stpcpy(name, endpoint->host);
    if (end[-1] == '.') {
        *--end = '\0';
    }
    return X509_VERIFY_PARAM_set1_host(verify, name, (size_t)(end - name)) == 1 &&
           SSL_set_tlsext_host_name(ssl, name) == 1;
}

static bool present(SSL *ssl, const hf_identity *identity) {
    return SSL_use_certificate(ssl, identity->certificate) == 1 &&
           SSL_use_PrivateKey(ssl, identity->key) == 1 && SSL_set1_chain(ssl, identity->chain) == 1;
}

static bool start(hf_tcp *tcp, const hf_security *security) {
    tcp->tls = hf_tls_open(tcp->system, NULL) == HF_OK ? hf_allocate(sizeof *tcp->tls) : NULL;
    if (tcp->tls == NULL) {
        return false;
    }
    hf_tls *const tls = tcp->system->tls;
    SSL *const ssl = SSL_new(tls->context);
    tcp->tls->ssl = ssl;
    tcp->tls->session_key = security->session_key;
    BIO *const bio = ssl != NULL ? BIO_new(tls->transport) : NULL;
    if (bio == NULL) {
        return false;
    }
    BIO_set_data(bio, tcp);
    BIO_set_init(bio, 1);
    SSL_set_bio(ssl, bio, bio);
    SSL_set_connect_state(ssl);
    SSL_set_verify(ssl, security->insecure ? SSL_VERIFY_NONE : SSL_VERIFY_PEER, NULL);
    hf_session_offer(tls, security->session_key, ssl);
    return SSL_set_app_data(ssl, tcp) == 1 && name_server(ssl, security->endpoint) &&
           (security->identity == 0 || present(ssl, &tls->identities[security->identity - 1]));
}

/* The error queue is the thread's. SSL_get_error trusts it, so it must hold nothing older. */
static void forget_errors(void) {
    if (ERR_peek_error() != 0) {
        ERR_clear_error();
    }
}

static hf_io fail(hf_tcp *tcp, hf_error kind, const char *text) {
    tcp->socket.failure = (hf_failure){.kind = kind, .text = text != NULL ? text : "TLS error"};
    return HF_IO_FAILED;
}

/* What a call that moved nothing means. */
static hf_io outcome(hf_tcp *tcp, int result) {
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
    const char *const reason = ERR_reason_error_string(ERR_peek_error());
    ERR_clear_error();
    return fail(tcp, HF_ERROR_TLS, reason);
}

/* Reasons are numbered afresh in each part of the library. */
static bool is_failed_verify(unsigned long queued) {
    const uint32_t error = (uint32_t)queued; /* BoringSSL's type. OpenSSL's codes fit it too. */
    return ERR_GET_LIB(error) == ERR_LIB_SSL &&
           ERR_GET_REASON(error) == SSL_R_CERTIFICATE_VERIFY_FAILED;
}

hf_io hf_tls_handshake(hf_socket *socket, const hf_security *security) {
    hf_tcp *const tcp = (hf_tcp *)socket;
    if (tcp->tls == NULL && !start(tcp, security)) {
        socket->failure = no_memory;
        return HF_IO_FAILED;
    }
    SSL *const ssl = tcp->tls->ssl;
    forget_errors();
    const int result = SSL_do_handshake(ssl);
    if (result == 1) {
        socket->resumed = SSL_session_reused(ssl) == 1;
        return HF_IO_DONE;
    }
    const bool unverified =
        is_failed_verify(ERR_peek_error()) || is_failed_verify(ERR_peek_last_error());
    const hf_io io = outcome(tcp, result);
    if (io == HF_IO_AGAIN && !unverified) {
        return io;
    }
    if (unverified) {
        return fail(tcp, HF_ERROR_CERTIFICATE,
                    X509_verify_cert_error_string(SSL_get_verify_result(ssl)));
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
    }
    return link->ending == HF_IO_DONE ? HF_IO_AGAIN : link->ending;
}

/* Gives the library one record's worth, or as many as fit in a block. It stops after each. */
static hf_io encrypt(hf_tcp *tcp, hf_span bytes) {
    hf_tls_link *const link = tcp->tls;
    link->gathering = bytes.size > RECORD_SIZE && take_block(tcp, &link->output);
    int result = 0;
    do {
        forget_errors();
        result = SSL_write(link->ssl, bytes.bytes + link->unreported,
                           (int)hf_least(bytes.size - link->unreported, INT32_MAX));
        link->unreported += result > 0 ? (size_t)result : 0;
    } while (result > 0 && link->gathering && link->unreported < bytes.size &&
             link->output.end + RECORD_SIZE < BLOCK_SIZE);
    link->gathering = false;
    const hf_io io = result > 0 ? HF_IO_DONE : outcome(tcp, result);
    if (link->output.bytes != NULL && link->output.end == 0) {
        drop_block(tcp, &link->output);
    }
    return io == HF_IO_END ? fail(tcp, HF_ERROR_IO, "the server closed the connection") : io;
}

/* Plaintext counts as moved only once its ciphertext, which is never shorter, has left. So the
 * caller keeps coming back while any is held, and offers those bytes again. */
hf_io hf_tls_write(hf_tcp *tcp, hf_span bytes, size_t *size) {
    hf_tls_link *const link = tcp->tls;
    hf_io io = flush_output(tcp);
    if (io == HF_IO_DONE && link->unreported == 0 && bytes.size > 0) {
        io = encrypt(tcp, bytes);
        io = link->unreported > 0 ? flush_output(tcp) : io;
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
    SSL_free(link->ssl);
    forget_errors();
    drop_block(tcp, &link->input);
    drop_block(tcp, &link->output);
    hf_deallocate(link);
}
