// The three forms of RFC 9110 section 5.6.7, as loosely as the client takes them: any name whole or
// short and in any case, any spacing, and numbers without their leading zeros.
#include "fuzz/client/dates.h"

#include "fuzz/client/texts.h"

#include <ctype.h>
#include <strings.h>

enum {
    LONGEST_DATE = 35,
    DAY = 86400,
};

// Each returns the value that it took, or -1.

static int take_name(const char **text, const char *const *names) {
    for (int index = 0; names[index] != NULL; index++) {
        const size_t whole = strlen(names[index]);
        if (strncasecmp(*text, names[index], 3) == 0) {
            *text += strncasecmp(*text, names[index], whole) == 0 ? whole : 3;
            return index;
        }
    }
    return -1;
}

static void skip_spaces(const char **text) {
    while (isspace((uint8_t)**text)) {
        ++*text;
    }
}

static int take_number(const char **text, int digits, int least, int most) {
    skip_spaces(text);
    int value = isdigit((uint8_t)**text) ? 0 : -1;
    for (; digits > 0 && isdigit((uint8_t)**text) && value * 10 <= most; digits--) {
        value = value * 10 + *(*text)++ - '0';
    }
    return value >= least && value <= most ? value : -1;
}

static int take_part(const char **text, char part) {
    static const char *const days[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                       "Friday", "Saturday", "Sunday",    NULL};
    static const char *const months[] = {"January",  "February", "March",  "April",     "May",
                                         "June",     "July",     "August", "September", "October",
                                         "November", "December", NULL};
    switch (part) {
    case 'w':
        return take_name(text, days);
    case 'b':
        return take_name(text, months);
    case 'd':
        return take_number(text, 2, 1, 31);
    case 'y':
        return take_number(text, 4, 0, 9999);
    case 'h':
        return take_number(text, 2, 0, 23);
    case 'm':
        return take_number(text, 2, 0, 59);
    case 's':
        return take_number(text, 2, 0, 61);
    case ' ':
        skip_spaces(text);
        return 0;
    default:
        return *(*text)++ == part ? 0 : -1;
    }
}

static int64_t month_start(int64_t year, int month) {
    static const int days_before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
    const int64_t last = month < 2 ? year - 1 : year; // The last year whose February is over
    const int64_t leap_days = last / 4 - last / 100 + last / 400 - 477;
    return ((year - 1970) * 365 + leap_days + days_before[month]) * DAY;
}

// The latest such year that is at most 50 after the present one.
static int64_t whole_year(int digits, int64_t now) {
    int64_t year = digits;
    while (month_start(year + 100 - 50, 0) <= now) {
        year += 100;
    }
    return year;
}

bool dates_read(hf_span text, int64_t now, int64_t *seconds) {
    static const char *const forms[] = {"w, d b y h:m:s GMT", "w, d-b-y h:m:s GMT",
                                        "w b d h:m:s y"};
    const char *const string = texts_string(text);
    for (size_t index = 0; index < sizeof forms / sizeof *forms; index++) {
        int parts['z'] = {0};
        const char *rest = string;
        const char *part = forms[index];
        for (; *part != '\0'; part++) {
            parts[(uint8_t)*part] = take_part(&rest, *part);
            if (parts[(uint8_t)*part] < 0) {
                break;
            }
        }
        if (*part == '\0' && rest == string + text.size && text.size <= LONGEST_DATE) {
            const int64_t year = parts['y'] < 100 ? whole_year(parts['y'], now) : parts['y'];
            const int within =
                (parts['d'] - 1) * DAY + parts['h'] * 3600 + parts['m'] * 60 + parts['s'];
            *seconds = month_start(year, parts['b']) + within;
            return true;
        }
    }
    return false;
}
