// The parser against http-parser, where both accept. ledgers/http_parser.c lists the differences
// that are allowed.
#include "fuzz/compare/differential.h"
#include "fuzz/compare/peers.h"
#include "fuzz/harness/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_differential(&fuzz_http_parser_ledger, data, size);
    return 0;
}
