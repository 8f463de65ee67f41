// URLs, from what is typed to what is sent.
#include "client/base/memory.h"
#include "client/request/url.h"
#include "fuzz/sim/reader.h"
#include "tests/engine/support.h"

static const char *const accepted[][2] = {
    {"HTTP://A.Test", "http://a.test/"},
    {"http://a.test:80?q#f", "http://a.test/?q"},
    {"https://a.test:443/", "https://a.test/"},
    {"https://a.test:80/", "https://a.test:80/"},
    {"http://a.test:/", "http://a.test/"},
    {"http://a.test:065535", "http://a.test:65535/"},
    {"http://a.test./", "http://a.test./"},
    {"http://a_b.test/", "http://a_b.test/"},
    {"http://%61.test/", "http://a.test/"},
    {"http://B\xC3\x9C"
     "cher.test/",
     "http://xn--bcher-kva.test/"},
    {"http://fa\xC3\x9F.test/", "http://xn--fa-hia.test/"},
    {"http://127.1/", "http://127.0.0.1/"},
    {"http://9.10.100.255/", "http://9.10.100.255/"},
    {"http://0x7F000001/", "http://127.0.0.1/"},
    {"http://0177.0.0.1./", "http://127.0.0.1/"},
    {"http://[0:0::0:1]:81/", "http://[::1]:81/"},
    {"http://[FE80::1%257]/", "http://[fe80::1%257]/"},
    {"http://[fe80::1%7]/", "http://[fe80::1%257]/"},
    {"http://u:p@a.test/", "http://a.test/"},
    {"http://a.test/a b?c d", "http://a.test/a%20b?c%20d"},
    {"http://a.test/%20%2f%zz%4", "http://a.test/%20%2f%zz%4"},
    {"http://a.test/\xC3\xA9[\"]\\\t", "http://a.test/%C3%A9[%22]/"},
    {"http://a.test/^`{|}'<>\x7F\xFF?^`{|}'<>\x7F\xFF\\",
     "http://a.test/%5E%60%7B|%7D'%3C%3E%7F%FF?^`{|}%27%3C%3E%7F%FF\\"},
    {"http://a.test/?tag[]=1&font=a|b", "http://a.test/?tag[]=1&font=a|b"},
    {"http://a.test/a/b/%2E%2e/%2e/.%2e./c", "http://a.test/a/.%2e./c"},
    {" \x01ht\ttp://a.\ttest/a \tb \x1F", "http://a.test/a%20b"},
    {"http:a.test", "http://a.test/"},
    {"http:///a.test/docs", "http://a.test/docs"},
    {"http://a@b@c.test/", "http://c.test/"},
    {"http://☃.test/", "http://xn--n3h.test/"},
    {"http://%E2%98%83.faß.test/", "http://xn--n3h.xn--fa-hia.test/"},
    {"http://r3---a.-b.é。test/", "http://r3---a.-b.xn--9ca.test/"},
    {"http://xn--a.test/", "http://xn--a.test/"},
    {"http://0x.0X.0.１/", "http://0.0.0.1/"},
    {"http://[::ffff:1.2.3.4]/", "http://[::ffff:102:304]/"},
    {"http://[fe80::1%25]/", "http://[fe80::1%2525]/"},
    {"http://a.test/a/./b/../../../c/.", "http://a.test/c/"},
    {"http://a.test//a//", "http://a.test//a//"},
    {"http://a.test/a/..//b", "http://a.test//b"},
    {"http://a.test/?a/../b?", "http://a.test/?a/../b?"},
    {"http://a.test/?", "http://a.test/?"},
    {"http://a.test#@b.test/", "http://a.test/"},
};

START_TEST(a_url_has_one_spelling) {
    hf_url *url = NULL;
    ck_assert_int_eq(hf_url_parse(hf_string(accepted[_i][0]), NULL, &url), HF_OK);
    ck_assert_str_eq(url->text, accepted[_i][1]);
    hf_deallocate(url);
}

