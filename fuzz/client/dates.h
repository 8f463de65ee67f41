// A second reading of HTTP dates, with its own calendar.
#ifndef FUZZ_CLIENT_DATES_H
#define FUZZ_CLIENT_DATES_H

#include "client/hardframe_client.h"

// Sets `*seconds` to Unix time, if the text is a date. `now` places a year of two digits.
bool dates_read(hf_span text, int64_t now, int64_t *seconds);

#endif
