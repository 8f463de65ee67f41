// What RFC 9112 makes of a message that we refuse.
#ifndef FUZZ_DIFF_RFC_FRAMING_H
#define FUZZ_DIFF_RFC_FRAMING_H

#include "spec/model.h"

typedef struct {
    // Its verdict, framing, body and end, until the next call. NULL if the RFC asks for an error.
    const spec_message *message;
    bool bodyless; // by its status, or by the request that it answers
    bool connects; // a CONNECT request, for which the RFCs give no reading
    bool has_coding;
} diff_rfc_reading;

// Section 6.3, for a whole head whose framing fields we refused.
diff_rfc_reading diff_read_as_rfc(const spec_input *input, spec_request request,
                                  const spec_message *refused);

uint64_t diff_bytes_after_head(const spec_input *input, const spec_message *message);

// Whether a refusal after a chunked message's head lies in a size line, and not in the trailers.
bool diff_is_in_size_line(const spec_input *input, const spec_message *refused);

#endif
