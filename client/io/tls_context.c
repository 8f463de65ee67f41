/* The one TLS context of a client: whom it trusts, and who it can claim to be. */
#include "client/io/tls.h"

#include <openssl/pem.h>
#include <stdio.h>

/* Given as the password, this keeps the library from asking for one at the terminal. */
static char no_password[] = "";

static int on_new_session(SSL *ssl, SSL_SESSION *session) {
    const hf_tcp *const tcp = SSL_get_app_data(ssl);
    return hf_session_store(tcp->system->tls, tcp->tls->route->session_key, session);
}

static int on_certificate(X509_STORE_CTX *verification, void *unused) {
    (void)unused;
    const SSL *const ssl =
        X509_STORE_CTX_get_ex_data(verification, SSL_get_ex_data_X509_STORE_CTX_idx());
    hf_tls_link *const link = ((const hf_tcp *)SSL_get_app_data(ssl))->tls;
    if (!link->route->insecure) {
        link->objection = hf_tls_objection(verification, &link->route->endpoint);
    }
    if (link->objection != NULL && X509_STORE_CTX_get_error(verification) == X509_V_OK) {
        X509_STORE_CTX_set_error(verification, X509_V_ERR_CERT_REJECTED); /* Chooses the alert. */
    }
    return link->objection == NULL;
}

/* OpenSSL only warns the server, so the error that follows is the server's, and names no cause. */
static void on_event(const SSL *ssl, int event, int alert) {
    if (event == SSL_CB_WRITE_ALERT && (uint8_t)alert == SSL_AD_NO_RENEGOTIATION) {
        ((const hf_tcp *)SSL_get_app_data(ssl))->tls->refused_renegotiation = true;
    }
}

/* The handshake's share of the floor in tls_verify.c: no SHA-1 signature, and no small group. */
static bool choose_algorithms(SSL_CTX *context) {
#ifdef OPENSSL_IS_BORINGSSL
    /* Its own lists have SHA-1, and lack P-521 and Ed25519. */
    return SSL_CTX_set1_sigalgs_list(context, "ECDSA+SHA256:PSS+SHA256:RSA+SHA256:ed25519:"
                                              "ECDSA+SHA384:PSS+SHA384:RSA+SHA384:"
                                              "ECDSA+SHA512:PSS+SHA512:RSA+SHA512") == 1 &&
           SSL_CTX_set1_curves_list(context,
#ifdef SSL_GROUP_X25519_MLKEM768
                                    "X25519MLKEM768:"
#endif
                                    "X25519:P-256:P-384:P-521") == 1;
#else
    enum {
        LEVEL_OF_112_BITS = 2,
    };
    /* The system's configuration may ask for more, but not for less. */
    if (SSL_CTX_get_security_level(context) < LEVEL_OF_112_BITS) {
        SSL_CTX_set_security_level(context, LEVEL_OF_112_BITS);
    }
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION); /* BoringSSL's default. */
    return true;
#endif
}

static bool configure(SSL_CTX *context) {
    static const uint8_t protocols[] = "\x08http/1.1";
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                                  SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_cert_verify_callback(context, on_certificate, NULL);
    SSL_CTX_set_info_callback(context, on_event);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_CLIENT | SSL_SESS_CACHE_NO_INTERNAL);
    SSL_CTX_sess_set_new_cb(context, on_new_session);
    /* Unlike its neighbours, the ALPN setter returns 0 on success. */
    return SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) == 1 &&
           SSL_CTX_set_cipher_list(context, "DEFAULT:!3DES:!PSK") == 1 &&
           choose_algorithms(context) &&
           SSL_CTX_set_alpn_protos(context, protocols, sizeof protocols - 1) == 0;
}

/* Behind a byte order mark, BoringSSL would silently miss a file's first entry. */
static BIO *open_pem(const char *path) {
    BIO *const bio = BIO_new_file(path, "rbe");
    FILE *file = NULL;
    if (bio == NULL || BIO_get_fp(bio, &file) != 1) {
        return bio;
    }
    for (const char *mark = "\xEF\xBB\xBF"; *mark != '\0'; mark++) {
        const int byte = getc(file);
        if (byte != (uint8_t)*mark) {
            ungetc(byte, file); /* A pipe cannot seek. */
            break;
        }
    }
    return bio;
}

static bool trust(X509_STORE *store, const char *ca_file) {
    BIO *const file = open_pem(ca_file);
    STACK_OF(X509_INFO) *const entries =
        file != NULL ? PEM_X509_INFO_read_bio(file, NULL, NULL, no_password) : NULL;
    BIO_free(file);
    bool found = false;
    bool good = entries != NULL;
    for (X509_INFO *entry = NULL; good && (entry = sk_X509_INFO_shift(entries)) != NULL;) {
        found |= entry->x509 != NULL;
        good = entry->x509 == NULL || X509_STORE_add_cert(store, entry->x509) == 1;
        X509_INFO_free(entry);
    }
    sk_X509_INFO_pop_free(entries, X509_INFO_free);
    /* Whatever the caller lists is trusted, even if it is not a root. */
    return good && found && X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN) == 1;
}

