// scan.h: with any kernel that does its jobs, the shortcut meets the contract that lines.c assumes.
#include "tests/proofs/contracts/lines.h"

#include "tests/proofs/contracts/bytes.h"

#ifdef PROVING_hf_list_line_ends
// That function reads no entry, and none is stored over once it is counted. So its proof keeps no
// array, and speaks of the value that each entry has in the end.
uint32_t __CPROVER_uninterpreted_entry(uint16_t index);
#define END_AT(ends, index) __CPROVER_uninterpreted_entry((uint16_t)(OFFSET(ends) / 4 + (index)))
#endif

#include "tests/proofs/contracts/scan.h"

BEGIN_UNCHECKED
#include "spec/automaton.c"

// Ghost: the list of line ends, and the bytes that it is for.
static struct {
    uint32_t *ends;
    size_t start, size, count;
} list;
static size_t watched_end; // An index that is watched as one byte is.

static bool starts_controls(size_t offset) {
    return spec_is_control(watched_input[offset]) && !spec_is_control(watched_input[offset - 1]);
}

// An entry of the list, with the one before it.
typedef struct {
    size_t index;
    uint32_t before, end;
} entry;

#define ENTRY(ends, index) ((entry){index, END_AT(ends, (index) - 1), END_AT(ends, index)})

// Whether it is the first start of a run of controls after the one before, as far as the byte at
// `offset`, which `starts` one or not, can tell. With its index at `count`: whether there is no
// such start before `reached`.
static bool is_next_end(entry at, size_t count, size_t reached, size_t offset, bool starts) {
    const size_t from = at.index > 0 ? at.before + (uint64_t)1 : list.start;
    const size_t end = at.index < count ? at.end : reached;
    return at.index > count ||
           (list.start <= from && from <= end && (at.index == count || end < reached) &&
            IMPLIES(from <= offset && offset < end, !starts) &&
            IMPLIES(at.index < count && offset == end, starts));
}

static bool is_listed_so_far(size_t count, size_t reached) {
    const bool starts = starts_controls(watched);
    return is_next_end(ENTRY(list.ends, watched_end), count, reached, watched, starts) &&
           is_next_end(ENTRY(list.ends, count), count, reached, watched, starts);
}

// What hf_list_line_ends ensures, for any entry and offset. After a last entry it may stop.
static bool is_listed(entry at, size_t offset, bool starts) {
    return (at.index > 0 && at.index == list.count) ||
           is_next_end(at, list.count, list.size, offset, starts);
}

static bool follows_crlf(size_t offset) {
    return watched_input[offset - 2] == '\r' && watched_input[offset - 1] == '\n';
}

// Ghost.
static entry line_end;
static uint32_t recorded_suspects;

static void use_entry(entry at) {
    line_end = at;
    ASSUME(is_listed(at, at.end, starts_controls(at.end)));
}
END_UNCHECKED

#ifdef PROVING_hf_list_line_ends
#define LOOP_hf_list_line_ends_1                                                                   \
    LOOP_ASSIGNS(offset, count, watched_store, list.count)                                         \
    INVARIANT(list.start <= offset && offset < size + HF_BLOCK && count < MOST_ENDS &&             \
              count == list.count &&                                                               \
              (count > 0 || offset >= size || !spec_is_control(bytes[offset - 1])) &&              \
              is_listed_so_far(count, offset < size ? offset : size))                              \
    VARIANT(~offset)
#endif

#ifdef PROVING_hf_take_lines
#define LOOP_hf_take_lines_1                                                                       \
    LOOP_ASSIGNS(taken, start, suspects, model, line_end, recorded_suspects)                       \
    INVARIANT(taken <= lines && start == ends[taken] + (size_t)2 && scan->next < start &&          \
              start <= size && follows_crlf(start) && suspects == recorded_suspects &&             \
              model_is_at(bytes, start, HF_AT_LINE_START, first + taken))                          \
    VARIANT(~taken)
#define ROUND_hf_take_lines_1 use_entry(ENTRY(ends, taken + 1));
#endif

enum {
    MOST_ENDS = 288,
};

#include "parser/bytes.c"
#include "parser/scan.h"

BEGIN_UNCHECKED

static void storing_ends(uint32_t *ends, uint64_t bits, uint32_t base) {
    PROVE(ends == list.ends + list.count, "a store leaves the entries that are counted");
    watched_store = watched_end - list.count;
    contract_store_ends(ends, bits, base);
    list.count += (size_t)__builtin_popcountll(bits);
}

static size_t contract_hf_list_line_ends(const uint8_t *bytes, size_t offset, size_t size,
                                         uint32_t *ends, const hf_jobs *jobs) {
    CONTRACT(hf_list_line_ends);
    REQUIRES(bytes == watched_input && size <= LARGEST_SECTION && READABLE(bytes, size));
    REQUIRES(offset >= 2 && offset <= size && size >= 64 && !spec_is_control(bytes[offset - 1]));
    REQUIRES(OFFSET(ends) == 0 && WRITABLE(ends, MOST_ENDS * sizeof *ends));
    list = (__typeof__(list)){ends, offset, size, 0};
    const size_t count = RESULT(hf_list_line_ends, bytes, offset, size, ends, jobs);
    SETS(list.count, count);
    if (!proving) {
        HAVOC_OBJECT(ends);
    }
    ENSURES(count < MOST_ENDS);
    if (proving) { // A caller takes the cases that it needs.
        ENSURES(is_listed(ENTRY(ends, watched_end), watched, starts_controls(watched)));
    }
    return list.count;
}

