/* Little-endian numbers at any alignment. */
#ifndef RS_IO_COMMON_LITTLE_ENDIAN_H
#define RS_IO_COMMON_LITTLE_ENDIAN_H

#include <stdint.h>
#include <string.h>

static inline uint16_t rs_le16(const uint8_t *bytes) {
    return (uint16_t)(bytes[0] | bytes[1] << 8);
}

static inline uint32_t rs_le32(const uint8_t *bytes) {
    return rs_le16(bytes) | (uint32_t)rs_le16(bytes + 2) << 16;
}

static inline uint64_t rs_le64(const uint8_t *bytes) {
    return rs_le32(bytes) | (uint64_t)rs_le32(bytes + 4) << 32;
}

static inline float rs_le_float(const uint8_t *bytes) {
    const uint32_t bits = rs_le32(bytes);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline double rs_le_double(const uint8_t *bytes) {
    const uint64_t bits = rs_le64(bytes);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