/* The libraries often drop the cause of a failed allocation, and report a weak key or an unknown
 * issuer. The allocator's errno is still there. */
bool hf_tls_lacked_memory(void) {
    return errno == ENOMEM;
}

hf_status hf_tls_open(hf_system *system, const char *ca_file) {
    if (system->tls != NULL) {
        return HF_OK;
    }
    hf_tls *const tls = hf_allocate(sizeof *tls);
    if (tls == NULL) {
        return HF_NO_RESOURCES;
    }
    system->tls = tls;
    tls->sessions.seed = system->world.seed;
    hf_list_init(&tls->session_ages);
    tls->context = SSL_CTX_new(TLS_client_method());
    tls->transport = hf_tls_new_transport();
    hf_status status = HF_NO_RESOURCES;
    if (tls->context != NULL && tls->transport != NULL && configure(tls->context)) {
        errno = 0;
        const bool loaded = ca_file != NULL ? trust(SSL_CTX_get_cert_store(tls->context), ca_file)
                                            : SSL_CTX_set_default_verify_paths(tls->context) == 1;
        /* The system's store is "loaded" however much of it was lost. */
        if (!hf_tls_lacked_memory()) {
            status = loaded ? HF_OK : HF_BAD_CA_FILE;
        }
    }
    ERR_clear_error();
    if (status != HF_OK) {
        hf_tls_free(system);
    }
    return status;
}

static void free_identity(const hf_identity *identity) {
    X509_free(identity->certificate);
    sk_X509_pop_free(identity->chain, X509_free);
    EVP_PKEY_free(identity->key);
}

void hf_tls_free(hf_system *system) {
    hf_tls *const tls = system->tls;
    if (tls == NULL) {
        return;
    }
    hf_sessions_free(tls);
    for (uint32_t index = 0; index < system->world.identity_count; index++) {
        free_identity(&tls->identities[index]);
    }
    hf_deallocate(tls->identities);
    hf_deallocate(tls->spare_block);
    SSL_CTX_free(tls->context);
    BIO_meth_free(tls->transport);
    hf_deallocate(tls);
    system->tls = NULL;
}

static bool load_chain(const char *path, hf_identity *identity) {
    BIO *const file = open_pem(path);
    identity->chain = sk_X509_new_null();
    bool good = file != NULL && identity->chain != NULL;
    for (X509 *next = NULL; good && (next = PEM_read_bio_X509(file, NULL, NULL, no_password));) {
        if (identity->certificate == NULL) {
            identity->certificate = next;
        } else if (sk_X509_push(identity->chain, next) == 0) {
            X509_free(next);
            good = false;
        }
    }
    BIO_free(file);
    /* Only the end of the file may stop the reading: a damaged intermediate must not be skipped. */
    return good && identity->certificate != NULL &&
           ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
}

static bool load_key(const char *path, hf_identity *identity) {
    BIO *const file = open_pem(path);
    identity->key = file != NULL ? PEM_read_bio_PrivateKey(file, NULL, NULL, no_password) : NULL;
    BIO_free(file);
    return identity->key != NULL &&
           X509_check_private_key(identity->certificate, identity->key) == 1;
}

hf_status hf_tls_add_identity(hf_world *world, const char *certificate_file, const char *key_file) {
    hf_system *const system = (hf_system *)world;
    hf_status status = hf_tls_open(system, NULL);
    if (status != HF_OK) {
        return status;
    }
    hf_tls *const tls = system->tls;
    hf_identity *const identities =
        hf_reallocate(tls->identities, (system->world.identity_count + 1) * sizeof *identities);
    if (identities == NULL) {
        return HF_NO_RESOURCES;
    }
    tls->identities = identities;
    hf_identity identity = {0};
    if (!load_chain(certificate_file, &identity)) {
        status = HF_BAD_CERTIFICATE_FILE;
    } else if (!load_key(key_file, &identity)) {
        status = HF_BAD_KEY_FILE;
    }
    ERR_clear_error();
    if (status != HF_OK) {
        free_identity(&identity);
        return status;
    }
    identities[system->world.identity_count++] = identity;
    return HF_OK;
}

#define TEXT_OF(number) #number
#define VALUE_OF(macro) TEXT_OF(macro)

const char *hf_tls_library(void) {
#ifdef OPENSSL_IS_BORINGSSL /* It has no releases. */
    return "BoringSSL, API version " VALUE_OF(BORINGSSL_API_VERSION);
#else
    return OpenSSL_version(OPENSSL_VERSION);
#endif
}
