/* Usage: PROGRAM responses|requests FILE
 * Gives each head in FILE once to each parser, for tests/bench/parser/count-instructions. */
#include "tests/bench/parser/parsers.h"
#include "tests/bench/parser/workloads.h"

#include <err.h>
#include <hardframe.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    if (argc != 3) {
        errx(2, "usage: responses|requests FILE");
    }
    workload work =
        make_heads(argv[2], strcmp(argv[1], "requests") == 0 ? HEADS_REQUESTS : HEADS_TYPICAL);
    work.visits = work.count;
    const uint64_t expected = work.expected / work.passes;
    if (hardframe_heads(&work, HF_KERNEL_NEON) != expected || llhttp_heads(&work, 0) != expected ||
        picohttpparser_heads(&work, 0) != expected) {
        errx(1, "a parser misread %s", argv[2]);
    }
    printf("%zu\n", work.count);
    free_workload(&work);
    return 0;
}
