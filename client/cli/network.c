#include "client/cli/network.h"

#include "client/cli/options.h"
#include "client/cli/url.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    DEFAULT_STALL_MS = 30000,
};

void network_init(cli_network *network, const char *command) {
    *network = (cli_network){
        .command = command,
        .client = HF_CLIENT_OPTIONS(.proxy_from_environment = true),
        .call =
            HF_CALL_OPTIONS(.total_timeout_ms = HF_UNLIMITED, .stall_timeout_ms = DEFAULT_STALL_MS),
        .user_agent = "hardframe/" HF_VERSION,
        .accept = "*/*",
    };
}

void network_free(cli_network *network) {
    free(network->fields.items);
    free(network->pins);
    free(network->proxy_with_user);
}

// As in curl, zero seconds is no limit.
static bool set_limit(const char *command, const char *name, const char *text, uint32_t *limit_ms) {
    if (!option_seconds(command, name, text, limit_ms)) {
        return false;
    }
    *limit_ms = *limit_ms != 0 ? *limit_ms : HF_UNLIMITED;
    return true;
}

bool network_option(cli_network *network, int code, const char *value) {
    const char *const command = network->command;
    switch (code) {
    case NETWORK_HEADER:
        return fields_read(&network->fields, command, value);
    case NETWORK_USER_AGENT:
        network->user_agent = value;
        return true;
    case NETWORK_MAX_TIME:
        return set_limit(command, "max-time", value, &network->call.total_timeout_ms);
    case NETWORK_STALL_TIMEOUT:
        return set_limit(command, "stall-timeout", value, &network->call.stall_timeout_ms);
    case NETWORK_CONNECT_TIMEOUT:
        return set_limit(command, "connect-timeout", value, &network->client.dial_timeout_ms);
    case NETWORK_INSECURE:
        network->call.insecure = true;
        return true;
    case NETWORK_CA_FILE:
        network->client.ca_file = value;
        return true;
    case NETWORK_CERTIFICATE:
        network->certificate_file = value;
        return true;
    case NETWORK_KEY:
        network->key_file = value;
        return true;
    case NETWORK_RESOLVE:
        network->pins =
            allocated(reallocarray(network->pins, network->pin_count + 1, sizeof *network->pins));
        network->pins[network->pin_count++] = value;
        return true;
    case NETWORK_DNS_SERVERS:
        network->client.dns_servers = value;
        return true;
    case NETWORK_PROXY:
        network->client.http_proxy = network->client.https_proxy = value;
        return true;
    case NETWORK_PROXY_USER:
        network->proxy_user = value;
        return true;
    case NETWORK_NO_PROXY:
        network->client.no_proxy = value;
        return true;
    case NETWORK_PUBLIC_ONLY:
        network->call.public_only = true;
        return true;
    case NETWORK_PUBLIC_TO_PRIVATE:
        network->call.allow_public_to_private = true;
        return true;
    default:
        return usage_error(command, "an option is not understood");
    }
}

// Only for -x: a password should not go to whichever proxy the environment happens to name.
static bool add_proxy_user(cli_network *network) {
    const char *const proxy = network->client.http_proxy;
    if (proxy == NULL || proxy[0] == '\0' || strchr(network->proxy_user, ':') == NULL) {
        return usage_error(network->command, "-U takes USER:PASSWORD, and needs a proxy from -x");
    }
    network->proxy_with_user = url_with_credentials(proxy, network->proxy_user);
    network->client.http_proxy = network->client.https_proxy = network->proxy_with_user;
    return true;
}

bool network_complete(cli_network *network) {
    if (network->proxy_user != NULL && !add_proxy_user(network)) {
        return false;
    }
    if (network->key_file != NULL && network->certificate_file == NULL) {
        return usage_error(network->command, "--key needs --cert");
    }
    // The steps' own defaults must not cut a longer --connect-timeout short.
    network->client.connect_timeout_ms = network->client.dial_timeout_ms;
    network->client.handshake_timeout_ms = network->client.dial_timeout_ms;
    fields_default(&network->fields, "User-Agent", network->user_agent);
    fields_default(&network->fields, "Accept", network->accept);
    return true;
}

