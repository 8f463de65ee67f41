// The options of every subcommand that makes requests: fields, time limits, TLS, DNS and proxies.
#ifndef CLI_NETWORK_H
#define CLI_NETWORK_H

#include "client/cli/distinct.h"
#include "client/cli/fields.h"

#include <getopt.h>

// getopt_long's codes.
enum {
    NETWORK_HEADER = 'H',
    NETWORK_USER_AGENT = 'A',
    NETWORK_MAX_TIME = 'm',
    NETWORK_INSECURE = 'k',
    NETWORK_PROXY = 'x',
    NETWORK_PROXY_USER = 'U',
    NETWORK_CONNECT_TIMEOUT = 256, // past every short option
    NETWORK_STALL_TIMEOUT = 257,
    NETWORK_CA_FILE = 258,
    NETWORK_CERTIFICATE = 259,
    NETWORK_KEY = 260,
    NETWORK_RESOLVE = 261,
    NETWORK_DNS_SERVERS = 262,
    NETWORK_NO_PROXY = 263,
    NETWORK_PUBLIC_ONLY = 264,
    NETWORK_PUBLIC_TO_PRIVATE = 265,
    NETWORK_CODES_END = 512, // A subcommand's own long options start here.
};

#define NETWORK_SHORT_OPTIONS "H:A:m:kx:U:"

// clang-format off
#define NETWORK_LONG_OPTIONS                                               \
    {"header", required_argument, NULL, NETWORK_HEADER},                   \
    {"user-agent", required_argument, NULL, NETWORK_USER_AGENT},           \
    {"max-time", required_argument, NULL, NETWORK_MAX_TIME},               \
    {"connect-timeout", required_argument, NULL, NETWORK_CONNECT_TIMEOUT}, \
    {"stall-timeout", required_argument, NULL, NETWORK_STALL_TIMEOUT},     \
    {"insecure", no_argument, NULL, NETWORK_INSECURE},                     \
    {"cacert", required_argument, NULL, NETWORK_CA_FILE},                  \
    {"cert", required_argument, NULL, NETWORK_CERTIFICATE},                \
    {"key", required_argument, NULL, NETWORK_KEY},                         \
    {"resolve", required_argument, NULL, NETWORK_RESOLVE},                 \
    {"dns-servers", required_argument, NULL, NETWORK_DNS_SERVERS},         \
    {"proxy", required_argument, NULL, NETWORK_PROXY},                     \
    {"proxy-user", required_argument, NULL, NETWORK_PROXY_USER},           \
    {"noproxy", required_argument, NULL, NETWORK_NO_PROXY},                \
    {"public-only", no_argument, NULL, NETWORK_PUBLIC_ONLY},               \
    {"allow-public-to-private", no_argument, NULL, NETWORK_PUBLIC_TO_PRIVATE}
// clang-format on

// Parts of --help. Each subcommand describes -m itself, as their defaults differ.
#define NETWORK_FIELDS_HELP                                                                        \
    "  -H, --header 'NAME: VALUE'  Add a field. 'NAME:' drops a default; 'NAME;' is empty\n"       \
    "  -A, --user-agent TEXT       The User-Agent (hardframe/" HF_VERSION ")\n"

#define NETWORK_TIME_HELP                                                                          \
    "  --connect-timeout SECONDS   For DNS, TCP and TLS together (10 an address, 10 for TLS)\n"    \
    "  --stall-timeout SECONDS     With no byte moved, once connected (30; 0 for no limit)\n"

#define NETWORK_CONNECTION_HELP                                                                    \
    "TLS and DNS:\n"                                                                               \
    "  --cacert FILE               Trust these PEM certificates instead of the system's\n"         \
    "  --cert FILE                 Present this PEM certificate chain\n"                           \
    "  --key FILE                  Its private key, unless the --cert file holds it\n"             \
    "  -k, --insecure              Accept any server certificate\n"                                \
    "  --resolve HOST:PORT:ADDRESS[,ADDRESS]  Use these addresses instead of asking DNS\n"         \
    "  --dns-servers ADDRESS[:PORT][,...]     Ask these servers instead of the system's\n"         \
    "\n"                                                                                           \
    "Proxies and addresses:\n"                                                                     \
    "  -x, --proxy HOST:PORT       HTTP proxy, or '' for none ($http_proxy, $https_proxy, "        \
    "$all_proxy)\n"                                                                                \
    "  -U, --proxy-user USER:PASSWORD  Basic credentials for the -x proxy\n"                       \
    "  --noproxy LIST              Domains, addresses and ranges to reach directly ($no_proxy)\n"  \
    "  --public-only               Refuse loopback, private and link-local addresses\n"            \
    "  --allow-public-to-private   Follow a redirect from a public address to one of those\n"

typedef struct {
    const char *command; // starts each message
    // A subcommand may change these two before network_open.
    hf_client_options client;
    hf_call_options call; // `total_timeout_ms` starts as HF_UNLIMITED
    cli_fields fields;
    const char *user_agent;
    const char *accept;
    const char *certificate_file;
    const char *key_file;
    const char *proxy_user; // "USER:PASSWORD"
    char *proxy_with_user;  // what `client` points to, if there is a `proxy_user`
    const char **pins;      // the values of --resolve
    size_t pin_count;
} cli_network;

void network_init(cli_network *network, const char *command);
void network_free(cli_network *network);

// Takes an option with one of the codes above, or reports a usage error.
HF_MUST_USE bool network_option(cli_network *network, int code, const char *value);

// After the last option: adds the default fields, or reports options that conflict.
HF_MUST_USE bool network_complete(cli_network *network);

void network_list_files(const cli_network *network, cli_files *files);

// Makes a client, and completes `call` for use with it. Or reports why not, and returns NULL.
HF_MUST_USE hf_client *network_open(cli_network *network);

// The same, for a group of clients.
HF_MUST_USE hf_group *network_open_group(cli_network *network, unsigned threads);

#endif
