// The API for proxies, with no other parser:
//
//   members, hop-by-hop  hf_next_member and hf_mark_hop_by_hop equal plain references
//   token                so does hf_has_token
//   opaque, skip         the count is exact, and skipping bytes equals parsing them
//   counts               sizes, offsets and the overhead allowance stay exact past 2^32
//   written              whatever the calls, the model reads the output as just what they gave
//   writer, room         the writer keeps its contract, with a buffer of any size
//   canonical, cause     it writes what a plain writer would, or refuses for the right cause
#include "fuzz/harness/target.h"
#include "fuzz/proxy/oracles.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_trial trial;
    fuzz_trial_start(&trial, data, size);
    fuzz_check_lists(&trial);
    fuzz_check_skipping(&trial);
    fuzz_check_writing(&trial);
    fuzz_check_counting(&trial);
    return 0;
}