static const struct {
    const char *text;
    hf_status status;
} refused[] = {
    {"", HF_BAD_URL_SCHEME},
    {"a.test/", HF_BAD_URL_SCHEME},
    {"//a.test/", HF_BAD_URL_SCHEME},
    {"ftp://a.test/", HF_BAD_URL_SCHEME},
    {"http:", HF_BAD_URL_HOST},
    {"http://u@/a", HF_BAD_URL_HOST},
    {"http://a..test/", HF_BAD_URL_HOST},
    {"http://a b/", HF_BAD_URL_HOST},
    {"http://a.test%00.b.test/", HF_BAD_URL_HOST},
    {"http://a.test%2Fb/", HF_BAD_URL_HOST},
    {"http://a.test\\@b.test/", HF_BAD_URL},
    {"http://a.test\\docs", HF_BAD_URL},
    {"http:/\t\\a.test/", HF_BAD_URL},
    {"http://a.0x1/", HF_BAD_URL_HOST},
    {"http://a*b.test/", HF_BAD_URL_HOST},
    {"http://☃ß.test/", HF_BAD_URL_HOST}, // Never the other name, with "ss"
    {"http://a\u200Db.test/", HF_BAD_URL_HOST},
    {"http://-é.test/", HF_BAD_URL_HOST},
    {"http://：：1/", HF_BAD_URL_HOST},
    {"http://[::1.]/", HF_BAD_URL_HOST},
    {"http://[1.2.3.4]/", HF_BAD_URL_HOST},
    {"http://a\xEF\xBC\x8Fz.test/", HF_BAD_URL_HOST},
    {"http://\xFF.test/", HF_BAD_URL_HOST},
    {"http://1.2.3.256/", HF_BAD_URL_HOST},
    {"http://%3A%3A1/", HF_BAD_URL_HOST},
    {"http://[v1.a]/", HF_BAD_URL_HOST},
    {"http://[::1%250]/", HF_BAD_URL_HOST},
    {"http://[::1/", HF_BAD_URL_HOST},
    {"http://a.test:8o/", HF_BAD_URL_PORT},
    {"http://a.test/\r", HF_BAD_URL},
    {"http://a.test/#\n", HF_BAD_URL},
    {"http://a.test:0/", HF_BAD_URL_PORT},
    {"http://a.test:65536/", HF_BAD_URL_PORT},
    {"http://a.test:4294967376/", HF_BAD_URL_PORT},
    {"http://u:%0A@a.test/", HF_BAD_CREDENTIALS},
    {"http://u%3Av:p@a.test/", HF_BAD_CREDENTIALS},
    {"http://u%3av@a.test/", HF_BAD_CREDENTIALS},
};

START_TEST(a_bad_url_is_refused_with_its_reason) {
    hf_url *url = NULL;
    ck_assert_str_eq(hf_status_message(hf_url_parse(hf_string(refused[_i].text), NULL, &url)),
                     hf_status_message(refused[_i].status));
    ck_assert_ptr_null(url);
}

static const char *const relative[][2] = {
    {"", "https://[fe80::1%257]:8/a/b?q"},
    {"#f", "https://[fe80::1%257]:8/a/b?q"},
    {"?r", "https://[fe80::1%257]:8/a/b?r"},
    {"c d", "https://[fe80::1%257]:8/a/c%20d"},
    {"../../c", "https://[fe80::1%257]:8/c"},
    {"/.//c", "https://[fe80::1%257]:8//c"},
    {"//[fe80::1]", "https://[fe80::1]/"},
    {"http://v:w@b.test", "http://b.test/"},
    {"/c d?e#f", "https://[fe80::1%257]:8/c%20d?e"},
    {"/c/.", "https://[fe80::1%257]:8/c/"},
    {"https:c", "https://[fe80::1%257]:8/a/c"},
    {"http:c", "http://c/"},
    {"https:", "https://[fe80::1%257]:8/a/b?q"},
    {"?", "https://[fe80::1%257]:8/a/b?"},
    {"/\\b.test\\c", "https://b.test/c"},
    {"//%0A@b.test", "https://b.test/"},
};

