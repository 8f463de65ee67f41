// Generated URLs and references, whose readings url_node.js compares with those of Node's URL.
#include "client/base/memory.h"
#include "client/request/url.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    CASES = 40000,
    LONGEST = 4096,
};

// Each list of pieces is parted by semicolons. The usual ones are repeated.
static const char schemes[] = "http:;https:;http:;https:;http:;https:;HTTP:;hTTps:;ftp:;http;1a:;:";
static const char slashes[] = "//;//;//;//;//;//;//;//;;/;///;\\\\;/\\;\\;//\\/";
static const char users[] = "u;p;:;:;@;%40;%3A;%0a;%;%zz;%ff; ;[;];é";
static const char labels[] =
    "a;test;a;test;B;x-y;_;-;1;0x;%41;%2e;%2F;%25;%C3%A9;%C3;é;e\u0301;É;ß;ς;☃;💩;中;אב;１;Ａ;。;"
    "／;：;"
    "\u00AD;\u200D;\u2167;\uFFFD;xn--bcher-kva;xn--n3h;aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa";
static const char numbers[] = "0;1;7;127;255;256;00;010;08;0x;0X7f;0xFF;0x100;0xg;65535;65536;"
                              "16777215;16777216;4294967295;4294967296;18446744073709551617;１";
static const char groups[] = "0;0;0;0;0;1;ffff;FFFF;0a;0000;00001;;;1.2.3.4;0.0.0.0;1.2.3;01.2.3.4";
static const char ports[] = ":;:80;:443;:8080;:0080;:1;:65535;:65536;:0;:-1;:8o;::80;:4294967376";
static const char steps[] =
    "/;/;/;/;/;\\;.;..;/.;/..;%2e;%2E;/%2e;%2f;%;%4;%41;a;b;c:;é;💩; ;|;[];^";
static const char queries[] = "a;=;&;?;/../;\\;[];|;';\";<>;^`{};%;%20; ;é;@";

static uint64_t seed;

static bool one_in(size_t count) {
    return random_below(&seed, count) == 0;
}

static char *add(char *end, const char *pieces) {
    size_t count = 1;
    for (const char *byte = pieces; *byte != '\0'; byte++) {
        count += *byte == ';';
    }
    for (size_t skipped = random_below(&seed, count); skipped > 0; skipped--) {
        pieces += strcspn(pieces, ";") + 1;
    }
    return mempcpy(end, pieces, strcspn(pieces, ";"));
}

static char *add_several(char *end, const char *pieces, size_t most, const char *separators) {
    for (size_t count = random_below(&seed, most); count > 0; count--) {
        end = add(add(end, pieces), separators);
    }
    return add(end, pieces);
}

static char *add_host(char *end) {
    switch (random_below(&seed, 6)) {
    case 0:
        return add(add_several(end, numbers, 5, "."), ";;;.;..");
    case 1:
        end = add_several(add(end, "[;[;[::;[::ffff:"), groups, 8, ":");
        return add(end, "];];];];::];%251];.];]a;");
    case 2:
    case 3:
        return add(add_several(end, labels, 4, ".;.;"), ";;.;.test");
    default:
        return add(end, "a.test;b.test;127.0.0.1;[::1]");
    }
}

// Puts any ASCII byte that a field can hold anywhere, except inside a UTF-8 sequence.
static void insert_stray_byte(char *text) {
    char *const place = text + random_below(&seed, strlen(text) + 1);
    const char byte = (char)(one_in(4) ? '\t' : random_between(&seed, 1, 0x7F));
    if ((*place & 0xC0) != 0x80 && byte != '\r' && byte != '\n') {
        memmove(place + 1, place, strlen(place) + 1);
        *place = byte;
    }
}

static void generate(char *text, bool relative) {
    char *end = one_in(10) ? add(text, " ;\t;\x01 ") : text;
    end = !relative || one_in(3) ? add(end, schemes) : end;
    if (!relative || one_in(2)) {
        end = add(end, slashes);
        end = one_in(5) ? add(add_several(end, users, 4, ""), "@") : end;
        end = add_host(end);
        end = one_in(4) ? add(end, ports) : end;
        end = add(end, "/;/;/;/;/;/;/;;\\");
    }
    end = one_in(5) ? end : add_several(end, steps, 10, "");
    end = one_in(3) ? add_several(add(end, "?"), queries, 4, "") : add(end, ";;;;;?");
    *add(end, ";;;;;;#;#a?b/..; ; #;\x1F") = '\0';
    while (one_in(4)) {
        insert_stray_byte(text);
    }
}

// Returns the reading, or NULL.
static hf_url *submit_case(FILE *judge, const hf_url *base) {
    char text[LONGEST];
    generate(text, base != NULL);
    hf_url *url = NULL;
    const bool accepted = hf_url_parse(hf_string(text), base, &url) == HF_OK;
    const hf_span credentials = accepted ? url->credentials : hf_string("");
    fprintf(judge, "%s\n%s\n%s\n%.*s\n", base != NULL ? base->text : "", text,
            accepted ? url->text : "", (int)credentials.size, credentials.bytes);
    return url;
}

START_TEST(urls_and_references_are_read_as_node_reads_them) {
    const char *const chosen = getenv("SEED");
    seed = chosen != NULL ? strtoull(chosen, NULL, 10) : 1;
    FILE *const judge = popen("node tests/engine/url_node.js", "w"); // NOLINT(cert-env33-c)
    ck_assert_ptr_nonnull(judge);
    for (size_t index = 0; index < CASES; index++) {
        hf_url *const base = submit_case(judge, NULL);
        if (base != NULL && base->endpoint.address.scope == 0) {
            hf_deallocate(submit_case(judge, base));
            hf_deallocate(submit_case(judge, base));
        }
        hf_deallocate(base);
    }
    ck_assert_int_eq(pclose(judge), 0);
}

Suite *test_suite(void) {
    TCase *const tests = tcase_create("urls");
    tcase_add_test(tests, urls_and_references_are_read_as_node_reads_them);
    Suite *const suite = suite_create("urls beside node");
    suite_add_tcase(suite, tests);
    return suite;
}
