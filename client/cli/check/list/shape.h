// Whether text is meant as a URL. Whether it is a valid one is the library's business.
#ifndef CLI_CHECK_SHAPE_H
#define CLI_CHECK_SHAPE_H

#include "hardframe.h"

typedef enum {
    SHAPE_OTHER,
    SHAPE_URL,        // https://example.com/a
    SHAPE_SCHEMELESS, // example.com/a, //example.com/a
    SHAPE_PATH,       // /a
    SHAPE_FOREIGN,    // mailto:a@example.com
} text_shape;

text_shape shape_of(hf_span text);

// Whether that is SHAPE_URL. It looks only at the first few bytes.
bool shape_is_url(hf_span text);

// A URL, with or without a scheme, whose host has not run on into another cell.
bool shape_is_link(hf_span text);

// A link with nothing after its host and port but perhaps a slash.
bool shape_is_host(hf_span text);

// Whether it ends in a dot and a short word.
bool shape_ends_as_file(hf_span text);

#endif
