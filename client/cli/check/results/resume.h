// What earlier runs left: the rows, and a small state that says what run they belong to.
#ifndef CLI_CHECK_RESUME_H
#define CLI_CHECK_RESUME_H

#include "client/cli/check/results/journal.h"

#define STATE_MAGIC "hardframe-check-results "

enum {
    STATE_VERSION = 2, // Version 1 also has a `witness` row and the digest of a pipe's start.
    // One page, always full: rewriting it in place cannot be torn by a kill and takes no new space.
    STATE_SIZE = 4096,
    RESUME_PAGE_BITS = 1 << 20,
};

// What has been seen: by each of the three readings of the list, and among the rows.
typedef enum {
    SEEN_SURVEYING,
    SEEN_COMPARING,
    SEEN_RUNNING,
    SEEN_AS_ROW,
    SEEN_JUDGED, // as a row that is not `unknown`
    SEEN_COUNT,
} seen_where;

// Rows come in any order, and are too many to keep. So the first item of each line has only a bit,
// and only the further items of a line have an entry. The rows are those of the items that they
// mark as done if the keys of both have the same sum. Start it as zeros, but for the first two.
typedef struct {
    const journal_options *options;
    check_message
        run; // The state's lines `format`, `settings` and `input`, each after a line feed.
    uint64_t whole_size; // of the whole rows. What follows them is torn.
    uint64_t sum;
    void *further; // for tsearch
    uint8_t *pages[((uint64_t)SEEN_COUNT << 32) / RESUME_PAGE_BITS];
} check_resume;

void state_print(const check_message *run, const check_timeline *timeline, char text[STATE_SIZE]);

// Pairs each row with an item that the list yields now, and adds it to the tally. It trusts neither
// file, and changes none. On false, `why` is a clause about the results.
HF_MUST_USE bool resume_read(check_resume *resume, hf_span state, check_tally *tally,
                             check_message *why);
bool resume_see(check_resume *resume, const list_item *item, seen_where pass); // It has a row.
void resume_free(check_resume *resume);

#endif
