/* Sessions to resume: a few for each origin, for a bounded number of origins. */
#include "client/io/tls.h"

enum {
    MOST_ORIGINS = 256,
    /* A ticket serves once, so an origin needs one for each dial of a burst. Its room grows
     * whenever a dial finds none, out of an allowance that all origins share. */
    FIRST_ROOM = 4,
    MOST_ROOM = 64,
    MOST_EXTRA_ROOM = 1024,
};

typedef struct origin_sessions {
    hf_entry entry;
    hf_link age;
    SSL_SESSION *sessions[MOST_ROOM]; /* Oldest first. */
    size_t count;
    size_t extra_room;
} origin_sessions;

static void forget(hf_tls *tls, origin_sessions *freed) {
    while (freed->count > 0) {
        SSL_SESSION_free(freed->sessions[--freed->count]);
    }
    tls->extra_session_room -= freed->extra_room;
    hf_unlink(&freed->age);
    hf_table_delete(&tls->sessions, &freed->entry);
}

static void forget_oldest(hf_tls *tls) {
    forget(tls, HF_OWNER(tls->session_ages.next, origin_sessions, age));
}

bool hf_session_store(hf_tls *tls, hf_span key, SSL_SESSION *session) {
    origin_sessions *found = (origin_sessions *)hf_table_find(&tls->sessions, key);
    if (found == NULL) {
        if (tls->sessions.count == MOST_ORIGINS) {
            forget_oldest(tls);
        }
        found = hf_table_add(&tls->sessions, key, sizeof *found);
    }
    if (found == NULL) {
        return false;
    }
    if (found->count == FIRST_ROOM + found->extra_room) {
        SSL_SESSION_free(found->sessions[0]);
        memmove(found->sessions, found->sessions + 1, --found->count * sizeof(SSL_SESSION *));
    }
    found->sessions[found->count++] = session;
    hf_unlink(&found->age);
    hf_link_before(&tls->session_ages, &found->age);
    return true;
}

bool hf_session_offer(hf_tls *tls, hf_span key, SSL *ssl) {
    origin_sessions *const found = (origin_sessions *)hf_table_find(&tls->sessions, key);
    if (found == NULL) {
        return false;
    }
    if (found->count == 0) {
        if (FIRST_ROOM + found->extra_room < MOST_ROOM &&
            tls->extra_session_room < MOST_EXTRA_ROOM) {
            found->extra_room++;
            tls->extra_session_room++;
        }
        return false;
    }
    SSL_SESSION *const newest = found->sessions[found->count - 1];
    SSL_set_session(ssl, newest);
    /* RFC 8446 appendix C.4: using a ticket twice lets an observer link the connections. */
    if (SSL_SESSION_get_protocol_version(newest) >= TLS1_3_VERSION) {
        SSL_SESSION_free(newest);
        found->count--;
    }
    return true;
}

void hf_sessions_forget(hf_tls *tls, hf_span key) {
    origin_sessions *const found = (origin_sessions *)hf_table_find(&tls->sessions, key);
    if (found != NULL) {
        forget(tls, found);
    }
}

void hf_sessions_free(hf_tls *tls) {
    while (tls->sessions.count > 0) {
        forget_oldest(tls);
    }
    hf_table_free(&tls->sessions);
}
