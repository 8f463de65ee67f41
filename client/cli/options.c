#include "client/cli/options.h"

#include "client/cli/command.h"
#include "client/cli/span.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool usage_error(const char *command, const char *format, ...) {
    fprintf(stderr, "%s: ", command);
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fprintf(stderr, "\nTry '%s --help'.\n", command);
    return false;
}

bool option_number(const char *command, const char *name, const char *text, uint64_t minimum,
                   uint64_t maximum, uint64_t *number) {
    return (span_number(span_of(text), maximum, number) && *number >= minimum) ||
           usage_error(command,
                       "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", name,
                       minimum, maximum, text);
}

bool option_seconds(const char *command, const char *name, const char *text,
                    uint32_t *milliseconds) {
    enum {
        MOST_SECONDS = 30 * 24 * 60 * 60,
    };
    char *end = NULL;
    const double seconds = strtod(text, &end);
    // Left to itself, strtod takes signs, hexadecimal and "nan".
    if (end == text || *end != '\0' || text[strspn(text, "0123456789.")] != '\0' ||
        seconds > (double)MOST_SECONDS) {
        return usage_error(command, "--%s takes seconds from 0 to %d, such as 2 or 0.5, not '%s'",
                           name, MOST_SECONDS, text);
    }
    *milliseconds = seconds > 0 && seconds < 0.001 ? 1 : (uint32_t)(seconds * 1000 + 0.999);
    return true;
}

bool option_bytes(const char *command, const char *name, const char *text, uint64_t *bytes) {
    static const char units[] = "KMGT";
    char *end = NULL;
    errno = 0;
    const uintmax_t value = strtoumax(text, &end, 10);
    const char *const unit = *end != '\0' ? strchr(units, toupper((unsigned char)*end)) : NULL;
    const unsigned shift = unit != NULL ? 10 * (unsigned)(unit - units + 1) : 0;
    if (!isdigit((unsigned char)text[0]) || end[unit != NULL] != '\0' || errno != 0 ||
        value > UINT64_MAX >> shift) {
        return usage_error(command, "--%s takes a size such as 5000, 64K or 2G, not '%s'", name,
                           text);
    }
    *bytes = (uint64_t)value << shift;
    return true;
}

bool option_path(const char *command, const char *text, const char **path, const char *refusal) {
    if (*path != NULL || text[0] == '\0') {
        return usage_error(command, "%s", refusal);
    }
    *path = text;
    return true;
}

void *allocated(void *memory) {
    if (memory == NULL) {
        fputs("hardframe: out of memory\n", stderr);
        _Exit(CLI_EXIT_TROUBLE);
    }
    return memory;
}

void need_memory(hf_status status) {
    allocated(status == HF_OK ? &status : NULL);
}
