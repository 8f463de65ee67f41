#include "fuzz/sim/memory.h"

#include "client/base/memory.h"
#include "fuzz/sim/oracle.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAPPED_SIZE = 256 * 1024,
};

sim_heap sim_memory;

// ASan maps each block of this size anew, which costs more than a whole run. Every client has one.
static void *kept_block;
static bool is_lent;

static bool grants(void) {
    sim_memory.requests++;
    if (sim_memory.to_grant > 0) {
        sim_memory.to_grant--;
    } else if (sim_memory.to_refuse > 0) {
        sim_memory.to_refuse--;
        sim_memory.refusals++;
        return false;
    }
    return true;
}

static void *resize(void *memory, size_t size) {
    if (memory == NULL && size == MAPPED_SIZE && !is_lent) {
        is_lent = true;
        kept_block = kept_block != NULL ? kept_block : malloc(size);
        return kept_block;
    }
    if (memory != NULL && memory == kept_block) {
        kept_block = NULL;
        is_lent = false;
    }
    return realloc(memory, size);
}

void *hf_reallocate(void *memory, size_t size) {
    const bool fresh = memory == NULL;
    void *const resized = grants() ? resize(memory, size) : NULL;
    sim_memory.live += fresh && resized != NULL;
    return resized;
}

void *hf_allocate(size_t size) {
    void *const memory = hf_reallocate(NULL, size);
    return memory != NULL ? memset(memory, 0, size) : NULL;
}

void hf_deallocate(void *memory) {
    sim_memory.live -= memory != NULL;
    if (memory != NULL && memory == kept_block) {
        SIM_REQUIRE("freed-once", is_lent);
        is_lent = false;
    } else {
        free(memory);
    }
}
