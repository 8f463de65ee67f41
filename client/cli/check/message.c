#include "client/cli/check/message.h"

#include "client/cli/span.h"
#include "client/cli/utf8.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MOST_QUOTED = 40, // characters
};

bool message_set(check_message *message, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message->text, sizeof message->text, format, arguments);
    va_end(arguments);
    return false;
}

void message_add(check_message *message, const char *format, ...) {
    const size_t used = strlen(message->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message->text + used, sizeof message->text - used, format, arguments);
    va_end(arguments);
}

void message_quote(check_message *message, hf_span text) {
    message_add(message, span_has(text, '@') ? "\"***@" : "\""); // A password may precede it.
    text = span_last_piece(text, "@");
    for (size_t count = 0; count < MOST_QUOTED && text.size > 0; count++) {
        char32_t character = 0;
        const size_t size = utf8_read(text, &character);
        const bool safe = size > 0 && !utf8_is_unsafe(character);
        message_add(message, "%.*s", safe ? (int)size : 1, safe ? text.bytes : "?");
        text = span_after(text, size > 0 ? size : 1);
    }
    message_add(message, text.size > 0 ? "...\"" : "\"");
}
