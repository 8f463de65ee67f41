// Texts that last for one input, and the compact form in which a short input asks for a long one.
#ifndef FUZZ_CLIENT_TEXTS_H
#define FUZZ_CLIENT_TEXTS_H

#include "client/hardframe_client.h"

// Frees the last input's texts.
void texts_start(const uint8_t *data, size_t size);

// "\xfe*" and three bytes U, H and L add H * 256 + L bytes, by repeating the U / 32 + 1 before
// them. Long texts are slow, so more than 127 are added only if the input's bytes sum to a multiple
// of 32, as few of its mutations do. The rest of U is there to make up the sum.
hf_span texts_expand(hf_span compact);

// A copy in an allocation of its exact size. An empty one is at NULL, as a caller's may be.
hf_span texts_keep(hf_span text);

// A copy with a NUL after it.
char *texts_string(hf_span text);

// Appends to the text that texts_finish will keep.
void texts_put(hf_span text);
void texts_put_string(const char *text);
void texts_put_number(uint64_t number);
hf_span texts_finish(void);

// The value of digits alone, or UINT64_MAX if it is larger or they are anything else.
uint64_t texts_number(const char *digits, int base);

// Ends the string at its first `separator`. Returns what followed, which is empty if it has none.
char *texts_cut(char *text, char separator);

// Without the spaces and tabs at its ends.
hf_span texts_trimmed(hf_span text);

// Whether a comma-separated list has a member of that name.
bool texts_lists(hf_span list, const char *member);

#endif
