// What programs compile in or store, and what must therefore never change between releases.
#ifndef FUZZ_CONSTANTS_H
#define FUZZ_CONSTANTS_H

#include "hardframe.h"

// Each aborts at a finding, and takes values outside the enum too.
void fuzz_check_rule(int rule);
void fuzz_check_kernel(int kernel);

// Every rule and kernel, and the numbers and widths in hardframe.h.
void fuzz_check_constants(void);

#endif
