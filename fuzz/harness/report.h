// Reports a finding on stderr. The first line is "oracle failed: NAME: what happened".
#ifndef FUZZ_REPORT_H
#define FUZZ_REPORT_H

#include "fuzz/adapter.h"
#include "fuzz/harness/driver.h"

// What one recipient made of the stream.
typedef struct {
    const char *name;
    const fuzz_plan *plan; // NULL unless the recipient is our parser
    const spec_transcript *transcript;
} fuzz_account;

// Aborts unless `kept`, which is how an engine learns of a finding.
void fuzz_require(bool kept, fuzz_breach breach);

// Aborts, after printing the stream and what was made of it. `other` may be NULL.
_Noreturn void fuzz_fail(fuzz_breach breach, const spec_input *stream, const fuzz_account *account,
                         const fuzz_account *other);

// fuzz_fail, naming the aspect and the message that differ.
_Noreturn void fuzz_fail_difference(const char *oracle, spec_difference difference,
                                    const spec_input *stream, const fuzz_account *account,
                                    const fuzz_account *other);

// The same for another parser's reading, of which it shows only what the adapter reports.
_Noreturn void fuzz_fail_peer(const char *oracle, size_t message, const char *difference,
                              const spec_input *stream, const fuzz_account *account,
                              const fuzz_adapter *peer, const spec_transcript *theirs);

// fuzz_drive, failing on a breach.
fuzz_account fuzz_drive_or_fail(const spec_input *stream, const fuzz_plan *plan,
                                spec_transcript *transcript);

#endif
