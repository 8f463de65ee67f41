#include "spec/cases.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

static bool fail(spec_cases *cases, const char *path, const char *problem) {
    snprintf(cases->error, sizeof cases->error, "%s: %s", path, problem);
    return false;
}

static bool load_file(spec_cases *cases, const char *path) {
    spec_bytes text = {0};
    const bool loaded = spec_bytes_append_file(&text, path)
                            ? spec_cases_parse(cases, path, (const char *)text.data, text.length)
                            : fail(cases, path, strerror(errno));
    spec_bytes_free(&text);
    return loaded;
}

// A glob pattern for the case files of a folder whose name may itself hold wildcards.
static spec_bytes case_file_pattern(const char *folder) {
    spec_bytes pattern = {0};
    for (const char *next = folder; *next != '\0'; next++) {
        if (strchr("*?[\\", *next) != NULL) {
            spec_bytes_append(&pattern, "\\", 1);
        }
        spec_bytes_append(&pattern, next, 1);
    }
    spec_bytes_append(&pattern, "/*.txt", sizeof "/*.txt");
    return pattern;
}

bool spec_cases_load(spec_cases *cases, const char *folder) {
    const size_t count_before = cases->count;
    spec_bytes pattern = case_file_pattern(folder);
    glob_t found = {0};
    bool loaded = glob((const char *)pattern.data, GLOB_ERR, NULL, &found) == 0 ||
                  fail(cases, folder, "not a readable folder with *.txt files");
    for (size_t index = 0; loaded && index < found.gl_pathc; index++) {
        loaded = load_file(cases, found.gl_pathv[index]);
    }
    globfree(&found);
    spec_bytes_free(&pattern);
    return loaded && (cases->count > count_before || fail(cases, folder, "holds no case"));
}

void spec_cases_free(spec_cases *cases) {
    for (size_t index = 0; index < cases->count; index++) {
        spec_bytes_free(&cases->items[index].wire);
        spec_message_free(&cases->items[index].expected);
    }
    free(cases->items);
    *cases = (spec_cases){0};
}

spec_input spec_case_input(const spec_case *test_case) {
    return (spec_input){
        // Never NULL, so that callers can do arithmetic on it.
        .bytes = test_case->wire.length > 0 ? test_case->wire.data : (const uint8_t *)"",
        .length = test_case->wire.length,
        .limits = test_case->limits,
        .requests = test_case->requests,
        .request_count = test_case->request_count,
        .direction = test_case->direction,
    };
}

typedef struct {
    size_t index; // the transcript's count if the message is missing
    size_t interim_count;
} location;

static location locate(const spec_case *test_case, const spec_transcript *transcript) {
    location found = {0};
    size_t answered = 0;
    for (; found.index < transcript->count; found.index++) {
        if (spec_message_is_interim(&transcript->messages[found.index])) {
            found.interim_count++;
        } else if (answered == test_case->response) {
            break;
        } else {
            answered++;
            found.interim_count = 0;
        }
    }
    return found;
}

const spec_message *spec_case_message(const spec_case *test_case,
                                      const spec_transcript *transcript) {
    const size_t index = locate(test_case, transcript).index;
    return index < transcript->count ? &transcript->messages[index] : NULL;
}

spec_difference spec_case_check(const spec_case *test_case, const spec_transcript *transcript,
                                unsigned ignored) {
    const location found = locate(test_case, transcript);
    if (found.index == transcript->count) {
        return (spec_difference){SPEC_ASPECT_VERDICT, found.index};
    }
    spec_message expected = test_case->expected;
    expected.rule = test_case->rule;
    unsigned differences = spec_message_differences(&expected, &transcript->messages[found.index]);
    if (found.interim_count != test_case->interim_count) {
        differences |= SPEC_ASPECT_MESSAGE_COUNT;
    }
    if (transcript->no_response != test_case->no_response) {
        differences |= SPEC_ASPECT_NO_RESPONSE;
    }
    return (spec_difference){spec_first_aspect(differences & test_case->stated & ~ignored),
                             found.index};
}
