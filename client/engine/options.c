/* Option structs: their versions, defaults and bounds. Afterwards zero means zero. */
#include "client/engine/private.h"

/* A caller built for an older struct gives fewer bytes. One built for a newer may give more, as
 * long as it asks for nothing that we would ignore. */
static bool copy_options(const void *given, void *options, size_t our_size) {
    memset(options, 0, our_size);
    if (given == NULL) {
        return true;
    }
    size_t size = 0;
    memcpy(&size, given, sizeof size);
    if (size < sizeof size || size > 4096) {
        return false;
    }
    for (size_t index = our_size; index < size; index++) {
        if (((const char *)given)[index] != 0) {
            return false;
        }
    }
    memcpy(options, given, size < our_size ? size : our_size);
    return true;
}

/* For what may be HF_NONE. */
static void default_count(uint32_t *option, uint32_t default_value) {
    if (*option == 0 || *option == HF_NONE) {
        *option = *option == 0 ? default_value : 0;
    }
}

/* For what may not: a time of "none" could mean no wait or no limit. */
static bool default_bound(uint32_t *option, uint32_t default_value) {
    *option = *option != 0 ? *option : default_value;
    return *option != HF_NONE;
}

hf_status hf_read_client_options(const hf_client_options *given, hf_client_options *options) {
    enum {
        MOST_FIELDS = 1 << 20,
    };
    if (!copy_options(given, options, sizeof *options)) {
        return HF_BAD_OPTION;
    }
    default_count(&options->max_waiters, 100000);
    default_count(&options->max_waiters_per_origin, 10000);
    default_count(&options->max_idle, 128);
    default_count(&options->max_idle_per_origin, 8);
    default_count(&options->max_cached_names, 1024);
    const bool good = default_bound(&options->total_timeout_ms, 30000) &&
                      default_bound(&options->stall_timeout_ms, 30000) &&
                      default_bound(&options->acquire_timeout_ms, 10000) &&
                      default_bound(&options->connect_timeout_ms, 10000) &&
                      default_bound(&options->handshake_timeout_ms, 10000) &&
                      default_bound(&options->dial_timeout_ms, HF_UNLIMITED) &&
                      default_bound(&options->idle_timeout_ms, 90000) &&
                      default_bound(&options->lifetime_ms, HF_UNLIMITED) &&
                      default_bound(&options->max_connections, 512) &&
                      default_bound(&options->max_connections_per_origin, 64) &&
                      default_bound(&options->max_lookups, 64) &&
                      default_bound(&options->limits.fields, HF_DEFAULT_FIELDS) &&
                      options->limits.fields <= MOST_FIELDS;
    return good ? HF_OK : HF_BAD_OPTION;
}

hf_status hf_read_call_options(const hf_client *client, const hf_call_options *given,
                               hf_call_options *options) {
    if (!copy_options(given, options, sizeof *options)) {
        return HF_BAD_OPTION;
    }
    if (options->max_buffered_bytes == 0) {
        options->max_buffered_bytes = UINT64_C(8) << 20;
    }
    if (options->max_body_bytes == 0) {
        options->max_body_bytes = HF_UNLIMITED_BYTES;
    }
    default_count(&options->max_redirects, 50);
    default_count(&options->max_retries, 0);
    default_count(&options->retry_delay_ms, 250);
    default_count(&options->max_retry_after_ms, 10000);
    const bool good =
        (options->proxy <= client->proxies.count || options->proxy == HF_NONE) &&
        default_bound(&options->total_timeout_ms, client->loop.options.total_timeout_ms) &&
        default_bound(&options->stall_timeout_ms, client->loop.options.stall_timeout_ms) &&
        options->identity <= client->loop.world->identity_count;
    return good ? HF_OK : HF_BAD_OPTION;
}
