// Reads any bytes as a URL, a name and an address. What follows a line feed is a Location that
// answers that URL. Every result, and every refusal, must be that of a second reading.
#include "client/base/memory.h"
#include "client/request/host.h"
#include "fuzz/client/hosts.h"
#include "fuzz/client/shortage.h"
#include "fuzz/client/texts.h"
#include "fuzz/client/urls.h"
#include "fuzz/harness/target.h"
#include "fuzz/sim/reader.h"

#include <ctype.h>
#include <idn2.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
int __real_idn2_to_ascii_8z(const char *label, char **ascii, int flags);
int __wrap_idn2_to_ascii_8z(const char *label, char **ascii, int flags);

// Lets libidn2 run short of memory too. It is slow, and is asked the same several times for one
// input, so its last answer in each mode is kept.
int __wrap_idn2_to_ascii_8z(const char *label, char **ascii, int flags) {
    static struct {
        char *label, *ascii;
        int flags, result;
    } answers[2], *last;
    void *const room = hf_allocate(1);
    if (room == NULL) {
        return IDN2_MALLOC;
    }
    hf_deallocate(room);
    last = &answers[(flags & IDN2_TRANSITIONAL) != 0];
    if (last->label == NULL || last->flags != flags || strcmp(last->label, label) != 0) {
        free(last->label);
        free(last->ascii);
        last->label = strdup(label);
        last->ascii = NULL;
        last->flags = flags;
        last->result = __real_idn2_to_ascii_8z(label, &last->ascii, flags);
    }
    if (last->result == IDN2_OK) {
        *ascii = strdup(last->ascii);
    }
    return last->result;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void check_address(hf_span text) {
    const char *const string = texts_string(text);
    const hf_address expected =
        strlen(string) == text.size ? hosts_read_address(string) : (hf_address){0};
    hf_address address = {0};
    SIM_REQUIRE("address", hf_address_parse(text, &address) == (expected.size != 0));
    SIM_REQUIRE("address", hosts_same_address(&address, &expected));
}

// As a pin gives it: with no URL round it, and so with no limit but its own.
static void check_name(hf_span text) {
    char *const name = texts_string(text);
    if (strchr(name, ':') != NULL) {
        return;
    }
    char host[HF_HOST_SIZE];
    hf_address address = {.size = 16};
    const hf_status status = hf_host_parse(name, host, &address);
    bool ascii = true;
    for (const char *byte = name; *byte != '\0'; byte++) {
        ascii = ascii && isascii((uint8_t)*byte);
    }
    hf_address expected;
    const char *const spelling =
        ascii || strlen(name) <= 4096 ? hosts_read_name(name, &expected) : NULL;
    SIM_REQUIRE("host", status == (spelling != NULL ? HF_OK : HF_BAD_URL_HOST));
    SIM_REQUIRE("host", spelling == NULL || (strcmp(host, spelling) == 0 &&
                                             hosts_same_address(&address, &expected)));
}

// A copy must stand alone.
static hf_url *replace_by_copy(hf_url *url, bool short_of_memory) {
    hf_url *copy = NULL;
    shortage memory = shortage_start(short_of_memory);
    do {
        copy = hf_url_copy(url);
    } while (shortage_again(&memory, copy == NULL));
    hf_deallocate(url);
    return copy;
}

static void check_round_trip(const hf_url *url, const hf_url *base) {
    hf_url *again = NULL;
    const hf_status status = hf_url_parse(hf_string(url->text), base, &again);
    SIM_REQUIRE("round-trip", status == HF_OK
                                  ? strcmp(again->text, url->text) == 0 &&
                                        hf_same_endpoint(&again->endpoint, &url->endpoint)
                                  : strlen(url->text) > 65536); // Encoding made it so
    hf_deallocate(again);
}

static hf_url *parse_and_check(hf_span text, const hf_url *base, bool short_of_memory) {
    hf_url expected;
    const hf_status verdict = urls_read(text, base, &expected);
    hf_url *url = NULL;
    hf_status status = HF_OK;
    // A refusal that meets a shortage may be reported as either.
    shortage memory = shortage_start(short_of_memory && verdict == HF_OK);
    do {
        status = hf_url_parse(text, base, &url);
        SIM_REQUIRE("status", (status == HF_OK) == (url != NULL));
    } while (shortage_again(&memory, status == HF_NO_RESOURCES));
    SIM_REQUIRE("status", status == verdict);
    if (url == NULL) {
        return NULL;
    }
    url = replace_by_copy(url, short_of_memory);
    SIM_REQUIRE("second-reading", urls_equal(url, &expected));
    SIM_REQUIRE("ascii", sim_is_visible(hf_string(url->text)));
    SIM_REQUIRE("same-origin", base == NULL || hf_same_endpoint(&base->endpoint, &url->endpoint) ==
                                                   urls_share_origin(base, url));
    check_round_trip(url, base);
    return url;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    texts_start(data, size);
    const hf_span all = texts_expand((hf_span){(const char *)data, size});
    const char *const feed = all.size > 0 ? memchr(all.bytes, '\n', all.size) : NULL;
    const hf_span first =
        feed != NULL ? texts_keep((hf_span){all.bytes, (size_t)(feed - all.bytes)}) : all;
    const bool short_of_memory = size % 4 == 0;

    check_address(first);
    check_name(first);
    hf_url *base = parse_and_check(first, NULL, short_of_memory);
    if (feed != NULL && base == NULL) {
        hf_deallocate(parse_and_check(all, NULL, short_of_memory));
        SIM_REQUIRE("status",
                    hf_url_parse(hf_string("https://u:p@a.test/b/c?q"), NULL, &base) == HF_OK);
    }
    if (feed != NULL) {
        const hf_span location = texts_keep((hf_span){feed + 1, all.size - first.size - 1});
        hf_deallocate(parse_and_check(location, base, short_of_memory));
    }
    hf_deallocate(base);
    SIM_REQUIRE("leak", sim_memory.live == 0);
    return 0;
}
