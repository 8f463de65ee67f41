// Loads the case files that README.md describes, and checks a transcript against a case.
#ifndef SPEC_CASES_H
#define SPEC_CASES_H

#include "spec/model.h"

enum {
    SPEC_NAME_SIZE = 64,
    SPEC_MAX_REQUESTS = 8,
    SPEC_MAX_NEAR_MISSES = 8,
    SPEC_ERROR_SIZE = 512,
};

typedef struct {
    char name[SPEC_NAME_SIZE];
    char topic[SPEC_NAME_SIZE]; // the file's name without ".txt"
    size_t line;

    spec_bytes wire;
    spec_direction direction;
    spec_limits limits;
    spec_request requests[SPEC_MAX_REQUESTS];
    size_t request_count; // at least 1

    // The expectation is for the answer to request number `response`, counted from 0: the first
    // message after that many final responses that is not a complete interim one. In a stream of
    // requests it is for that request.
    size_t response;
    unsigned stated;           // the spec_aspect bits that the case gives
    spec_message expected;     // its rule is NULL: see the next member
    char rule[SPEC_NAME_SIZE]; // empty unless refused
    size_t interim_count;      // stated as SPEC_ASPECT_MESSAGE_COUNT
    bool no_response;

    char near_misses[SPEC_MAX_NEAR_MISSES][SPEC_NAME_SIZE];
    size_t near_miss_count;
} spec_case;

// Zero-initialised means empty.
typedef struct {
    spec_case *items;
    size_t count;
    size_t capacity;
    char error[SPEC_ERROR_SIZE]; // after a failure: "FILE:LINE: what is wrong"
} spec_cases;

// Appends the cases of every *.txt file in `folder`, in order of file name. A folder with no case
// is an error. Call spec_cases_free whatever the result.
bool spec_cases_load(spec_cases *cases, const char *folder);

// Appends the cases in `text`. `path` gives the topic and is quoted in errors.
bool spec_cases_parse(spec_cases *cases, const char *path, const char *text, size_t length);

void spec_cases_free(spec_cases *cases);

// The result points into the case.
spec_input spec_case_input(const spec_case *test_case);

// The message that the expectation is about, or NULL if the transcript stops before it.
const spec_message *spec_case_message(const spec_case *test_case,
                                      const spec_transcript *transcript);

// The first thing the case states, outside the spec_aspect bits in `ignored`, that the transcript
// contradicts. Its aspect is SPEC_SAME when there is none. A missing message differs in verdict.
spec_difference spec_case_check(const spec_case *test_case, const spec_transcript *transcript,
                                unsigned ignored);

#endif
