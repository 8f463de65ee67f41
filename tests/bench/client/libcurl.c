/* libcurl at its best: the multi-socket interface on epoll, with easy handles set up once. */
#include "tests/bench/client/load.h"

#include <curl/curl.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>

static CURLM *multi;
static CURLSH *sessions;
static struct curl_slist *unwanted_fields;
static char *kept_body;
static int epoll;
static long timeout_ms = -1;
static unsigned active;

static int on_socket(CURL *easy, curl_socket_t socket, int what, void *context, void *known) {
    (void)easy, (void)context;
    struct epoll_event event = {.events = (what & CURL_POLL_IN ? EPOLLIN : 0U) |
                                          (what & CURL_POLL_OUT ? EPOLLOUT : 0U),
                                .data.fd = socket};
    if (what == CURL_POLL_REMOVE) {
        epoll_ctl(epoll, EPOLL_CTL_DEL, socket, NULL);
    } else {
        epoll_ctl(epoll, known != NULL ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, socket, &event);
        curl_multi_assign(multi, socket, &epoll);
    }
    return 0;
}

static int on_timer(CURLM *handle, long milliseconds, void *context) {
    (void)handle, (void)context;
    timeout_ms = milliseconds;
    return 0;
}

static size_t on_body(const char *bytes, size_t size, size_t count, void *context) {
    load_lane *const lane = context;
    if (kept_body != NULL && lane->down + size * count <= load.down) {
        memcpy(kept_body + lane->down, bytes, size * count);
    }
    lane->down += size * count;
    return size * count;
}

static long buffer_size(size_t body_size) {
    enum {
        SMALLEST = 16 << 10,
        LARGEST = 512 << 10,
    };
    return body_size > LARGEST ? LARGEST : body_size > SMALLEST ? (long)body_size : SMALLEST;
}

static CURL *new_easy(load_lane *lane) {
    CURL *const easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_URL, load.first_url);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, lane);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, lane);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    /* With a folder too, it would not cache the store. */
    curl_easy_setopt(easy, CURLOPT_CAINFO, load.cold ? getenv("SSL_CERT_FILE") : load.ca_file);
    curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    curl_easy_setopt(easy, CURLOPT_SSL_EC_CURVES, "X25519:P-256");
    curl_easy_setopt(easy, CURLOPT_SHARE, load.cold ? NULL : sessions);
    curl_easy_setopt(easy, CURLOPT_PROXY, load.proxy_url);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_FOLLOWLOCATION, (long)(load.redirects > 0));
    curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, load.gzip ? "gzip, deflate" : NULL);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, buffer_size(load.down));
    if (load.up > 0) {
        curl_easy_setopt(easy, CURLOPT_UPLOAD_BUFFERSIZE, buffer_size(load.up));
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)load.up);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, load.body);
        curl_easy_setopt(easy, CURLOPT_HTTPHEADER, unwanted_fields);
    }
    return easy;
}

static void report(CURL *easy, load_lane *lane, CURLcode result) {
    if (result != CURLE_OK) {
        errx(1, "%s", curl_easy_strerror(result));
    }
    curl_off_t up = 0;
    long redirects = 0;
    long dials = 0;
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &lane->status);
    curl_easy_getinfo(easy, CURLINFO_SIZE_UPLOAD_T, &up);
    curl_easy_getinfo(easy, CURLINFO_REDIRECT_COUNT, &redirects);
    curl_easy_getinfo(easy, CURLINFO_NUM_CONNECTS, &dials);
    lane->up = (size_t)up;
    lane->redirects = (size_t)redirects;
    lane->dials = (size_t)dials;
    load_done(lane);
}

static void start_next(CURL *easy, load_lane *lane) {
    if (load_next(lane)) {
        if (load.url_count > 1) {
            curl_easy_setopt(easy, CURLOPT_URL, lane->url);
        }
        curl_multi_add_handle(multi, easy);
        active++;
    }
}

static void collect(void) {
    int left = 0;
    for (const CURLMsg *message = NULL; (message = curl_multi_info_read(multi, &left)) != NULL;) {
        CURL *const easy = message->easy_handle;
        void *lane = NULL;
        curl_easy_getinfo(easy, CURLINFO_PRIVATE, &lane);
        report(easy, lane, message->data.result);
        curl_multi_remove_handle(multi, easy);
        active--;
        start_next(easy, lane);
    }
}

static void turn(void) {
    struct epoll_event events[128];
    int running = 0;
    const int count = epoll_wait(epoll, events, 128, (int)timeout_ms);
    for (int index = 0; index < count; index++) {
        const uint32_t ready = events[index].events;
        curl_multi_socket_action(multi, events[index].data.fd,
                                 (ready & EPOLLIN ? CURL_CSELECT_IN : 0) |
                                     (ready & EPOLLOUT ? CURL_CSELECT_OUT : 0),
                                 &running);
    }
    collect();
    if (count == 0 || timeout_ms == 0) {
        timeout_ms = -1;
        curl_multi_socket_action(multi, CURL_SOCKET_TIMEOUT, 0, &running);
        collect();
    }
}

static void perform_each(load_lane *lane) {
    kept_body = malloc(load.down);
    for (CURL *easy = NULL; load_next(lane);) {
        easy = easy != NULL ? easy : new_easy(lane);
        report(easy, lane, curl_easy_perform(easy));
        if (load.cold) {
            curl_easy_cleanup(easy);
            easy = NULL;
        }
    }
}

/* It frees nothing, as the process is about to end. */
void load_run(load_lane *lanes) {
    curl_global_init(CURL_GLOBAL_DEFAULT);
    unwanted_fields = curl_slist_append(curl_slist_append(NULL, "Expect:"), "Content-Type:");
    sessions = curl_share_init();
    curl_share_setopt(sessions, CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION);
    if (load.blocking) {
        perform_each(lanes);
        return;
    }
    multi = curl_multi_init();
    epoll = epoll_create1(0);
    curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, on_timer);
    curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, (long)load.connections);
    for (size_t index = 0; index < load.lanes; index++) {
        start_next(new_easy(&lanes[index]), &lanes[index]);
    }
    while (active > 0) {
        turn();
    }
}

const char *load_version(void) {
    return curl_version();
}
