// A proxy that passes on all that the parser accepts: with fields dropped and added, fresh framing,
// chunks cut anew, trailers, and targets put into origin form.
#ifndef FUZZ_PROXY_RELAY_H
#define FUZZ_PROXY_RELAY_H

#include "fuzz/proxy/sender.h"

// Returns what the `written` stream was meant to say. Both last until the next call. Fails, as the
// oracle "rewritable", if the writer refuses any of it.
const spec_transcript *fuzz_relay(fuzz_trial *trial, spec_input *written);

#endif
