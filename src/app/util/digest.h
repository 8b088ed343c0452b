/* 64-bit FNV-1a: it tells files and settings apart, and is no defence against forgery. */
#ifndef RASTRUM_APP_UTIL_DIGEST_H
#define RASTRUM_APP_UTIL_DIGEST_H

#include <stdint.h>
#include <string.h>

#define DIGEST_START UINT64_C(0xCBF29CE484222325)

static inline uint64_t digest_more(uint64_t digest, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const uint8_t *)data)[i]) * UINT64_C(0x100000001B3);
    return digest;
}

static inline uint64_t digest_number(uint64_t digest, uint64_t number) {
    for (int shift = 0; shift < 64; shift += 8)
        digest = digest_more(digest, &(uint8_t){(uint8_t)(number >> shift)}, 1);
    return digest;
}

static inline uint64_t digest_of(const char *text) {
    return digest_more(DIGEST_START, text, strlen(text));
}

#endif
