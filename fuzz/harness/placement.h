// Puts the bytes that a parser is given where reading outside them faults.
#ifndef FUZZ_PLACEMENT_H
#define FUZZ_PLACEMENT_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
    FUZZ_PLACE_HEAP,         // a fresh allocation of the exact size, for ASan to watch
    FUZZ_PLACE_GUARD_AFTER,  // ending at an unreadable page, since ASan misses masked loads
    FUZZ_PLACE_GUARD_BEFORE, // starting just past one
    FUZZ_PLACE_COUNT,
} fuzz_placement;

// Returns a writable copy. The guarded placements share memory, so keep one such copy at a time.
uint8_t *fuzz_place(fuzz_placement placement, const uint8_t *bytes, size_t size);
void fuzz_unplace(fuzz_placement placement, uint8_t *copy);

const char *fuzz_placement_name(fuzz_placement placement);

// A size that is 0 in any type narrower than size_t, and a region with room for two of it. There
// is one region, and it costs only the pages that are touched.
#define FUZZ_VAST_SIZE ((size_t)1 << (SIZE_MAX > UINT32_MAX ? 32 : 22))
#define FUZZ_VAST_ROOM (2 * FUZZ_VAST_SIZE + 4096)
uint8_t *fuzz_vast_region(void);

// malloc that aborts when memory runs out.
void *fuzz_allocate(size_t size);

#endif
