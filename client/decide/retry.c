#include "client/decide/retry.h"

#include "client/base/tasks.h"
#include "client/base/text.h"

#include <locale.h>
#include <time.h>

enum {
    LONGEST_BACK_OFF_MS = 10000,
    FIRST_YEAR = 1900, /* Of a struct tm. */
};

bool hf_is_transient_status(unsigned status) {
    return status == 429 || (status >= 502 && status <= 504);
}

bool hf_is_transient_error(hf_error error, bool name_not_found) {
    return (error == HF_ERROR_DNS && !name_not_found) || error == HF_ERROR_CONNECT ||
           error == HF_ERROR_TIMEOUT_CONNECT || error == HF_ERROR_TIMEOUT_STALL ||
           error == HF_ERROR_TRUNCATED || error == HF_ERROR_IO;
}

/* The back-off doubles, and its upper half is random, so that callers that failed together part. */
uint64_t hf_retry_delay_ms(const hf_call_options *options, uint32_t retries_so_far,
                           uint64_t retry_after_seconds, uint64_t jitter) {
    const uint64_t first = options->retry_delay_ms;
    const uint64_t ceiling = hf_least(first << hf_least(retries_so_far, 20),
                                      first > LONGEST_BACK_OFF_MS ? first : LONGEST_BACK_OFF_MS);
    const uint64_t back_off = ceiling - jitter % (ceiling / 2 + 1);
    const uint64_t asked = hf_least(retry_after_seconds * 1000, options->max_retry_after_ms);
    return asked > back_off ? asked : back_off;
}

/* The latest year that ends in these two digits and is at most 50 years ahead. */
static int whole_year(int digits, time_t now) {
    struct tm today = {0};
    gmtime_r(&now, &today);
    const int64_t latest = (int64_t)today.tm_year + FIRST_YEAR + 50;
    return (int)(latest - (latest - digits) % 100);
}

/* The three forms of RFC 9110 section 5.6.7. */
static bool read_date(hf_span date, int64_t now, int64_t *seconds) {
    static const char *const forms[] = {"%a, %d %b %Y %T GMT", "%a, %d-%b-%Y %T GMT",
                                        "%a %b %d %T %Y"};
    char text[sizeof "Wednesday, 09-Nov-1994 08:49:37 GMT"] = "";
    const locale_t plain = date.size < sizeof text ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
    if (plain == NULL) {
        return false;
    }
    memcpy(text, date.bytes, date.size);
    struct tm parts = {0};
    bool read = false;
    for (size_t form = 0; form < sizeof forms / sizeof *forms && !read; form++) {
        read = strptime_l(text, forms[form], &parts, plain) == text + date.size;
    }
    freelocale(plain);
    if (!read) {
        return false;
    }
    if (parts.tm_year + FIRST_YEAR < 100) {
        parts.tm_year = whole_year(parts.tm_year + FIRST_YEAR, (time_t)now) - FIRST_YEAR;
    }
    *seconds = timegm(&parts);
    return true;
}

uint32_t hf_retry_after(const hf_section *head, int64_t now) {
    const hf_span value = hf_field_value(head, hf_field_named(head, "Retry-After", NULL));
    size_t digits = 0;
    while (digits < value.size && value.bytes[digits] >= '0' && value.bytes[digits] <= '9') {
        digits++;
    }
    uint32_t seconds = 0;
    if (digits > 0 && digits == value.size) {
        return hf_read_decimal(value, UINT32_MAX, &seconds) ? seconds : UINT32_MAX;
    }
    /* The server's own Date is the better "now": its clock may differ from ours. */
    read_date(hf_field_value(head, hf_field_named(head, "Date", NULL)), now, &now);
    int64_t then = 0;
    return read_date(value, now, &then) && then > now
               ? (uint32_t)hf_least((uint64_t)then - (uint64_t)now, UINT32_MAX)
               : 0;
}
