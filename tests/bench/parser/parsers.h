/* Each parser, driven as its own users would drive it. A parser that fails tallies nothing. */
#ifndef TESTS_BENCH_PARSER_PARSERS_H
#define TESTS_BENCH_PARSER_PARSERS_H

#include "tests/bench/parser/race.h"

/* Responses answer HEAD requests, and each field's name and value is recorded. For hardframe,
 * `variant` is the kernel; for picohttpparser, whether to go without SSE4.2. */
contender_round hardframe_heads, llhttp_heads, picohttpparser_heads;

/* hardframe_spans and llhttp_body point at the data; the other two move it together. */
contender_round hardframe_spans, hardframe_in_place, llhttp_body, picohttpparser_body;

/* Memory speed: one memmove for each response. */
contender_round move_everything;

/* These read one unsplit stream to its end or its refusal, and tally the bytes that they read. */
contender_round hardframe_stream, hardframe_stream_in_place, llhttp_stream;

/* Fills in a contender for each kernel that this CPU runs, and returns how many. The first is the
 * default kernel, and has no name. */
size_t each_kernel(contender_round *round, contender *contenders);

#endif
