// Decodes in pieces, and compares with zlib given everything at once. The input is five settings,
// then bytes: to decode as they are, or to compress first.
#include "client/exchange/decoder.h"
#include "fuzz/client/shortage.h"
#include "fuzz/client/texts.h"
#include "fuzz/harness/target.h"
#include "fuzz/sim/choices.h"
#include "fuzz/sim/compress.h"

#include <sys/mman.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    MOST_OUTPUT = 1 << 17, // Only this much is compared
};

typedef struct {
    char bytes[MOST_OUTPUT];
    size_t size;
    bool whole, corrupt;
    uint64_t ignored;
} outcome;

typedef struct {
    size_t piece, capacity; // Both grow
} cuts;

static outcome expected, got;

static size_t least(size_t left, size_t right) {
    return left < right ? left : right;
}

static bool zlib_takes_header(hf_span input) {
    uint8_t unused = 0;
    z_stream stream = {.next_in = (const uint8_t *)input.bytes,
                       .avail_in = (unsigned)least(input.size, 2),
                       .next_out = &unused,
                       .avail_out = 1};
    SIM_REQUIRE("simulation", inflateInit(&stream) == Z_OK);
    const bool taken = inflate(&stream, Z_NO_FLUSH) == Z_OK;
    inflateEnd(&stream);
    return taken;
}

// A lone first byte counts, as a member that is cut short.
static bool starts_member(const z_stream *stream) {
    return stream->avail_in > 0 &&
           memcmp(stream->next_in, "\x1F\x8B", least(stream->avail_in, 2)) == 0;
}

static void decode_at_once(hf_coding coding, hf_span input) {
    z_stream stream = {.next_in = (const uint8_t *)input.bytes,
                       .avail_in = (unsigned)input.size,
                       .next_out = (uint8_t *)expected.bytes,
                       .avail_out = MOST_OUTPUT};
    int window = 16 + MAX_WBITS;
    if (coding == HF_CODING_DEFLATE) {
        window = zlib_takes_header(input) ? MAX_WBITS : -MAX_WBITS;
    }
    SIM_REQUIRE("simulation", inflateInit2(&stream, window) == Z_OK);
    int result = inflate(&stream, Z_FINISH);
    while (coding == HF_CODING_GZIP && result == Z_STREAM_END && starts_member(&stream)) {
        inflateReset(&stream);
        result = inflate(&stream, Z_FINISH);
    }
    expected.size = MOST_OUTPUT - stream.avail_out;
    expected.whole =
        input.size == 0 || (result == Z_STREAM_END && (stream.avail_in == 0 || window > 0));
    // The decoder judges nothing before it has two bytes.
    expected.corrupt = input.size > 1 && (result == Z_DATA_ERROR || result == Z_NEED_DICT);
    expected.ignored = result == Z_STREAM_END ? stream.avail_in : 0;
    inflateEnd(&stream);
}

// Input and output each get an allocation of their exact size.
static hf_decoded feed(hf_decoder *decoder, hf_span piece, size_t first_capacity) {
    SIM_REQUIRE("simulation", piece.size > 0);
    char *const copy = malloc(piece.size);
    SIM_REQUIRE("simulation", copy != NULL);
    hf_span rest = {memcpy(copy, piece.bytes, piece.size), piece.size};
    hf_decoded decoded = HF_DECODED_SOME;
    while (decoded == HF_DECODED_SOME && got.size < MOST_OUTPUT) {
        const size_t capacity = least(first_capacity + got.size / 16, MOST_OUTPUT - got.size);
        char *const output = malloc(capacity);
        SIM_REQUIRE("simulation", output != NULL);
        const size_t before = rest.size;
        size_t size = SIZE_MAX;
        decoded = hf_decode(decoder, &rest, output, capacity, &size);
        SIM_REQUIRE("progress", decoded != HF_DECODED_SOME || size > 0 || rest.size < before);
        SIM_REQUIRE("progress", decoded != HF_DECODED_ALL || rest.size == 0);
        SIM_REQUIRE("progress", size <= capacity && rest.bytes + rest.size == copy + piece.size);
        SIM_REQUIRE("fixed-memory", sim_memory.live <= 3); // Itself, zlib's state and its window
        memcpy(got.bytes + got.size, output, size);
        got.size += size;
        free(output);
    }
    free(copy);
    return decoded;
}

static hf_decoded decode_in_pieces(hf_coding coding, hf_span input, cuts cut) {
    got.size = 0;
    hf_decoder *const decoder = hf_decoder_new(coding);
    hf_decoded decoded = decoder != NULL ? HF_DECODED_ALL : HF_DECODED_NO_MEMORY;
    for (size_t offset = 0; offset < input.size && decoded == HF_DECODED_ALL;) {
        const size_t size = least(cut.piece + offset / 16, input.size - offset);
        decoded = feed(decoder, (hf_span){input.bytes + offset, size}, cut.capacity);
        offset += size;
    }
    got.whole = decoded == HF_DECODED_ALL && hf_decoder_may_end(decoder);
    got.corrupt = decoded == HF_DECODED_CORRUPT;
    got.ignored = decoder != NULL ? hf_decoder_ignored(decoder) : 0;
    hf_decoder_free(decoder);
    SIM_REQUIRE("leak", sim_memory.live == 0);
    return decoded;
}

static void compare(hf_coding coding, hf_span input, cuts cut) {
    decode_at_once(coding, input);
    decode_in_pieces(coding, input, cut);
    SIM_REQUIRE("same-as-zlib", got.size == expected.size);
    SIM_REQUIRE("same-as-zlib", memcmp(got.bytes, expected.bytes, got.size) == 0);
    if (got.size < MOST_OUTPUT) {
        SIM_REQUIRE("same-as-zlib", got.whole == expected.whole && got.corrupt == expected.corrupt);
        SIM_REQUIRE("ignored-bytes", got.ignored == expected.ignored);
    }
}

