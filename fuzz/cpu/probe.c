// A second copy of parser/kernels.c, whose CPUID and XGETBV read the variables below.
#include "fuzz/cpu/probe.h"

#if defined(__x86_64__) && !defined(HF_PORTABLE_ONLY)

#include <cpuid.h>

typedef enum {
    LEAF_1,
    OSXSAVE,
    POPCNT,
    SAVES_XMM,
    SAVES_YMM,
    LEAF_7,
    AVX2,
    BMI,
    BMI2,
    // From here on, only the AVX-512 kernel needs them.
    SAVES_MASKS,
    SAVES_UPPER_ZMM,
    SAVES_HIGH_ZMM,
    AVX512F,
    AVX512BW,
    AVX512VBMI,
    AVX512VBMI2,
} feature;

static unsigned absent;
volatile unsigned fuzz_saved_registers;

static unsigned bit_if_present(feature wanted, unsigned position) {
    return (absent >> wanted & 1U) == 0 ? 1U << position : 0;
}

// Returns, as the real one does, whether the CPU has this leaf.
static bool fake_cpuid(unsigned leaf, unsigned subleaf, unsigned *ebx, unsigned *ecx) {
    if (leaf == 1) {
        *ecx = bit_if_present(OSXSAVE, 27) | bit_if_present(POPCNT, 23);
        return bit_if_present(LEAF_1, 0) != 0;
    }
    *ebx = bit_if_present(BMI, 3) | bit_if_present(AVX2, 5) | bit_if_present(BMI2, 8) |
           bit_if_present(AVX512F, 16) | bit_if_present(AVX512BW, 30);
    *ecx = bit_if_present(AVX512VBMI, 1) | bit_if_present(AVX512VBMI2, 6);
    return leaf == 7 && subleaf == 0 && bit_if_present(LEAF_7, 0) != 0;
}

// Any register but number 0 reads as empty.
__asm__(".macro xgetbv\n xorl %eax, %eax\n testl %ecx, %ecx\n"
        " cmovzl fuzz_saved_registers(%rip), %eax\n.endm");

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-suspicious-include)
#define __get_cpuid(leaf, eax, ebx, ecx, edx) ((void)(eax), fake_cpuid(leaf, 0, ebx, ecx))
#define __get_cpuid_count(leaf, subleaf, eax, ebx, ecx, edx) fake_cpuid(leaf, subleaf, ebx, ecx)
#define hf_fastest_kernel fuzz_copy_fastest_kernel
#define hf_kernel_name fuzz_copy_kernel_name
#define hf_kernel_available fuzz_copy_kernel_available
#define hf_use_kernel fuzz_copy_use_kernel
const char *hf_kernel_name(hf_kernel kernel);
bool hf_kernel_available(hf_kernel kernel);
bool hf_use_kernel(hf_parser *parser, hf_kernel kernel);
#include "parser/kernels.c"
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-suspicious-include)

static hf_kernel fastest_left(uint16_t lacking) {
    if (lacking == 0) {
        return HF_KERNEL_AVX512;
    }
    return lacking % (1U << SAVES_MASKS) == 0 ? HF_KERNEL_AVX2 : HF_KERNEL_PORTABLE;
}

fuzz_breach fuzz_check_cpu_probe(uint16_t lacking) {
    absent = lacking;
    fuzz_saved_registers = bit_if_present(SAVES_XMM, 1) | bit_if_present(SAVES_YMM, 2) |
                           bit_if_present(SAVES_MASKS, 5) | bit_if_present(SAVES_UPPER_ZMM, 6) |
                           bit_if_present(SAVES_HIGH_ZMM, 7);
    return probe_cpu() == fastest_left(lacking)
               ? NULL
               : "cpu-probe: the kernel is not the fastest that this CPU runs";
}

#else

// There is one kernel, and no probe.
fuzz_breach fuzz_check_cpu_probe(uint16_t lacking) {
    (void)lacking;
    return NULL;
}

#endif
