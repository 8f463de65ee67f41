/* The proxies that a client knows, and which one a call uses. They are numbered from 1. */
#include "client/decide/proxy.h"
#include "client/engine/private.h"

static hf_status parse_proxy(const char *text, hf_url **url) {
    hf_buffer whole = {0};
    hf_buffer_append_text(&whole, strstr(text, "://") == NULL ? "http://" : "");
    hf_status status = hf_buffer_append_text(&whole, text)
                           ? hf_url_parse(hf_buffer_span(&whole), NULL, url)
                           : HF_NO_RESOURCES;
    hf_buffer_free(&whole);
    if (status == HF_OK && ((*url)->endpoint.secure || (*url)->target.size > 1)) {
        hf_deallocate(*url);
        status = HF_BAD_PROXY;
    }
    return status == HF_OK || status == HF_NO_RESOURCES ? status : HF_BAD_PROXY;
}

hf_status hf_client_add_proxy(hf_client *client, const char *url, uint32_t *proxy) {
    hf_proxies *const proxies = &client->proxies;
    hf_url **const urls = hf_reallocate(proxies->urls, (proxies->count + 1) * sizeof(hf_url *));
    if (urls == NULL) {
        return HF_NO_RESOURCES;
    }
    proxies->urls = urls;
    const hf_status status = parse_proxy(url, &urls[proxies->count]);
    if (status == HF_OK) {
        *proxy = ++proxies->count;
    }
    return status;
}

static const char *setting(const hf_loop *loop, const char *given, const char *variable,
                           const char *other_variable) {
    if (given == NULL && loop->options.proxy_from_environment) {
        given = loop->world->variable(variable);
        given = given != NULL ? given : loop->world->variable(other_variable);
    }
    return given != NULL ? given : "";
}

static const char *proxy_setting(const hf_loop *loop, const char *given, const char *variable,
                                 const char *other_variable) {
    const char *const own = setting(loop, given, variable, other_variable);
    return *own != '\0' ? own : setting(loop, given, "all_proxy", "ALL_PROXY");
}

hf_status hf_proxies_open(hf_client *client) {
    const hf_loop *const loop = &client->loop;
    const hf_client_options *const options = &loop->options;
    hf_proxies *const proxies = &client->proxies;
    /* Never HTTP_PROXY: under CGI, a request's Proxy field sets it. */
    const char *const urls[] = {
        proxy_setting(loop, options->http_proxy, "http_proxy", "http_proxy"),
        proxy_setting(loop, options->https_proxy, "https_proxy", "HTTPS_PROXY")};
    for (size_t secure = 0; secure < 2; secure++) {
        const hf_status status =
            *urls[secure] != '\0'
                ? hf_client_add_proxy(client, urls[secure], &proxies->usual[secure])
                : HF_OK;
        if (status != HF_OK) {
            return status;
        }
    }
    return hf_buffer_append_text(&proxies->bypass,
                                 setting(loop, options->no_proxy, "no_proxy", "NO_PROXY"))
               ? HF_OK
               : HF_NO_RESOURCES;
}

void hf_proxies_free(hf_proxies *proxies) {
    for (uint32_t index = 0; index < proxies->count; index++) {
        hf_deallocate(proxies->urls[index]);
    }
    hf_deallocate(proxies->urls);
    hf_buffer_free(&proxies->bypass);
}

static uint32_t proxy_for(const hf_proxies *proxies, const hf_endpoint *endpoint,
                          const hf_call_options *options) {
    if (options->proxy != 0) {
        return options->proxy != HF_NONE ? options->proxy : 0;
    }
    const uint32_t usual = proxies->usual[endpoint->secure];
    return usual != 0 && hf_bypasses_proxy(hf_buffer_span(&proxies->bypass), endpoint) ? 0 : usual;
}

hf_route hf_route_to(const hf_client *client, const hf_endpoint *endpoint,
                     const hf_call_options *options) {
    const uint32_t proxy = proxy_for(&client->proxies, endpoint, options);
    return (hf_route){.endpoint = *endpoint,
                      .proxy = proxy != 0 ? client->proxies.urls[proxy - 1] : NULL,
                      .proxy_number = proxy,
                      .identity = endpoint->secure ? options->identity : 0,
                      .pool_key = options->pool_key,
                      .insecure = endpoint->secure && options->insecure};
}
