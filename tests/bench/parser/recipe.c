#include "tests/bench/parser/recipe.h"

#include "tests/support/random.h"

#include <stdio.h>
#include <string.h>

#define STATUS "HTTP/1.1 200\r\n"
#define CHUNKED STATUS "Transfer-Encoding: chunked\r\n\r\n"
#define HOST " HTTP/1.1\r\nHost:"
#define EMPTY "Content-Length:0\r\n\r\n"

recipe starting_recipe(size_t index) {
    static const struct {
        const char *opening, *pieces[2], *closing;
        size_t piece_bytes;
    } starts[STARTING_RECIPES] = {
        {"", {"HTTP/1.1 204\r\n\r\n", "HTTP/1.1 100\r\n\r\n" STATUS EMPTY}, "", 4000},
        {STATUS, {"a:\r\n", "n: b \r\n"}, EMPTY, 900},
        {STATUS, {"Connection:,\r\n", "connection: a\r\n"}, EMPTY, 900},
        {STATUS "a:", {" ", "\t"}, "\r\n" EMPTY, 4000},
        {STATUS "Connection:", {",", "a"}, "\r\n" EMPTY, 4000},
        {STATUS "Content-Length:0", {",0", "0"}, "\r\n\r\n", 4000},
        {CHUNKED, {"1\r\na\r\n", "02;a\r\nbc\r\n"}, "0\r\n\r\n", 4000},
        {CHUNKED "1;a", {";a", ";a=b"}, "\r\na\r\n0\r\n\r\n", 900},
        {CHUNKED "1;a=\"", {"a", "\\\""}, "\"\r\na\r\n0\r\n\r\n", 900},
        {CHUNKED "1\r\na\r\n0;a", {";a", " ;a=b"}, "\r\n\r\n", 900},
        {CHUNKED "0\r\n", {"a:\r\n", "b: c\r\n"}, "\r\n", 900},
        {"", {"A /" HOST "a\r\n\r\n", "\r\nPUT a://b:1" HOST "b:1\r\n\r\n"}, "", 4000},
        {"A /", {"!", "a"}, HOST "a\r\n\r\n", 4000},
        {"A a", {"+", "a"}, "://b" HOST "b\r\n\r\n", 4000},
        {"A /" HOST "[", {".", "a"}, "]\r\n\r\n", 4000},
    };
    recipe plan = {.piece_bytes = starts[index].piece_bytes, .requests = index >= RESPONSE_RECIPES};
    snprintf(plan.opening, TEXT_CAPACITY, "%s", starts[index].opening);
    snprintf(plan.closing, TEXT_CAPACITY, "%s", starts[index].closing);
    for (size_t piece = 0; piece < PIECES; piece++) {
        snprintf(plan.pieces[piece], TEXT_CAPACITY, "%s", starts[index].pieces[piece % 2]);
    }
    return plan;
}

/* Replaces up to two bytes with a word, or with nothing. */
static void edit(char text[TEXT_CAPACITY], uint64_t *seed) {
    static const char *const words[] = {
        "",      "",           "",        "",        " ",  "\t", ",",  ";",    "=",    "\"",
        "\\",    ":",          "0",       "1",       "a",  "c",  "k",  "u",    "\x80", "\r\n",
        "close", "keep-alive", "upgrade", "0000000", ";a", "=a", "\r", "\x01",
    };
    const size_t length = strlen(text);
    const size_t start = random_below(seed, length + 1);
    const size_t end = start + random_below(seed, 3);
    char edited[3 * TEXT_CAPACITY];
    snprintf(edited, sizeof edited, "%.*s%s%s", (int)start, text,
             words[random_below(seed, sizeof words / sizeof words[0])],
             end < length ? text + end : "");
    if (edited[0] != '\0' && strlen(edited) < TEXT_CAPACITY) {
        memcpy(text, edited, TEXT_CAPACITY);
    }
}

recipe mutate_recipe(recipe plan, uint64_t *seed) {
    char *const piece = plan.pieces[random_below(seed, PIECES)];
    switch (random_below(seed, 12)) {
    case 0:
        plan.piece_bytes = 1 + random_below(seed, MOST_PIECE_BYTES >> random_below(seed, 12));
        break;
    case 1:
        edit(random_below(seed, 2) == 0 ? plan.opening : plan.closing, seed);
        break;
    case 2:
    case 3:
        memmove(piece, plan.pieces[random_below(seed, PIECES)], TEXT_CAPACITY);
        edit(piece, seed);
        break;
    default:
        edit(piece, seed);
    }
    return plan;
}

/* Copying the whole array is quicker than copying its text, and the rest is overwritten. */
static char *append(char *end, const char text[TEXT_CAPACITY], size_t length) {
    return (char *)memcpy(end, text, TEXT_CAPACITY) + length;
}

size_t write_stream(const recipe *plan, char stream[STREAM_CAPACITY], uint64_t *seed) {
    size_t lengths[PIECES];
    for (size_t piece = 0; piece < PIECES; piece++) {
        lengths[piece] = strlen(plan->pieces[piece]);
    }
    char *end = stream;
    while (end < stream + STREAM_BYTES) {
        end = append(end, plan->opening, strlen(plan->opening));
        for (const char *const full = end + plan->piece_bytes; end < full;) {
            const size_t piece = random_below(seed, PIECES);
            end = append(end, plan->pieces[piece], lengths[piece]);
        }
        end = append(end, plan->closing, strlen(plan->closing));
    }
    return (size_t)(end - stream);
}

static void print_text(const char *text) {
    putchar('`');
    for (const unsigned char *byte = (const unsigned char *)text; *byte != '\0'; byte++) {
        printf(*byte < ' ' || *byte > '~' || *byte == '\\' ? "\\x%02x" : "%c", *byte);
    }
    fputs("` ", stdout);
}

void print_recipe(const recipe *plan) {
    print_text(plan->opening);
    printf("then %zu bytes drawn from ", plan->piece_bytes);
    for (size_t piece = 0; piece < PIECES; piece++) {
        print_text(plan->pieces[piece]);
    }
    fputs("then ", stdout);
    print_text(plan->closing);
    puts("");
}
