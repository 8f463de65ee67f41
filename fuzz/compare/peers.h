// The parsers that ours is compared with: one file in adapters/ and one in ledgers/ for each.
#ifndef FUZZ_PEERS_H
#define FUZZ_PEERS_H

#include "fuzz/ledger.h"

extern const fuzz_adapter fuzz_llhttp_adapter;
// Starts afresh after an interim response that forbids reuse, where llhttp would refuse all that
// follows.
extern const fuzz_adapter fuzz_llhttp_reconnecting_adapter;
extern const fuzz_ledger fuzz_llhttp_ledger;

extern const fuzz_adapter fuzz_http_parser_adapter;
extern const fuzz_ledger fuzz_http_parser_ledger;

#endif
