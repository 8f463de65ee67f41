// A world for the client's engine, with a virtual clock and scripted names, peers and servers.
//
// Time passes only while the engine sleeps, or when a test adds to `sim.now`. A sleep that nothing
// would end is a finding, so a missing timer or wake shows at once. In a script, zero means prompt
// and well behaved, and a delay of HF_UNLIMITED means never.
#ifndef FUZZ_SIM_WORLD_H
#define FUZZ_SIM_WORLD_H

#include "client/engine/client.h"
#include "fuzz/sim/compress.h"
#include "fuzz/sim/memory.h"
#include "fuzz/sim/oracle.h"
#include "fuzz/sim/reader.h"

enum {
    SIM_PEERS = 4,
    SIM_DATE = 1800000000, // Unix time, which stands still
    SIM_IDENTITIES = 2,
    SIM_PROXY_PORT = 3128, // What listens here, or on the next port, is a proxy
    SIM_OTHER_PROXY_PORT = 3129,
};

// A name's addresses end in two bytes: sim_host_number, and its index, which chooses among
// `sim.peers`. The IPv4 ones come first. They are private, unless the name starts with 'p' or the
// script says otherwise.
typedef struct {
    uint32_t delay_ms; // With none, it is answered before `resolve` returns
    uint32_t ttl_seconds;
    uint32_t more_ipv4; // Beyond the first
    uint32_t ipv6;
    uint32_t public_bits; // One for each address
    uint32_t error;       // An hf_error
    uint32_t unsure;      // With HF_ERROR_DNS: DNS failed, so the name may exist
    uint32_t unlisted;    // It is from the hosts file, not from DNS
    uint32_t network;     // If not zero, the first four bytes of the first address
} sim_name_script;

typedef enum {
    SIM_SESSION_NONE,
    SIM_SESSION_RESUMED,
    SIM_SESSION_REFUSED, // A handshake that offers it fails
} sim_session;

typedef struct {
    uint32_t connect_ms;
    uint32_t connect_error; // An errno. With no delay, `connect` itself fails
    uint32_t handshake_ms;
    uint32_t handshake_error; // An hf_error
    uint32_t window;          // About how many bytes it takes before a write must wait
    uint32_t window_ms;       // How long that wait is
    uint32_t session;         // A sim_session
} sim_peer_script;

typedef enum {
    SIM_FRAMING_LENGTH,
    SIM_FRAMING_CHUNKED,
    SIM_FRAMING_TRAILERS,
    SIM_FRAMING_CLOSE,
    SIM_FRAMING_MALFORMED,
} sim_framing;

typedef enum {
    SIM_STAY,
    SIM_CLOSE,
    SIM_RESET,
    SIM_STRAY, // A response that nobody asked for, unless a request has begun by then
    SIM_BAD_RECORD,
} sim_ending;

typedef struct {
    uint32_t tag;    // Goes into the X-Tag field, and chooses the body's bytes
    uint32_t status; // Zero is 200
    uint32_t framing;
    uint32_t body_size;
    uint32_t delay_ms;
    uint32_t piece_size; // Pieces grow, so that a large body takes few
    uint32_t piece_ms;
    uint32_t lost; // Bytes left off the end: HF_UNLIMITED for all
    uint32_t ending;
    uint32_t ending_ms;
    uint32_t interim;    // How many 1xx responses come first
    uint32_t early;      // It follows the request's head, not its body
    uint32_t says_close; // Which does not make it close
    uint32_t coding;     // A sim_coding
    const char *fields;  // More lines for the head, or NULL
    hf_span content;     // If not empty, it is sent as it is, in place of the tag's body
    uint32_t padding;    // About how many bytes of fields to add,
    uint32_t paddings;   // and as how many more lines than one
    // The fuzzer's own bytes, which replace `edit_cut` bytes at `edit_at` in all of the above
    hf_span edit;
    uint32_t edit_at, edit_cut;
} sim_answer;

