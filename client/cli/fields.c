#include "client/cli/fields.h"

#include "client/cli/options.h"
#include "client/cli/span.h"

#include <ctype.h>
#include <stdlib.h>

void fields_append(cli_fields *fields, cli_field field) {
    fields->items = allocated(reallocarray(fields->items, fields->count + 1, sizeof field));
    fields->items[fields->count++] = field;
}

// A mistyped field may run on into a secret, so a message quotes only its first word.
static hf_span first_word(const char *text) {
    size_t size = 0;
    while (isalnum((unsigned char)text[size]) || text[size] == '-' || text[size] == '_') {
        size++;
    }
    return (hf_span){text, size};
}

bool fields_read(cli_fields *fields, const char *command, const char *text) {
    if (text[0] == '@') {
        return usage_error(command, "-H @FILE is not supported; give each field its own -H");
    }
    const char *const separator = text + strcspn(text, ":;");
    const char *const value =
        *separator != '\0' ? separator + 1 + strspn(separator + 1, " \t") : separator;
    if (*separator == '\0' || (*separator == ';' && *value != '\0')) {
        return usage_error(command, "-H takes 'Name: value', 'Name:' or 'Name;', not '%.*s...'",
                           (int)first_word(text).size, text);
    }
    const cli_field field = {.name = {text, (size_t)(separator - text)},
                             .value = hf_string(value),
                             .removed = *separator == ':' && *value == '\0'};
    if (field.removed && (field_is(&field, "Host") || field_is(&field, "Content-Length") ||
                          field_is(&field, "Transfer-Encoding"))) {
        return usage_error(command, "-H cannot remove %.*s, which HTTP/1.1 depends on",
                           (int)field.name.size, text);
    }
    fields_append(fields, field);
    return true;
}

bool field_is(const cli_field *field, const char *name) {
    return span_is(field->name, name);
}

static bool mentions(const cli_fields *fields, hf_span name) {
    for (size_t index = 0; fields != NULL && index < fields->count; index++) {
        const hf_span other = fields->items[index].name;
        if (other.size == name.size && strncasecmp(other.bytes, name.bytes, name.size) == 0) {
            return true;
        }
    }
    return false;
}

bool fields_mention(const cli_fields *fields, const char *name) {
    return mentions(fields, hf_string(name));
}

void fields_default(cli_fields *fields, const char *name, const char *value) {
    if (!fields_mention(fields, name)) {
        fields_append(fields,
                      (cli_field){hf_string(name), hf_string(value), .removed = *value == '\0'});
    }
}

hf_status fields_apply(const cli_fields *fields, const cli_fields *overriding, hf_request *request,
                       hf_span *name) {
    for (size_t index = 0; index < fields->count; index++) {
        const cli_field *const field = &fields->items[index];
        const hf_status status = field->removed || mentions(overriding, field->name)
                                     ? HF_OK
                                     : hf_request_add_field(request, field->name, field->value);
        if (status != HF_OK) {
            *name = first_word(field->name.bytes);
            return status;
        }
    }
    return HF_OK;
}
