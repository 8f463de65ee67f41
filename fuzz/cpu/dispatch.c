// A second copy of parser/lines.c, whose kernels only say that they were called. The real ones give
// the same outcome, so on a CPU that runs them all nothing else would show a wrong choice.
#include "fuzz/cpu/probe.h"

#define hf_take_lines_avx2 fuzz_called_avx2
#define hf_take_lines_avx512 fuzz_called_avx512
#define hf_take_lines_neon fuzz_called_neon
#define hf_read_field_lines fuzz_copy_read_field_lines
#include "parser/lines.c" // NOLINT(bugprone-suspicious-include)

static hf_kernel called;

void fuzz_called_avx2(hf_scan *scan) {
    (void)scan;
    called = HF_KERNEL_AVX2;
}

void fuzz_called_avx512(hf_scan *scan) {
    (void)scan;
    called = HF_KERNEL_AVX512;
}

void fuzz_called_neon(hf_scan *scan) {
    (void)scan;
    called = HF_KERNEL_NEON;
}

fuzz_breach fuzz_check_dispatch(void) {
    static const bool compiled[HF_KERNEL_COUNT] = {
        [HF_KERNEL_PORTABLE] = true,
        [HF_KERNEL_AVX2] = HF_X86_KERNELS,
        [HF_KERNEL_AVX512] = HF_X86_KERNELS,
        [HF_KERNEL_NEON] = HF_NEON_KERNEL,
    };
    for (hf_kernel kernel = HF_KERNEL_PORTABLE; kernel < HF_KERNEL_COUNT; kernel++) {
        called = HF_KERNEL_PORTABLE;
        take_whole_lines(&(hf_scan){0}, kernel);
        if (compiled[kernel] && called != kernel) {
            return "cpu-probe: a parser runs another kernel than its own";
        }
    }
    return NULL;
}
