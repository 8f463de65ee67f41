// What Markdown, mail and prose put around a URL. All text is trimmed.
#ifndef CLI_CHECK_MARKUP_H
#define CLI_CHECK_MARKUP_H

#include "client/cli/check/text/record.h"

// A code fence, or a rule such as |---|---|.
bool markup_is_decoration(hf_span line);

// Drops bullets, numbers and check boxes from the start, and a # comment from the end.
hf_span markup_strip(hf_span line);

// Takes off "...", <...> or the like. Returns false, and leaves the cell, if there is no such pair.
bool markup_unwrap(table_cell *cell);

// Finds the URL of the first [text](URL). Returns false if there is none.
bool markup_find_link(hf_span text, hf_span *url, bool *has_other_urls);

#endif
