// Which column of a table holds the URLs, going by its header and its first row. Either may be an
// empty record.
#ifndef CLI_CHECK_COLUMNS_H
#define CLI_CHECK_COLUMNS_H

#include "client/cli/check/text/message.h"
#include "client/cli/check/text/record.h"

#define NO_COLUMN SIZE_MAX

typedef enum {
    NAMING_NONE,
    NAMING_MENTIONS, // "Link text"
    NAMING_SYNONYM,  // "Website", "Page URL"
    NAMING_URL,
} column_naming;

// How clearly a header's cell, or the best of them, announces URLs.
column_naming columns_naming(hf_span name);
column_naming columns_best_naming(const table_record *header);

// Whether a line reads as the name of a lone column, such as "Image URL" or "Address".
bool columns_is_heading(hf_span name);

// Or NO_COLUMN, with a message that names the candidates.
size_t columns_choose(const table_record *header, const table_record *row, check_message *message);

// The column of that name, in the same case if there is one; or NO_COLUMN.
size_t columns_find(const table_record *header, const char *name);

// The column to put before paths, or NO_COLUMN.
size_t columns_host(const table_record *header, const table_record *row, size_t url_column);

// Adds `1 "name", 2 "url"` to the message.
void columns_list(const table_record *record, check_message *message);

#endif
