// Every body is a window on one run of noise, so making or checking it costs a copy or a compare.
#include "fuzz/sim/world.h"

enum {
    TAGS = 256,
    STRIDE = 61,
    PERIOD = 4093, // A prime, and short so that a large body shrinks
};

const char *sim_pattern(uint32_t tag, size_t offset, size_t size) {
    static char noise[SIM_LARGEST_BODY + TAGS * STRIDE];
    static size_t filled;
    SIM_REQUIRE("simulation", offset + size <= SIM_LARGEST_BODY);
    const size_t start = (size_t)(tag % TAGS) * STRIDE + offset;
    for (; filled < start + size; filled++) {
        const uint64_t place = filled % PERIOD;
        noise[filled] = (char)(place * place * 0x9E3779B97F4A7C15 >> 56);
    }
    return noise + start;
}

void sim_append_run(spec_bytes *bytes, char letter, size_t count) {
    bytes->data = spec_grow(bytes->data, &bytes->capacity, bytes->length + count + 1, 1);
    memset(bytes->data + bytes->length, letter, count);
    bytes->length += count;
}
