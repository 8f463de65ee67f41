#include "fuzz/diff/baseline.h"

#include "fuzz/diff/protocol.h"
#include "spec/model_internal.h"

#include <err.h>
#include <string.h>

// Takes bytes for as long as being among `bytes` equals `among`.
static model_text take_run(model_text *rest, const char *bytes, bool among) {
    model_text run = {rest->data, 0};
    for (; rest->length > 0; rest->data++, rest->length--, run.length++) {
        if ((*rest->data != '\0' && strchr(bytes, *rest->data) != NULL) != among) {
            break;
        }
    }
    return run;
}

size_t diff_baseline_parse(const spec_bytes *text, spec_bytes *names) {
    model_text rest = {text->data, text->length};
    for (size_t line = 1; rest.length > 0; line++) {
        model_take(&rest, "\xef\xbb\xbf"); // On any line, as files get joined.
        take_run(&rest, " \t", true);
        const model_text name = take_run(&rest, "abcdefghijklmnopqrstuvwxyz0123456789-/", true);
        take_run(&rest, " \t", true);
        if (model_take(&rest, "#")) {
            take_run(&rest, "\r\n", false);
        }
        const bool ends = model_take(&rest, "\r\n") || model_take(&rest, "\n") ||
                          model_take(&rest, "\r") || rest.length == 0;
        model_text cause = name;
        const bool named = model_take(&cause, "request/") || model_take(&cause, "response/");
        if (!ends || (name.length > 0 && !named)) {
            return line;
        }
        spec_bytes_append(names, name.data, name.length);
        spec_bytes_append(names, "", named);
    }
    return 0;
}

void diff_baseline_load(const char *path, spec_bytes *names) {
    spec_bytes text = {0};
    if (!spec_bytes_append_file(&text, path)) {
        err(DIFF_EXIT_TROUBLE, "%s", path);
    }
    const size_t line = diff_baseline_parse(&text, names);
    spec_bytes_free(&text);
    if (line != 0) {
        errx(DIFF_EXIT_TROUBLE,
             "%s:%zu: expected one class, such as request/bare-lf, or a # comment, in UTF-8", path,
             line);
    }
}

bool diff_baseline_has(const spec_bytes *names, const char *name) {
    for (size_t at = 0; at < names->length; at += strlen((const char *)names->data + at) + 1) {
        if (strcmp((const char *)names->data + at, name) == 0) {
            return true;
        }
    }
    return false;
}
