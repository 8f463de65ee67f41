#include "client/cli/check/results/tally.h"

#include "client/cli/span.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

enum {
    PROBES = 32,
    FIRST_STEP_MS = 100,
};

// The key's slot, or a free one, or else the lightest one near it.
static size_t find_slot(const name_table *table, uint64_t key) {
    size_t lightest = key % TALLY_SLOTS;
    for (size_t probe = 0; probe < PROBES; probe++) {
        const size_t slot = (key + probe) % TALLY_SLOTS;
        if (table->keys[slot] == key || table->keys[slot] == 0) {
            return slot;
        }
        lightest = table->weights[slot] < table->weights[lightest] ? slot : lightest;
    }
    return lightest;
}

// The Space-Saving algorithm: a newcomer takes over the weight of the name that it displaces, so
// one that keeps failing stays, however late it comes.
static void count_name(name_table *table, hf_span name, check_verdict verdict) {
    name_count fresh = {0};
    name = span_first(name, sizeof fresh.name - 1);
    for (size_t at = 0; at < name.size; at++) {
        fresh.name[at] = (char)tolower((uint8_t)name.bytes[at]);
    }
    const uint64_t key = XXH64(fresh.name, name.size, 0) | 1ULL << 63;
    const size_t slot = find_slot(table, key);
    if (table->keys[slot] != key) {
        table->inexact = table->inexact || table->keys[slot] != 0;
        if (table->keys[slot] != 0 && verdict == VERDICT_ALIVE) {
            return;
        }
        table->keys[slot] = key;
        table->counts[slot] = fresh;
    }
    table->weights[slot] += verdict != VERDICT_ALIVE;
    table->counts[slot].rows++;
    table->counts[slot].verdicts[verdict]++;
}

// Leaves out the credentials of a URL.
static void keep(char *to, size_t capacity, hf_span text, bool is_url) {
    const hf_span secret = is_url ? span_credentials(text, false) : span_of("");
    const size_t start = secret.size > 0 ? (size_t)(secret.bytes - text.bytes) : 0;
    const hf_span rest = span_after(text, start + secret.size + (secret.size > 0));
    snprintf(to, capacity, "%.*s%.*s", (int)start, start > 0 ? text.bytes : "", (int)rest.size,
             rest.bytes);
}

static void keep_link(check_tally *tally, const check_row *row) {
    size_t index = tally->link_count++;
    dead_link *const link = &tally->links[index];
    *link = (dead_link){.line = row->line, .status = row->status};
    keep(link->url, sizeof link->url, row->url, true);
    keep(link->final_url, sizeof link->final_url, row->final_url, true);
    keep(link->reason, sizeof link->reason, row->reason, false);
    keep(link->message, sizeof link->message, row->message, false);
    for (; index > 0 && tally->links_by_line[index - 1]->line > row->line; index--) {
        tally->links_by_line[index] = tally->links_by_line[index - 1];
    }
    tally->links_by_line[index] = link;
}

void tally_add(check_tally *tally, const check_row *row) {
    const check_verdict verdict = row->verdict;
    tally->rows++;
    tally->verdicts[verdict]++;
    tally->redirected += row->redirects > 0;
    tally->downgraded += row->downgraded;
    if (verdict != VERDICT_ALIVE) {
        count_name(&tally->reasons, row->reason, verdict);
    }
    if (tally->for_page && verdict != VERDICT_INVALID) {
        count_name(&tally->hosts, span_host(row->url), verdict);
    }
    if (tally->for_page && verdict == VERDICT_DEAD && tally->link_count < TALLY_MOST_LINKS) {
        keep_link(tally, row);
    }
}

static uint64_t score(const name_count *count, check_verdict by) {
    const uint64_t rows =
        by == VERDICT_ALIVE ? count->rows - count->verdicts[by] : count->verdicts[by];
    return rows > 0 ? rows << 32 | count->verdicts[VERDICT_DEAD] : 0;
}

static int worst_first(const void *left, const void *right, void *by) {
    const uint64_t first = score(*(const name_count *const *)left, *(check_verdict *)by);
    const uint64_t second = score(*(const name_count *const *)right, *(check_verdict *)by);
    return (first < second) - (first > second);
}

size_t tally_rank(const name_table *table, check_verdict by,
                  const name_count *ranked[TALLY_SLOTS]) {
    size_t count = 0;
    for (size_t slot = 0; slot < TALLY_SLOTS; slot++) {
        if (table->weights[slot] > 0 && score(&table->counts[slot], by) > 0) {
            ranked[count++] = &table->counts[slot];
        }
    }
    qsort_r((void *)ranked, count, sizeof(const name_count *), worst_first, &by);
    return count;
}

uint64_t timeline_step_ms(uint64_t elapsed_ms) {
    uint64_t step = FIRST_STEP_MS;
    while (elapsed_ms / step >= TIMELINE_SAMPLES) {
        step *= 2;
    }
    return step;
}

size_t timeline_count(const check_timeline *timeline) {
    return (size_t)(timeline->elapsed_ms / timeline_step_ms(timeline->elapsed_ms));
}

void timeline_advance(check_timeline *timeline, uint64_t elapsed_ms, uint64_t rows) {
    const check_timeline old = *timeline;
    timeline->elapsed_ms = elapsed_ms > old.elapsed_ms ? elapsed_ms : old.elapsed_ms;
    timeline->rows = rows;
    const uint64_t step = timeline_step_ms(timeline->elapsed_ms);
    for (uint64_t time = step; time <= timeline->elapsed_ms; time += step) {
        const double share =
            (double)(time - old.elapsed_ms) / (double)(elapsed_ms - old.elapsed_ms);
        timeline->samples[time / step - 1] =
            time <= old.elapsed_ms ? old.samples[time / timeline_step_ms(old.elapsed_ms) - 1]
                                   : old.rows + (uint64_t)(share * (double)(rows - old.rows));
    }
}
