#include "tests/bench/client/load.h"

#include <err.h>
#include <hardframe_client.h>

static hf_client *client;
static hf_group *group;
static hf_request *only_request;

static void require(hf_status status) {
    if (status != HF_OK) {
        errx(1, "%s", hf_status_message(status));
    }
}

static hf_request *new_request(const char *url) {
    hf_request *request = NULL;
    require(hf_request_new(&request, hf_string(load.up > 0 ? "POST" : "GET"), hf_string(url)));
    require(hf_request_add_field(request, hf_string("Accept"), hf_string("*/*")));
    if (load.up > 0) {
        require(hf_request_lend_body(request, (hf_span){load.body, load.up}, NULL, NULL));
    }
    return request;
}

static void report(load_lane *lane, const hf_reply *reply) {
    if (reply->error != HF_ERROR_NONE) {
        errx(1, "%s", reply->message);
    }
    lane->status = reply->status;
    lane->down += reply->body.size;
    lane->up = reply->progress.body_bytes_sent;
    lane->redirects = reply->redirects;
    lane->dials += !reply->progress.reused;
    load_done(lane);
}

static hf_flow on_body(void *context, hf_span bytes) {
    ((load_lane *)context)->down += bytes.size;
    return HF_FLOW_CONTINUE;
}

static hf_hop_choice on_redirect(void *context, const hf_reply *redirect, hf_hop *hop) {
    (void)hop;
    ((load_lane *)context)->dials += !redirect->progress.reused;
    return HF_HOP_FOLLOW;
}

static void on_done(void *context, const hf_reply *reply);

static void start_next(load_lane *lane) {
    if (!load_next(lane)) {
        return;
    }
    const hf_call_options options =
        HF_CALL_OPTIONS(.context = lane, .on_body = on_body, .on_done = on_done,
                        .on_redirect = on_redirect, .decompress = load.gzip);
    hf_request *const own = load.url_count > 1 ? new_request(lane->url) : NULL;
    const hf_request *const request = own != NULL ? own : only_request;
    require(group != NULL ? hf_group_submit(group, request, &options, NULL)
                          : hf_submit(client, request, &options, NULL));
    hf_request_free(own);
}

static void on_done(void *context, const hf_reply *reply) {
    report(context, reply);
    start_next(context);
}

static void fetch_each(load_lane *lane, const hf_client_options *options) {
    while (load_next(lane)) {
        if (client == NULL) {
            require(hf_client_new(&client, options));
        }
        hf_reply *reply = NULL;
        require(hf_fetch(client, only_request, NULL, &reply));
        report(lane, reply);
        hf_reply_free(reply);
        if (load.cold) {
            hf_client_free(client);
            client = NULL;
        }
    }
}

void load_run(load_lane *lanes) {
    const uint32_t most = (uint32_t)load.connections;
    const hf_client_options options =
        HF_CLIENT_OPTIONS(.ca_file = load.cold ? NULL : load.ca_file, .max_connections = most,
                          .max_connections_per_origin = most, .max_idle = most,
                          .max_idle_per_origin = most, .http_proxy = load.proxy_url,
                          .https_proxy = load.proxy_url);
    only_request = new_request(load.first_url);
    if (load.blocking) {
        fetch_each(lanes, &options);
    } else {
        require(load.threads > 0
                    ? hf_group_new(&group, (unsigned)load.threads, &options, NULL, NULL)
                    : hf_client_new(&client, &options));
        for (size_t index = 0; index < load.lanes; index++) {
            start_next(&lanes[index]);
        }
        require(group != NULL ? hf_group_wait(group) : hf_client_run(client));
    }
    hf_group_free(group);
    hf_client_free(client);
    hf_request_free(only_request);
}

const char *load_version(void) {
    return HF_VERSION;
}
