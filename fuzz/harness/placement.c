#include "fuzz/harness/placement.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Writable pages between two unreadable ones. Mapping is slow, so they are kept.
static struct {
    uint8_t *start;
    size_t size;
} arena;

static _Noreturn void out_of_memory(void) {
    perror("fuzz: no memory");
    abort();
}

void *fuzz_allocate(size_t size) {
    // NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): empty input gets no byte to read.
    void *const memory = malloc(size);
    if (memory == NULL && size > 0) {
        out_of_memory();
    }
    return memory;
}

uint8_t *fuzz_vast_region(void) {
    static uint8_t *region;
    if (region == NULL) {
        region = mmap(NULL, FUZZ_VAST_ROOM, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    }
    if (region == MAP_FAILED) {
        out_of_memory();
    }
    return region;
}

static void reserve_arena(size_t needed) {
    if (arena.start != NULL && needed <= arena.size) {
        return;
    }
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    if (arena.start != NULL) {
        munmap(arena.start - page, arena.size + 2 * page);
    }
    arena.size = (2 * needed / page + 1) * page;
    uint8_t *const mapping =
        mmap(NULL, arena.size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED || mprotect(mapping + page, arena.size, PROT_READ | PROT_WRITE)) {
        out_of_memory();
    }
    arena.start = mapping + page;
}

static uint8_t *find_room(fuzz_placement placement, size_t size) {
    if (placement == FUZZ_PLACE_HEAP) {
        return fuzz_allocate(size);
    }
    reserve_arena(size);
    return placement == FUZZ_PLACE_GUARD_BEFORE ? arena.start : arena.start + arena.size - size;
}

uint8_t *fuzz_place(fuzz_placement placement, const uint8_t *bytes, size_t size) {
    uint8_t *const copy = find_room(placement, size);
    if (size > 0) {
        memcpy(copy, bytes, size);
    }
    return copy;
}

void fuzz_unplace(fuzz_placement placement, uint8_t *copy) {
    if (placement == FUZZ_PLACE_HEAP) {
        free(copy);
    }
}

const char *fuzz_placement_name(fuzz_placement placement) {
    static const char *const names[FUZZ_PLACE_COUNT] = {
        [FUZZ_PLACE_HEAP] = "on the heap",
        [FUZZ_PLACE_GUARD_AFTER] = "with a guard page after",
        [FUZZ_PLACE_GUARD_BEFORE] = "with a guard page before",
    };
    return names[placement];
}