// By induction, no control lies between these: none stands just before, and no run of them starts.
// `end` is `line_end`, if there is one.
static void show_text(size_t start, size_t end) {
    const size_t offset = any_size(LARGEST_SECTION);
    const bool starts = starts_controls(offset);
    ASSUME(is_listed(line_end, offset, starts));
    PROVE(!spec_is_control(watched_input[start - 1]) &&
              IMPLIES(start <= offset && offset < end, !starts),
          "no run of controls starts in a value");
    ASSUME(IMPLIES(start <= watched && watched < end, !spec_is_control(watched_byte)));
}

static size_t listing_ends(const uint8_t *bytes, size_t offset, size_t size, uint32_t *ends,
                           const hf_jobs *jobs) {
    const size_t count = contract_hf_list_line_ends(bytes, offset, size, ends, jobs);
    use_entry((entry){0, 0, ends[0]});
    const size_t end = count > 0 ? line_end.end : size;
    show_text(offset, end);
    ASSUME(!spec_is_control(bytes[end - 1])); // One more case of that.
    feed_run(bytes, end);
    if (count > 0 && follows_crlf(end + 2)) {
        feed(bytes), feed(bytes);
    }
    return count;
}

// The automaton accepts a line of this shape, and hf_record_field keeps the fields as lines.c does.
static void contract_taken_line(const uint8_t *bytes, size_t start, size_t length, size_t cr,
                                hf_field *field, uint32_t *suspects) {
    CONTRACT(taken_line);
    const size_t count = model.fields;
    const size_t colon = start + length;
    REQUIRES(bytes == watched_input && start < colon && colon < cr && cr < LARGEST_SECTION - 1);
    REQUIRES(READABLE(bytes, cr + 2) && cr + 2 <= model_limits.size && count < model_limits.fields);
    REQUIRES(model_is_at(bytes, start, HF_AT_LINE_START, count) && field == &all_fields[count]);
    REQUIRES(hf_byte_is(bytes[start], HF_BYTE_TOKEN) && bytes[colon] == ':' &&
             follows_crlf(cr + 2));
    REQUIRES(IMPLIES(WATCHES(bytes, start, colon), hf_byte_is(watched_byte, HF_BYTE_TOKEN)));
    REQUIRES(IMPLIES(WATCHES(bytes, colon + 1, cr), !spec_is_control(watched_byte)));
    if (proving) {
        ASSUME(!from_first_field || fields_are_lines(bytes, start, all_fields, count, *suspects));
        feed(bytes), feed_run(bytes, colon), feed(bytes), feed_run(bytes, cr), feed(bytes),
            feed(bytes);
        recording_field(bytes, start, length, cr, field, suspects);
        PROVE(!from_first_field ||
                  fields_are_lines(bytes, cr + 2, all_fields, count + 1, *suspects),
              "the fields are still the lines");
    }
    ASSIGNS(model), ASSIGNS(*suspects);
    ENSURES(model_is_at(bytes, cr + 2, HF_AT_LINE_START, count + 1));
}

static void recording_line(const uint8_t *bytes, size_t start, size_t length, size_t cr,
                           hf_field *field, uint32_t *suspects) {
    PROVE(*suspects == recorded_suspects, "only hf_record_field changes the suspects");
    show_text(start + length + 1, cr);
    contract_taken_line(bytes, start, length, cr, field, suspects);
    recorded_suspects = *suspects;
}

static void contract_hf_take_lines(hf_scan *scan) {
    CONTRACT(hf_take_lines);
    KERNEL_REQUIRES();
    recorded_suspects = scan->suspects;
    hf_take_lines(scan, &(hf_jobs){contract_find_controls, storing_ends, contract_count_tokens});
    KERNEL_ENSURES();
    PROVE(scan->suspects == recorded_suspects, "only hf_record_field changes the suspects");
    PROVE(scan->step == HF_AT_LINE_START || scan->field_count == old_scan.field_count,
          "it takes only whole lines");
}

END_UNCHECKED

PROOF(hf_list_line_ends) {
    const size_t size = any_size(LARGEST_SECTION);
    uint32_t ends[MOST_ENDS];
    watched_end = any_size(511);
    contract_hf_list_line_ends(
        any_watched_input(size, LARGEST_SECTION), any_size(LARGEST_SECTION), size, ends,
        &(hf_jobs){contract_find_controls, storing_ends, contract_count_tokens});
}

PROOF(taken_line) {
    hf_scan scan = any_scan();
    ASSUME(scan_has_room(&scan) && scan.field_count < scan.field_limit);
    contract_taken_line(scan.bytes, scan.next, any_size(LARGEST_SECTION), any_size(LARGEST_SECTION),
                        &all_fields[scan.field_count], &scan.suspects);
}

// What the contract says of the fields is left out here. It follows from taken_line, since nothing
// else changes the fields, the suspects or the automaton once a field has begun.
// Assumes: hf_list_line_ends:listing_ends hf_pass_class hf_record_field:recording_line
// Options: --arrays-uf-always
PROOF(hf_take_lines) {
    hf_scan scan = any_scan();
    from_first_field = false;
    contract_hf_take_lines(&scan);
}