// Gives a whole stream and then zeros, and room for output, both of a size that 32 bits cannot
// hold. The zeros are only counted, so their pages cost nothing.
static void check_vast(hf_coding coding, hf_span stream, hf_span plain, uint8_t place) {
    const uint64_t part = 1ULL << 32;
    static char *zeros;
    if (3 * part > SIZE_MAX) {
        return;
    }
    if (zeros == NULL) {
        zeros = mmap(NULL, (size_t)(3 * part), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        SIM_REQUIRE("simulation", zeros != MAP_FAILED);
    }
    char *const output = zeros + part + part / 2;
    const size_t total = (size_t)(part + (place % 2 == 0 ? 2 : stream.size + place));
    hf_span rest = {memcpy(zeros, stream.bytes, stream.size), total};
    hf_decoder *const decoder = hf_decoder_new(coding);
    hf_decoded decoded = HF_DECODED_SOME;
    size_t written = 0;
    for (size_t calls = 0; decoded == HF_DECODED_SOME; calls++) {
        size_t size = 0;
        decoded = hf_decode(decoder, &rest, output + written, (size_t)part, &size);
        written += size;
        SIM_REQUIRE("progress", calls < 5);
    }
    SIM_REQUIRE("round-trip", decoded == HF_DECODED_ALL && written == plain.size &&
                                  memcmp(output, plain.bytes, written) == 0);
    SIM_REQUIRE("ignored-bytes", hf_decoder_ignored(decoder) == total - stream.size);
    hf_decoder_free(decoder);
    memset(zeros, 0, stream.size);
}

// The text of a whole stream is handed over before what follows it is judged.
static void check_handed_over(hf_span stream, hf_span plain) {
    texts_put(stream);
    texts_put_string("\x1F\x8Bno method");
    hf_span rest = texts_finish();
    hf_decoder *const decoder = hf_decoder_new(HF_CODING_GZIP);
    size_t size = 0;
    const hf_decoded decoded = hf_decode(decoder, &rest, got.bytes, MOST_OUTPUT, &size);
    SIM_REQUIRE("handed-over",
                size == plain.size && decoded == (size > 0 ? HF_DECODED_SOME : HF_DECODED_CORRUPT));
    hf_decoder_free(decoder);
}

static void check_round_trip(sim_coding form, hf_span plain, cuts cut, uint8_t level,
                             uint8_t place) {
    const hf_coding coding =
        form == SIM_CODING_ZLIB || form == SIM_CODING_RAW ? HF_CODING_DEFLATE : HF_CODING_GZIP;
    spec_bytes packed = {0};
    sim_compress(form, level % 10, plain, &packed);
    const hf_span input = {(const char *)packed.data, packed.length};
    hf_decoded decoded = HF_DECODED_ALL;
    shortage memory = shortage_start(place % 4 == 0);
    do {
        decoded = decode_in_pieces(coding, input, cut);
    } while (shortage_again(&memory, decoded == HF_DECODED_NO_MEMORY));
    SIM_REQUIRE("round-trip", got.whole && got.size == plain.size);
    SIM_REQUIRE("round-trip", memcmp(got.bytes, plain.bytes, plain.size) == 0);

    // Only a cut between two members leaves a whole stream.
    compare(coding, (hf_span){input.bytes, input.size - 1 - place % (input.size - 1)}, cut);
    SIM_REQUIRE("cut-stream",
                !got.whole || (form == SIM_CODING_MEMBERS && got.size == plain.size / 2));

    check_vast(coding, input, plain, place);
    if (form == SIM_CODING_GZIP) {
        check_handed_over(input, plain);
    }

    spec_bytes trailed = {0};
    spec_bytes_append(&trailed, packed.data, packed.length);
    spec_bytes_append(&trailed, plain.bytes, least(plain.size, place));
    compare(coding, (hf_span){(const char *)trailed.data, trailed.length}, cut);
    spec_bytes_free(&trailed);

    packed.data[place % packed.length] ^= (uint8_t)(1U << level / 32);
    compare(coding, input, cut);
    spec_bytes_free(&packed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const sim_coding forms[] = {SIM_CODING_NONE, SIM_CODING_GZIP,   SIM_CODING_NONE,
                                       SIM_CODING_ZLIB, SIM_CODING_NONE,   SIM_CODING_RAW,
                                       SIM_CODING_NONE, SIM_CODING_MEMBERS};
    static const size_t sizes[] = {1, 2, 3, 5, 16, 100, 300, 40000};
    sim_choices choices = {data, size};
    const sim_coding form = SIM_CHOOSE(&choices, forms);
    cuts cut;
    cut.piece = SIM_CHOOSE(&choices, sizes);
    cut.capacity = SIM_CHOOSE(&choices, sizes);
    const uint8_t level = sim_choose_byte(&choices);
    const uint8_t place = sim_choose_byte(&choices);
    texts_start(data, size);
    const hf_span text = texts_expand((hf_span){(const char *)choices.next, choices.left});
    const hf_span bytes = {text.size > 0 ? text.bytes : "", least(text.size, MOST_OUTPUT - 1)};
    if (form != SIM_CODING_NONE) {
        check_round_trip(form, bytes, cut, level, place);
    } else {
        compare(HF_CODING_GZIP, bytes, cut);
        compare(HF_CODING_DEFLATE, bytes, cut);
    }
    return 0;
}