// It is kept after it closes, so that a later use is noticed and tests can read its history.
typedef struct {
    hf_socket socket;
    hf_link open;
    size_t number;
    hf_address address;
    uint16_t port;
    sim_peer_script peer;
    uint64_t opened_at, securing_at, closed_at;

    uint64_t ready_at; // When the connect or the handshake ends
    bool is_proxy;
    bool ready, connected, securing, secured, insecure;
    uint32_t identity;
    char server_name[256];

    // As with edge-triggered epoll, the engine learns of a change only from `wait`, or by probing.
    bool news, readable, writable;
    uint32_t batch; // That of the latest read. Fewer bytes are not news
    uint64_t probed_at;
    size_t room, written;
    uint64_t room_at;
    spec_bytes refused; // The start of a write that had to wait
    size_t refused_size;

    sim_request request;
    size_t request_count; // A CONNECT no longer counts once its tunnel is entered
    uint64_t request_at;  // When the latest began
    sim_answer answer;
    bool answering;
    spec_bytes content; // The answer's body, after its coding
    spec_bytes output;
    size_t head_size, arrived, taken;
    uint64_t piece_at, ending_at;
    sim_ending ending, ended;

    char tunnel[300]; // What a CONNECT asked for
    bool handed_over; // Whoever is given its hf_stream sets this
    bool is_watched, was_ready;
    spec_bytes switched; // What was written since

    struct { // For pool.c, once its dial is done
        struct sim_origin *origin;
        hf_link in_origin, in_pool; // While it is idle
        uint64_t made_at, idle_since;
        bool is_public;
    } pooled;
} sim_socket;

// Each may be NULL.
typedef struct {
    sim_answer (*on_head)(sim_socket *socket);
    void (*on_request)(sim_socket *socket); // It is whole
    void (*on_sleep)(uint64_t until);       // The engine has nothing to do before then
    void (*on_answer)(const char *host, const hf_addresses *addresses, uint32_t ttl_seconds,
                      const hf_failure *failure);
    void (*on_tunnel)(sim_socket *socket); // A CONNECT, which the first two do not see
} sim_hooks;

typedef struct {
    hf_world world;
    hf_client *client;
    hf_client_options options; // With the defaults filled in
    uint64_t now;
    uint64_t seen; // What the engine last read on the clock
    sim_hooks hooks;

    sim_name_script name;
    sim_peer_script peers[SIM_PEERS];
    sim_answer tunnel; // To every CONNECT. After a 2xx, its body is bytes that no proxy should send
    size_t descriptors; // How many may be open

    sim_socket **sockets; // All that there have been
    size_t socket_count, socket_capacity;
    hf_link open;
    size_t open_count;
    hf_link lookups;
    size_t lookup_count, wait_count, wake_count;
    uint64_t timer;
    bool woken;
} sim_world;

extern sim_world sim;

// Makes `sim.client`. sim_stop frees it, and requires that it left nothing open.
HF_MUST_USE hf_status sim_start(const hf_client_options *options, uint64_t seed);
void sim_stop(void);

uint64_t sim_after(uint32_t milliseconds);
uint8_t sim_host_number(const char *host);

uint64_t sim_next_event(void); // When the engine next has a reason to wake

// Polls the client's descriptor, as an embedder would. Returns whether it became readable.
bool sim_poll(uint64_t until);

// pattern.c: each tag has a body of its own, so that a byte out of place is noticed.
enum {
    SIM_LARGEST_BODY = 9 << 20,
};
const char *sim_pattern(uint32_t tag, size_t offset, size_t size);
void sim_append_run(spec_bytes *bytes, char letter, size_t count);

static inline spec_bytes sim_emptied(spec_bytes bytes) {
    bytes.length = 0;
    return bytes;
}

// socket.c
void sim_free_socket(sim_socket *socket);
void sim_install_sockets(hf_world *world);
uint64_t sim_socket_next_event(const sim_socket *socket);
void sim_socket_catch_up(sim_socket *socket);
void sim_socket_announce(sim_socket *socket);

// server.c
void sim_clear_request(sim_request *request); // It keeps its memory
void sim_server_expect(sim_socket *socket);   // A write is being tried
void sim_server_receive(sim_socket *socket, hf_span bytes);
void sim_server_catch_up(sim_socket *socket);
void sim_server_enter_tunnel(sim_socket *socket);

#endif