void network_list_files(const cli_network *network, cli_files *files) {
    files_add(files, FILE_INPUT, "--cacert", network->client.ca_file);
    files_add(files, FILE_INPUT, "SSL_CERT_FILE", getenv("SSL_CERT_FILE"));
    files_add(files, FILE_INPUT, "--cert", network->certificate_file);
    files_add(files, FILE_INPUT, "--key", network->key_file);
}

static bool pin(const char *command, hf_client *client, const char *text) {
    const size_t host_size = strcspn(text, ":");
    const char *const digits = text + host_size + (text[host_size] != '\0');
    char *end = NULL;
    const unsigned long port = strtoul(digits, &end, 10);
    if (*end != ':' || port == 0 || port > UINT16_MAX) {
        return usage_error(command, "--resolve takes HOST:PORT:ADDRESS[,ADDRESS], not '%s'", text);
    }
    char *const host = allocated(strndup(text, host_size));
    const hf_status status = hf_client_pin(client, host, (uint16_t)port, end + 1);
    free(host);
    if (status != HF_OK) {
        usage_error(command, "--resolve %s: %s", text, hf_status_message(status));
    }
    return status == HF_OK;
}

static void explain_file(const char *command, const char *option, const char *path,
                         hf_status status) {
    const char *const cause = access(path, R_OK) != 0 ? strerror(errno) : hf_status_message(status);
    // curl's FILE:PASSWORD is not supported, and its password must not be repeated.
    const size_t shown = access(path, F_OK) != 0 ? strcspn(path, ":") : strlen(path);
    fprintf(stderr, "%s: %s %.*s%s: %s\n", command, option, (int)shown, path,
            path[shown] != '\0' ? ":..." : "", cause);
}

static void explain(const cli_network *network, hf_status status) {
    const char *const command = network->command;
    if (status == HF_BAD_CA_FILE && network->client.ca_file != NULL) {
        explain_file(command, "--cacert", network->client.ca_file, status);
    } else if (status == HF_BAD_KEY_FILE && network->key_file != NULL) {
        explain_file(command, "--key", network->key_file, status);
    } else if (status == HF_BAD_KEY_FILE) {
        usage_error(command, "%s holds no unencrypted key that fits its certificate; add --key",
                    network->certificate_file);
    } else if (status == HF_BAD_CERTIFICATE_FILE && network->certificate_file != NULL) {
        explain_file(command, "--cert", network->certificate_file, status);
    } else if (status == HF_BAD_DNS_SERVERS) {
        usage_error(command, "--dns-servers: %s", hf_status_message(status));
    } else if (status == HF_BAD_PROXY) { // The value may hold a password.
        usage_error(command, "%s: %s. SOCKS and HTTPS proxies are not supported; -x '' goes direct",
                    network->client.http_proxy != NULL
                        ? "-x"
                        : "all_proxy, ALL_PROXY, http_proxy, https_proxy or HTTPS_PROXY",
                    hf_status_message(status));
    } else {
        fprintf(stderr, "%s: %s\n", command, hf_status_message(status));
    }
}

typedef struct {
    cli_network *network;
    bool reported;
} preparation;

static hf_status prepare(void *context, hf_client *client) {
    preparation *const state = context;
    cli_network *const network = state->network;
    for (size_t index = 0; index < network->pin_count; index++) {
        if (!pin(network->command, client, network->pins[index])) {
            state->reported = true;
            return HF_BAD_ADDRESS;
        }
    }
    if (network->certificate_file == NULL) {
        return HF_OK;
    }
    const char *const key_file =
        network->key_file != NULL ? network->key_file : network->certificate_file;
    return hf_client_add_identity(client, network->certificate_file, key_file,
                                  &network->call.identity);
}

static bool succeeded(const preparation *state, hf_status status) {
    if (status != HF_OK && !state->reported) {
        explain(state->network, status);
    }
    return status == HF_OK;
}

hf_client *network_open(cli_network *network) {
    preparation state = {.network = network};
    hf_client *client = NULL;
    const hf_status status = hf_client_new(&client, &network->client);
    if (!succeeded(&state, status == HF_OK ? prepare(&state, client) : status)) {
        hf_client_free(client);
        return NULL;
    }
    return client;
}

hf_group *network_open_group(cli_network *network, unsigned threads) {
    preparation state = {.network = network};
    hf_group *group = NULL;
    const hf_status status = hf_group_new(&group, threads, &network->client, prepare, &state);
    return succeeded(&state, status) ? group : NULL;
}
