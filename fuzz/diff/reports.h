// A search's result for people, for CI and as a baseline. Each is printable ASCII, whatever bytes
// the inputs and the adapter gave.
#ifndef FUZZ_DIFF_REPORTS_H
#define FUZZ_DIFF_REPORTS_H

#include "fuzz/diff/search.h"

typedef void diff_report(FILE *out, const diff_search *search);

diff_report diff_print_text;
diff_report diff_print_json;
diff_report diff_print_junit;
diff_report diff_print_baseline; // only the lines that it lacks

size_t diff_count_new(const diff_search *search);

// One JSON line for each case, with the model's reading of it.
void diff_print_cases(FILE *out, const spec_cases *cases);

#endif
