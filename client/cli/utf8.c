#include "client/cli/utf8.h"

#include <unistr.h>

size_t utf8_read(hf_span text, char32_t *character) {
    const int size = u8_mbtoucr(character, (const uint8_t *)text.bytes, text.size);
    return size > 0 ? (size_t)size : 0;
}

bool utf8_is_unsafe(char32_t character) {
    return character < ' ' || (character >= 0x7f && character <= 0x9f) || character == 0x61c ||
           character == 0x200b || character == 0x200e || character == 0x200f ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2060 && character <= 0x2069) || character == 0xfeff;
}
