#include "bytes.h"

enum {
    HF_NL = HF_BYTE_CONTROL | HF_BYTE_CR_OR_LF,
    HF_CO = HF_BYTE_COLON,
    HF_WS = HF_BYTE_SPACE,
    HF_TK = HF_BYTE_TOKEN,
    HF_HO = HF_BYTE_TOKEN | HF_BYTE_HOST,
    HF_HX = HF_BYTE_TOKEN | HF_BYTE_HOST | HF_BYTE_HEX,
    HF_NO = HF_BYTE_CONTROL,
};

/* 0x80-0xFF are in no class: they are opaque text. */
const uint8_t hf_byte_classes[256] = {
    HF_NO, HF_NO, HF_NO, HF_NO, HF_NO, HF_NO, HF_NO, HF_NO, /* 0x00-0x07 */
    HF_NO, HF_WS, HF_NL, HF_NO, HF_NO, HF_NL, HF_NO, HF_NO, /* 0x08-0x0F */
    HF_NO, HF_NO, HF_NO, HF_NO, HF_NO, HF_NO, HF_NO, HF_NO, /* 0x10-0x17 */
    HF_NO, HF_NO, HF_NO, HF_NO, HF_NO, HF_NO, HF_NO, HF_NO, /* 0x18-0x1F */
    HF_WS, HF_TK, 0,     HF_TK, HF_TK, HF_TK, HF_TK, HF_TK, /*  !"#$%&' */
    0,     0,     HF_TK, HF_TK, 0,     HF_HO, HF_HO, 0,     /* ()*+,-./ */
    HF_HX, HF_HX, HF_HX, HF_HX, HF_HX, HF_HX, HF_HX, HF_HX, /* 01234567 */
    HF_HX, HF_HX, HF_CO, 0,     0,     0,     0,     0,     /* 89:;<=>? */
    0,     HF_HX, HF_HX, HF_HX, HF_HX, HF_HX, HF_HX, HF_HO, /* @ABCDEFG */
    HF_HO, HF_HO, HF_HO, HF_HO, HF_HO, HF_HO, HF_HO, HF_HO, /* HIJKLMNO */
    HF_HO, HF_HO, HF_HO, HF_HO, HF_HO, HF_HO, HF_HO, HF_HO, /* PQRSTUVW */
    HF_HO, HF_HO, HF_HO, 0,     0,     0,     HF_TK, HF_HO, /* XYZ[\]^_ */
    HF_TK, HF_HX, HF_HX, HF_HX, HF_HX, HF_HX, HF_HX, HF_HO, /* `abcdefg */
    HF_HO, HF_HO, HF_HO, HF_HO, HF_HO, HF_HO, HF_HO, HF_HO, /* hijklmno */
    HF_HO, HF_HO, HF_HO, HF_HO, HF_HO, HF_HO, HF_HO, HF_HO, /* pqrstuvw */
    HF_HO, HF_HO, HF_HO, 0,     HF_TK, 0,     HF_HO, HF_NO, /* xyz{|}~ DEL */
};
