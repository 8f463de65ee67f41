// The parser's CPU probe, run on a CPU that the caller makes up.
#ifndef FUZZ_CPU_PROBE_H
#define FUZZ_CPU_PROBE_H

#include "fuzz/harness/contract.h"

// Each set bit of `lacking` takes one feature away from a CPU that has them all. The probe must
// choose the fastest kernel that is left.
fuzz_breach fuzz_check_cpu_probe(uint16_t lacking);

// Each kernel of this build is called when it is chosen, whether or not the CPU runs it.
fuzz_breach fuzz_check_dispatch(void);

#endif
