/* All of the client's own allocation. Simulations link their own version, to make it fail. */
#ifndef CLIENT_BASE_MEMORY_H
#define CLIENT_BASE_MEMORY_H

#include <stddef.h>

/* Zeroed. glibc's calloc skips the thread's cache, so each request's blocks use hf_reallocate. */
void *hf_allocate(size_t size);
void *hf_reallocate(void *memory, size_t size);
void hf_deallocate(void *memory);

#endif
