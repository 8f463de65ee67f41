// UTF-8, through libunistring.
#ifndef CLI_UTF8_H
#define CLI_UTF8_H

#include "hardframe.h"

#include <uchar.h>

// Reads the first character of text that is not empty. Returns its size, or 0 if it is not UTF-8.
size_t utf8_read(hf_span text, char32_t *character);

// Whether it could move a terminal's cursor, or hide or reorder the text around it.
bool utf8_is_unsafe(char32_t character);

#endif
