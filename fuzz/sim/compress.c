#include "fuzz/sim/compress.h"

#include "fuzz/sim/oracle.h"

#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_WINDOW = 16 + MAX_WBITS,
    MEMORY_LEVEL = 4, // Quick to set up
};

static void append_stream(int window, int level, hf_span plain, spec_bytes *out) {
    z_stream stream = {.next_in = (const uint8_t *)plain.bytes, .avail_in = (unsigned)plain.size};
    int result = deflateInit2(&stream, level, Z_DEFLATED, window, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    while (result == Z_OK) {
        uint8_t piece[4096];
        stream.next_out = piece;
        stream.avail_out = sizeof piece;
        result = deflate(&stream, Z_FINISH);
        spec_bytes_append(out, piece, sizeof piece - stream.avail_out);
    }
    SIM_REQUIRE("simulation", result == Z_STREAM_END);
    deflateEnd(&stream);
}

void sim_compress(sim_coding coding, int level, hf_span plain, spec_bytes *out) {
    if (coding == SIM_CODING_NONE || coding == SIM_CODING_UNKNOWN) {
        spec_bytes_append(out, plain.bytes, plain.size);
    } else if (coding == SIM_CODING_ZLIB || coding == SIM_CODING_RAW) {
        append_stream(coding == SIM_CODING_ZLIB ? MAX_WBITS : -MAX_WBITS, level, plain, out);
    } else if (coding == SIM_CODING_MEMBERS) {
        const size_t half = plain.size / 2;
        append_stream(GZIP_WINDOW, level, (hf_span){plain.bytes, half}, out);
        append_stream(GZIP_WINDOW, level, (hf_span){plain.bytes + half, plain.size - half}, out);
    } else {
        append_stream(GZIP_WINDOW, level, plain, out);
        out->length -= coding == SIM_CODING_CUT;
    }
    if (coding == SIM_CODING_TRAILED) {
        spec_bytes_append(out, SIM_TRAILING_TEXT, strlen(SIM_TRAILING_TEXT));
    }
}

const char *sim_coding_name(sim_coding coding) {
    static const char *const names[] = {
        [SIM_CODING_NONE] = "identity",      [SIM_CODING_GZIP] = "gzip",
        [SIM_CODING_ZLIB] = "deflate",       [SIM_CODING_RAW] = "Deflate",
        [SIM_CODING_MEMBERS] = "x-gzip",     [SIM_CODING_CUT] = "gzip",
        [SIM_CODING_TRAILED] = "none, gzip", [SIM_CODING_UNKNOWN] = "br",
    };
    return names[coding];
}
