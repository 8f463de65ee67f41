#include "client/cli/distinct.h"

#include "client/cli/options.h"
#include "client/cli/path.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct cli_file {
    const char *label;
    file_role role;
    bool stream;
    bool unopened;           // such as /dev/fd/3, which would come to mean a file that we open
    struct stat about;       // of the folder, if there is a `name`; zero if nothing is known
    char name[NAME_MAX + 1]; // only for a file that does not exist yet
} cli_file;

static void append(cli_files *files, const cli_file *file) {
    files->items = allocated(reallocarray(files->items, files->count + 1, sizeof *file));
    files->items[files->count++] = *file;
}

static cli_file standard_stream(file_role role, const char *label, int descriptor) {
    cli_file file = {.label = label, .role = role, .stream = true};
    fstat(descriptor, &file.about);
    return file;
}

void files_add(cli_files *files, file_role role, const char *label, const char *path) {
    if (path == NULL) {
        return;
    }
    cli_file file = {.label = label, .role = role, .stream = path_stream(path) >= 0};
    path_end end;
    if (stat(path, &file.about) != 0 && path_follow(path, &end) &&
        stat(end.folder, &file.about) == 0) {
        file.unopened = end.in_proc;
        snprintf(file.name, sizeof file.name, "%.*s", NAME_MAX, basename(end.whole));
    }
    append(files, &file);
}

void files_add_or_standard(cli_files *files, file_role role, const char *label, const char *path) {
    if (path == NULL || strcmp(path, "-") != 0) {
        files_add(files, role, label, path);
        return;
    }
    const cli_file file = role == FILE_INPUT
                              ? standard_stream(role, "standard input", STDIN_FILENO)
                              : standard_stream(role, "standard output", STDOUT_FILENO);
    append(files, &file);
}

static bool would_spoil(const cli_file *output, const cli_file *other) {
    if (output == other || output->about.st_dev != other->about.st_dev ||
        output->about.st_ino != other->about.st_ino || strcmp(output->name, other->name) != 0) {
        return false;
    }
    const mode_t mode = output->about.st_mode;
    const bool stores = S_ISREG(mode) || S_ISBLK(mode) || output->name[0] != '\0';
    // Streams that were joined, as by 2>&1, only take turns.
    return other->role == FILE_INPUT ? stores || S_ISFIFO(mode)
                                     : stores && !(output->stream && other->stream);
}

static bool is_distinct(const cli_file *output, const cli_files *files, const char *command) {
    if (output->unopened) {
        return usage_error(command, "%s names a descriptor that is not open", output->label);
    }
    const cli_file messages = standard_stream(FILE_OUTPUT, "standard error", STDERR_FILENO);
    for (size_t index = 0; index <= files->count; index++) {
        const cli_file *const other = index < files->count ? &files->items[index] : &messages;
        if (would_spoil(output, other)) {
            return usage_error(command, "%s and %s are the same file", output->label, other->label);
        }
    }
    return true;
}

bool files_are_distinct(cli_files *files, const char *command) {
    bool distinct = true;
    for (size_t index = 0; distinct && index < files->count; index++) {
        const cli_file *const file = &files->items[index];
        distinct = file->role == FILE_INPUT || is_distinct(file, files, command);
    }
    free(files->items);
    *files = (cli_files){0};
    return distinct;
}
