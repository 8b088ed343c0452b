/* Finds repeats among the corners of neighbouring triangles. It remembers only the last corner with
 * each hash, so it stays in the cache and has no slow input. A repeat that it misses costs a
 * vertex, and changes no picture. */
#ifndef RS_IO_COMMON_WELDER_H
#define RS_IO_COMMON_WELDER_H

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* A corner is known by its bits, whatever they stand for. */
typedef struct rs_weld_key {
    uint64_t words[3];
} rs_weld_key;

typedef struct rs_welder {
    RS_LIST(rs_weld_key) keys; /* the vertices, in the order of their first use */
    uint32_t *recent;          /* by hash, counted from 1 */
    int hash_bits;
} rs_welder;

/* `corners` is a guess at how many will come. */
static inline bool rs_welder_begin(rs_welder *welder, size_t corners, rs_error *err) {
    *welder = (rs_welder){.hash_bits = 4};
    while (welder->hash_bits < 16 && (size_t)1 << welder->hash_bits < 2 * corners)
        welder->hash_bits++;
    welder->recent = rs_alloc((size_t)1 << welder->hash_bits, sizeof *welder->recent, err);
    return welder->recent && RS_LIST_RESERVE(&welder->keys, corners / 4 + 1, err);
}

static inline bool rs_weld(rs_welder *welder, rs_weld_key key, uint32_t *vertex, rs_error *err) {
    uint64_t hash = 0;
    for (int i = 0; i < 3; i++)
        hash = (hash ^ key.words[i] ^ key.words[i] >> 29) * UINT64_C(0x9E3779B97F4A7C15);
    uint32_t *slot = &welder->recent[hash >> (64 - welder->hash_bits)];
    if (!*slot || memcmp(&welder->keys.items[*slot - 1], &key, sizeof key) != 0) {
        if (!RS_LIST_PUSH(&welder->keys, key, err)) return false;
        *slot = (uint32_t)welder->keys.count;
    }
    *vertex = *slot - 1;
    return true;
}

/* Leaves only `keys.items` to be freed. */
static inline void rs_welder_end(rs_welder *welder) {
    free(welder->recent);
    welder->recent = NULL;
}

#endif
