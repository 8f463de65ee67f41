// Compressed bodies, as zlib makes them.
#ifndef FUZZ_SIM_COMPRESS_H
#define FUZZ_SIM_COMPRESS_H

#include "client/hardframe_client.h"
#include "spec/bytes.h"

#define SIM_TRAILING_TEXT "<!-- cached -->"

typedef enum {
    SIM_CODING_NONE,
    SIM_CODING_GZIP,
    SIM_CODING_ZLIB,
    SIM_CODING_RAW,
    SIM_CODING_MEMBERS, // Gzip, with each half a member
    SIM_CODING_TRAILED, // Gzip, and then SIM_TRAILING_TEXT
    SIM_CODING_CUT,     // Gzip, without its last byte
    SIM_CODING_UNKNOWN, // The bytes as they are, called "br"
} sim_coding;

// Appends to `out`. `level` is zlib's, from 0 to 9.
void sim_compress(sim_coding coding, int level, hf_span plain, spec_bytes *out);

// For Content-Encoding.
const char *sim_coding_name(sim_coding coding);

#endif
