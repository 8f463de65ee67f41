// No output may be an input or another output, under any name, even one that does not exist yet.
#ifndef CLI_DISTINCT_H
#define CLI_DISTINCT_H

#include "hardframe.h"

typedef enum {
    FILE_INPUT,
    FILE_OUTPUT,
} file_role;

// Start it as {0}.
typedef struct {
    struct cli_file *items;
    size_t count;
} cli_files;

// `label` names the file in a message. A NULL path adds nothing.
void files_add(cli_files *files, file_role role, const char *label, const char *path);

// The same, where "-" is standard input or output.
void files_add_or_standard(cli_files *files, file_role role, const char *label, const char *path);

// Or reports a usage error. Frees the list. Call it before any file is opened.
HF_MUST_USE bool files_are_distinct(cli_files *files, const char *command);

#endif
