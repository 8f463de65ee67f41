/* Judging a server's certificate. The library builds and verifies the chain. The floor of strength
 * and the name are judged here, so that every library gives the same answer. */
#include "client/base/text.h"
#include "client/io/tls.h"

#include <glob.h>
#include <limits.h>
#include <openssl/x509v3.h>
#include <stdio.h>
#include <stdlib.h>

/* Each gives 112 bits of security: NIST SP 800-57 part 1, section 5.6.1. */
enum {
    LEAST_MODULUS_BITS = 2048,
    LEAST_CURVE_BITS = 224,
    LEAST_DIGEST_BYTES = 224 / 8,
};

static bool has_strong_key(X509 *certificate) {
    EVP_PKEY *const key = X509_get_pubkey(certificate);
    if (key == NULL) {
        return false;
    }
    const int kind = EVP_PKEY_id(key);
    const int bits = EVP_PKEY_bits(key);
    EVP_PKEY_free(key);
    const bool has_modulus =
        kind == EVP_PKEY_RSA || kind == EVP_PKEY_RSA_PSS || kind == EVP_PKEY_DSA;
    return bits >= (has_modulus ? LEAST_MODULUS_BITS : LEAST_CURVE_BITS);
}

/* RFC 4055 section 3.1: PSS names its digest in its parameters, where the default is SHA-1. */
static int digest_of_pss(const X509 *certificate) {
    const X509_ALGOR *algorithm = NULL;
    X509_get0_signature(NULL, &algorithm, certificate);
    int type = V_ASN1_UNDEF;
    const void *encoded = NULL;
    X509_ALGOR_get0(NULL, &type, &encoded, algorithm);
    if (type != V_ASN1_SEQUENCE) {
        return NID_sha1;
    }
    const uint8_t *bytes = ASN1_STRING_get0_data(encoded);
    RSA_PSS_PARAMS *const parameters =
        d2i_RSA_PSS_PARAMS(NULL, &bytes, ASN1_STRING_length(encoded));
    const int digest = parameters != NULL && parameters->hashAlgorithm != NULL
                           ? OBJ_obj2nid(parameters->hashAlgorithm->algorithm)
                           : NID_sha1;
    RSA_PSS_PARAMS_free(parameters);
    return digest;
}

static bool has_strong_signature(const X509 *certificate) {
    const int algorithm = X509_get_signature_nid(certificate);
    int digest_id = NID_undef;
    if (algorithm == NID_rsassaPss) {
        digest_id = digest_of_pss(certificate);
    } else if (OBJ_find_sigid_algs(algorithm, &digest_id, NULL) == 1 && digest_id == NID_undef) {
        return true; /* Like EdDSA, it has a digest of its own. */
    }
    const EVP_MD *const digest = EVP_get_digestbynid(digest_id);
    return digest != NULL && (long)EVP_MD_size(digest) >= LEAST_DIGEST_BYTES;
}

/* The chain ends with its anchor, which is trusted for being listed and not for its signature. */
static const char *weakness_of(STACK_OF(X509) * chain) {
    const size_t count = (size_t)sk_X509_num(chain);
    for (hf_stack_index index = 0; (size_t)index < count; index++) {
        X509 *const certificate = sk_X509_value(chain, index);
        if (!has_strong_key(certificate)) {
            return "a certificate's key is too weak: RSA needs 2048 bits, and a curve 224";
        }
        if ((size_t)index + 1 < count && !has_strong_signature(certificate)) {
            return "a certificate's signature is too weak: MD5 and SHA-1 are refused";
        }
    }
    return NULL;
}

/* RFC 9525 section 6.3: a wildcard is a whole first label, and stands for exactly one. As in curl
 * and browsers, that one may hold an underscore. Two labels must follow it. */
static bool matches_name(hf_span pattern, hf_span host) {
    if (pattern.size < 2 || memcmp(pattern.bytes, "*.", 2) != 0) {
        return hf_same_ignoring_case(pattern, host);
    }
    const hf_span domain = {pattern.bytes + 2, pattern.size - 2};
    const hf_span label = hf_take_until(&host, '.');
    return hf_is_word(label, "-_") && hf_is_word(domain, ".-") &&
           memchr(domain.bytes, '.', domain.size) != NULL && hf_same_ignoring_case(domain, host);
}

static hf_span span_of(const ASN1_STRING *text) {
    return (hf_span){(const char *)ASN1_STRING_get0_data(text), (size_t)ASN1_STRING_length(text)};
}

/* A name or an address is matched against that kind of entry, and nothing else. */
static bool matches(const GENERAL_NAME *entry, const hf_endpoint *endpoint) {
    if (endpoint->address.size == 0) {
        return entry->type == GEN_DNS &&
               matches_name(span_of(entry->d.dNSName), hf_tls_server_name(endpoint));
    }
    return entry->type == GEN_IPADD && span_of(entry->d.iPAddress).size == endpoint->address.size &&
           memcmp(span_of(entry->d.iPAddress).bytes, endpoint->address.bytes,
                  endpoint->address.size) == 0;
}

static const char *mismatch_of(const X509 *leaf, const hf_endpoint *endpoint) {
    GENERAL_NAMES *const entries = X509_get_ext_d2i(leaf, NID_subject_alt_name, NULL, NULL);
    if (entries == NULL) {
        return "name mismatch: the certificate has no subjectAltName, and a common name does not "
               "count";
    }
    bool found = false;
    for (hf_stack_index index = 0; !found && index < sk_GENERAL_NAME_num(entries); index++) {
        found = matches(sk_GENERAL_NAME_value(entries, index), endpoint);
    }
    GENERAL_NAMES_free(entries);
    return found ? NULL : "name mismatch: the host is not in the certificate's subjectAltName";
}

/* The store holds all of its file, but of its folders only what has been looked up. */
static bool is_empty(X509_STORE *store) {
    if (sk_X509_OBJECT_num(X509_STORE_get0_objects(store)) > 0) {
        return false;
    }
    const char *const chosen = getenv(X509_get_default_cert_dir_env());
    hf_span folders = hf_string(chosen != NULL ? chosen : X509_get_default_cert_dir());
    int result = GLOB_NOMATCH;
    while (result == GLOB_NOMATCH && folders.size > 0) {
        const hf_span folder = hf_take_until(&folders, ':');
        char pattern[PATH_MAX];
        snprintf(pattern, sizeof pattern, "%.*s/????????.0", (int)folder.size, folder.bytes);
        glob_t found;
        result = glob(pattern, GLOB_NOSORT, NULL, &found);
        globfree(&found);
    }
    return result == GLOB_NOMATCH;
}

static const char *cause_of(X509_STORE_CTX *verification) {
    const int error = X509_STORE_CTX_get_error(verification);
    const bool lacks_issuer = error == X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY ||
                              error == X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE;
    if ((lacks_issuer || error == X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN ||
         error == X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT) &&
        is_empty(X509_STORE_CTX_get0_store(verification))) {
        return "the trust store is empty: install ca-certificates, or name a CA file";
    }
    return lacks_issuer
               ? "unknown issuer: the server's chain lacks an intermediate certificate, or "
                 "its authority is not trusted"
               : X509_verify_cert_error_string(error);
}

const char *hf_tls_objection(X509_STORE_CTX *verification, const hf_endpoint *endpoint) {
    if (X509_verify_cert(verification) != 1) {
        return cause_of(verification);
    }
    STACK_OF(X509) *const chain = X509_STORE_CTX_get0_chain(verification);
    const char *const weakness = weakness_of(chain);
    return weakness != NULL ? weakness : mismatch_of(sk_X509_value(chain, 0), endpoint);
}