START_TEST(a_reference_is_resolved_without_credentials) {
    hf_url *base = NULL;
    hf_url *url = NULL;
    ck_assert_int_eq(hf_url_parse(hf_string("https://u:p@[fe80::1%7]:8/a/b?q"), NULL, &base),
                     HF_OK);
    ck_assert_int_eq(hf_url_parse(hf_string(relative[_i][0]), base, &url), HF_OK);
    ck_assert_str_eq(url->text, relative[_i][1]);
    ck_assert_uint_eq(url->credentials.size, 0);
    hf_deallocate(url);
    hf_deallocate(base);
}

START_TEST(a_url_has_its_parts) {
    hf_url *url = NULL;
    ck_assert_int_eq(hf_url_parse(hf_string("https://u%40@:p%3A@[fe80::1%257]:8/a?b"), NULL, &url),
                     HF_OK);
    ck_assert_str_eq(url->endpoint.host, "fe80::1");
    ck_assert_uint_eq(url->endpoint.address.scope, 7);
    ck_assert_uint_eq(url->endpoint.port, 8);
    ck_assert(sim_equal(url->authority, hf_string("[fe80::1]:8")));
    ck_assert(sim_equal(url->target, hf_string("/a?b")));
    ck_assert(sim_equal(url->credentials, hf_string("u@@:p:")));
    hf_deallocate(url);
}

static hf_status parse_filled(size_t size, size_t label_size, const char *prefix) {
    static char text[65537];
    const size_t start = (size_t)(stpcpy(text, prefix) - text);
    for (size_t index = 0; start + index < size; index++) {
        text[start + index] = index % (label_size + 1) == label_size ? '.' : 'a';
    }
    hf_url *url = NULL;
    const hf_status status = hf_url_parse((hf_span){text, size}, NULL, &url);
    hf_deallocate(url);
    return status;
}

START_TEST(lengths_have_exact_limits) {
    ck_assert_int_eq(parse_filled(65536, 9, "http://a/"), HF_OK);
    ck_assert_int_eq(parse_filled(65537, 9, "http://a/"), HF_URL_TOO_LONG);
    ck_assert_int_eq(parse_filled(7 + 253, 63, "http://"), HF_OK);
    ck_assert_int_eq(parse_filled(7 + 254, 63, "http://"), HF_BAD_URL_HOST);
    ck_assert_int_eq(parse_filled(7 + 64, 64, "http://"), HF_BAD_URL_HOST);
}

START_TEST(dot_segments_unwind_the_longest_path) {
    static char text[65536];
    char *end = stpcpy(text, "http://a/kept");
    for (size_t index = 0; index < 26000; index++) {
        end = stpcpy(end, index < 13000 ? "/b" : "/..");
    }
    hf_url *url = NULL;
    ck_assert_int_eq(hf_url_parse(hf_string(text), NULL, &url), HF_OK);
    ck_assert_str_eq(url->text, "http://a/kept/");
    hf_deallocate(url);
}

Suite *test_suite(void) {
    TCase *const tests = tcase_create("urls");
    tcase_add_loop_test(tests, a_url_has_one_spelling, 0, SIM_COUNT(accepted));
    tcase_add_loop_test(tests, a_bad_url_is_refused_with_its_reason, 0, SIM_COUNT(refused));
    tcase_add_loop_test(tests, a_reference_is_resolved_without_credentials, 0, SIM_COUNT(relative));
    tcase_add_test(tests, a_url_has_its_parts);
    tcase_add_test(tests, lengths_have_exact_limits);
    tcase_add_test(tests, dot_segments_unwind_the_longest_path);
    Suite *const suite = suite_create("engine urls");
    suite_add_tcase(suite, tests);
    return suite;
}
