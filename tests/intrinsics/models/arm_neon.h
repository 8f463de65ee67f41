// Models of the NEON intrinsics: see lanes.h.
#ifndef TESTS_INTRINSICS_MODELS_ARM_NEON_H
#define TESTS_INTRINSICS_MODELS_ARM_NEON_H

#include "tests/intrinsics/models/lanes.h"

typedef struct {
    uint8_t byte[16];
} uint8x16_t, uint64x2_t;
typedef loaded_bytes uint8x16x4_t;

#define vreinterpretq_u8_u64(a) (a)
#define vreinterpretq_u64_u8(a) (a)

static inline uint8x16_t vld1q_u8(const uint8_t *from) {
    const loaded_bytes loaded = load_bytes(from, UINT16_MAX);
    EACH_BYTE(uint8x16_t, loaded.byte[at]);
}

static inline uint8x16x4_t vld1q_u8_x4(const uint8_t *from) {
    return load_bytes(from, UINT64_MAX);
}

static inline uint8x16_t vdupq_n_u8(uint8_t byte) {
    EACH_BYTE(uint8x16_t, byte);
}

static inline uint64x2_t vdupq_n_u64(uint64_t lane) {
    EACH_BYTE(uint64x2_t, byte_of(lane, 8, at));
}

static inline uint64_t vgetq_lane_u64(uint64x2_t a, size_t lane) {
    return lane_at(a.byte, 8, lane * 8);
}

static inline uint8x16_t vandq_u8(uint8x16_t a, uint8x16_t b) {
    EACH_BYTE(uint8x16_t, a.byte[at] & b.byte[at]);
}

static inline uint8x16_t vbicq_u8(uint8x16_t a, uint8x16_t b) {
    EACH_BYTE(uint8x16_t, a.byte[at] & ~b.byte[at]);
}

static inline uint8x16_t vorrq_u8(uint8x16_t a, uint8x16_t b) {
    EACH_BYTE(uint8x16_t, a.byte[at] | b.byte[at]);
}

static inline uint8x16_t vsubq_u8(uint8x16_t a, uint8x16_t b) {
    EACH_BYTE(uint8x16_t, a.byte[at] - b.byte[at]);
}

static inline uint8x16_t vceqq_u8(uint8x16_t a, uint8x16_t b) {
    EACH_BYTE(uint8x16_t, a.byte[at] == b.byte[at] ? 0xFF : 0);
}

static inline uint8x16_t vcltq_u8(uint8x16_t a, uint8x16_t b) {
    EACH_BYTE(uint8x16_t, a.byte[at] < b.byte[at] ? 0xFF : 0);
}

static inline uint8x16_t vtstq_u8(uint8x16_t a, uint8x16_t b) {
    EACH_BYTE(uint8x16_t, (a.byte[at] & b.byte[at]) != 0 ? 0xFF : 0);
}

static inline uint8x16_t vpaddq_u8(uint8x16_t a, uint8x16_t b) {
    EACH_BYTE(uint8x16_t, at < 8 ? a.byte[at * 2] + a.byte[at * 2 + 1]
                                 : b.byte[at * 2 - 16] + b.byte[at * 2 - 15]);
}

static inline uint8x16_t vqtbx4q_u8(uint8x16_t rest, uint8x16x4_t table, uint8x16_t indices) {
    EACH_BYTE(uint8x16_t, indices.byte[at] < 64 ? table.byte[indices.byte[at]] : rest.byte[at]);
}

static inline uint8x16_t vqtbl4q_u8(uint8x16x4_t table, uint8x16_t indices) {
    return vqtbx4q_u8(vdupq_n_u8(0), table, indices);
}

#endif
