// In place of parser/kernels.c: the one vector kernel is AVX-512's, as built on the models.
#include "parser/internal.h"

#undef HF_X86_KERNELS
#undef HF_NEON_KERNEL
#define HF_X86_KERNELS 0
#define HF_NEON_KERNEL 1
#define HF_KERNEL_NEON HF_KERNEL_AVX512

#include "parser/kernels.c" // NOLINT(bugprone-suspicious-include)
