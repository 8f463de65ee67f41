#include "client/cli/utf8.h"

#include <locale.h>
#include <wchar.h>

enum {
    LAST_CHARACTER = 0x10ffff, // The C library goes further.
};

static locale_t enter_utf8(void) {
    static locale_t utf8;
    utf8 = utf8 != NULL ? utf8 : newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    return uselocale(utf8);
}

size_t utf8_read(hf_span text, char32_t *character) {
    *character = (uint8_t)text.bytes[0];
    if (*character < 0x80) {
        return 1;
    }
    const locale_t previous = enter_utf8();
    const size_t size = mbrtoc32(character, text.bytes, text.size, &(mbstate_t){0});
    uselocale(previous);
    return size <= text.size && *character <= LAST_CHARACTER ? size : 0;
}

size_t utf8_write(char *to, char32_t character) {
    if (character > LAST_CHARACTER) {
        return 0;
    }
    const locale_t previous = enter_utf8();
    // Not c32rtomb, whose writes MSan cannot see.
    const size_t size = wcrtomb(to, (wchar_t)character, &(mbstate_t){0});
    uselocale(previous);
    return size != (size_t)-1 ? size : 0;
}

bool utf8_is_unsafe(char32_t character) {
    return character < ' ' || (character >= 0x7f && character <= 0x9f) || character == 0x61c ||
           character == 0x200b || character == 0x200e || character == 0x200f ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2060 && character <= 0x2069) || character == 0xfeff;
}
