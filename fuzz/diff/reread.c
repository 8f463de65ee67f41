// Usage: reread MESSAGES SHELL_COMMAND...
// Passes fuzz inputs through our parser and writer, until every adapter has read that many messages
// in each direction as they were meant. A message that a peer is excused from is counted apart.
#include "fuzz/diff/child.h"
#include "fuzz/diff/excuses.h"
#include "fuzz/diff/inputs.h"
#include "fuzz/diff/judge.h"
#include "fuzz/proxy/relay.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_PEERS = 8,
    MOST_EXCUSES = 32,
    TIMEOUT = 30,
    LONGEST_STREAM = 1 << 16, // so that no head passes a peer's limit
};

typedef struct {
    uint64_t streams;
    uint64_t written; // whole messages
    uint64_t agreed;
    uint64_t cut; // messages that failed after their head, which no peer may complete
    uint64_t excused[MOST_EXCUSES];
    uint64_t failures;
} tally;

static size_t count_whole(const spec_transcript *meant) {
    return meant->count - (meant->messages[meant->count - 1].verdict != SPEC_OK);
}

// Returns how many messages the peer read as they were meant.
static size_t reread(diff_child *peer, const spec_input *written, const spec_transcript *meant,
                     tally *counts) {
    static spec_transcript theirs;
    const char *const failure = diff_child_read(peer, written, &theirs);
    const diff_class class =
        failure != NULL ? diff_class_of(written->direction, failure, NULL, 0)
                        : diff_judge(written, meant, &theirs, diff_unreported(&peer->parser));
    const size_t alike = class.message;
    if (class.cause == NULL && alike == count_whole(meant)) {
        return alike;
    }
    const diff_excuse *excuse = NULL;
    const bool refuses = class.cause != NULL && strcmp(class.cause->name, "refuses") == 0;
    if (refuses) {
        excuse = diff_find_excuse(peer->parser.name, DIFF_REFUSES, &meant->messages[alike]);
    }
    if (excuse == NULL && alike > 0 && (refuses || class.cause == NULL)) {
        excuse = diff_find_excuse(peer->parser.name, DIFF_STOPS_AFTER, &meant->messages[alike - 1]);
    }
    if (excuse != NULL) {
        counts->excused[excuse - diff_excuses] += count_whole(meant) - alike;
        return alike;
    }
    counts->failures++;
    printf("%s: %s at message %zu of ", peer->parser.name,
           class.cause != NULL ? class.name : "stops", alike + 1);
    spec_bytes_print(stdout,
                     &(spec_bytes){.data = (uint8_t *)written->bytes, .length = written->length});
    if (failure != NULL || refuses) {
        diff_print_lines(stdout, refuses ? &theirs.messages[alike].reason : &peer->detail);
    }
    putchar('\n');
    return alike;
}

static void print_tally(spec_direction direction, const tally *counts) {
    printf("%ss: %" PRIu64 " of %" PRIu64 " read alike by all, in %" PRIu64
           " streams, of which %" PRIu64 " are cut short. %" PRIu64
           " differences with no excuse.\n",
           diff_direction_name(direction), counts->agreed, counts->written, counts->streams,
           counts->cut, counts->failures);
    for (size_t index = 0; diff_excuses[index].peer != NULL; index++) {
        const diff_excuse *const excuse = &diff_excuses[index];
        if (counts->excused[index] > 0) {
            printf("  %6" PRIu64 " unread, as %s %s %s\n", counts->excused[index], excuse->peer,
                   excuse->reaction == DIFF_REFUSES ? "refuses" : "stops after", excuse->reason);
        }
    }
}

int main(int count, char **arguments) {
    static diff_child peers[MOST_PEERS];
    static char *commands[MOST_PEERS][4];
    static diff_inputs inputs;
    static tally tallies[2];
    const uint64_t wanted = count > 2 ? strtoull(arguments[1], NULL, 10) : 0;
    const size_t peer_count = (size_t)count - 2;
    if (wanted == 0 || peer_count > MOST_PEERS) {
        errx(DIFF_EXIT_TROUBLE, "Usage: reread MESSAGES SHELL_COMMAND...");
    }
    for (size_t index = 0; index < peer_count; index++) {
        memcpy(commands[index], (char *[]){"sh", "-c", arguments[index + 2], NULL},
               sizeof *commands);
        peers[index] = (diff_child){.command = commands[index], .timeout = TIMEOUT};
        diff_child_start(&peers[index]);
    }
    diff_inputs_start(&inputs, 1);
    while (tallies[0].agreed + tallies[0].failures < wanted ||
           tallies[1].agreed + tallies[1].failures < wanted) {
        fuzz_trial trial;
        diff_inputs_next(&inputs);
        fuzz_trial_start(&trial, inputs.data, inputs.size);
        tally *const counts = &tallies[trial.input.stream.direction];
        spec_input written;
        const spec_transcript *const meant = fuzz_relay(&trial, &written);
        if (counts->agreed >= wanted || written.length == 0 || written.length > LONGEST_STREAM) {
            continue;
        }
        size_t agreed = count_whole(meant);
        counts->streams++;
        counts->written += agreed;
        counts->cut += agreed < meant->count && meant->messages[agreed].head_accepted;
        for (size_t index = 0; index < peer_count; index++) {
            const size_t alike = reread(&peers[index], &written, meant, counts);
            agreed = alike < agreed ? alike : agreed;
        }
        counts->agreed += agreed;
    }
    print_tally(SPEC_REQUESTS, &tallies[SPEC_REQUESTS]);
    print_tally(SPEC_RESPONSES, &tallies[SPEC_RESPONSES]);
    for (size_t index = 0; index < peer_count; index++) {
        diff_child_free(&peers[index]);
    }
    return tallies[0].failures + tallies[1].failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
