// The body of a differential fuzz target, for any peer that has an adapter and a ledger.
#ifndef FUZZ_DIFFERENTIAL_H
#define FUZZ_DIFFERENTIAL_H

#include "fuzz/ledger.h"

// Fails, as the oracle "unlisted-difference", unless the ledger allows all that differs.
void fuzz_differential(const fuzz_ledger *ledger, const uint8_t *data, size_t size);

#endif
