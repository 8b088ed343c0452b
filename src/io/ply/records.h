/* The records of a PLY element, one after another, whatever their encoding. */
#ifndef RS_IO_PLY_RECORDS_H
#define RS_IO_PLY_RECORDS_H

#include "io/ply/file.h"

typedef RS_LIST(double) rs_ply_list;

typedef struct rs_ply_cursor {
    const rs_ply_file *file;
    const rs_ply_element *element;
    rs_ply_chunk *chunk; /* receives errors */
    rs_text rest;

    /* The record last read. */
    const char *start;
    size_t number;                 /* from 0 */
    double values[RS_PLY_CORNERS]; /* by role */
    rs_ply_list corners, corner_uvs;
} rs_ply_cursor;

/* Unused bits of the result are zero. */
static inline uint64_t rs_ply_bits_at(const char *at, size_t size, bool swapped) {
    if (size == 1) return (uint8_t)*at;
    if (size == 2) {
        uint16_t bits;
        memcpy(&bits, at, sizeof bits);
        return swapped ? __builtin_bswap16(bits) : bits;
    }
    if (size == 4) {
        uint32_t bits;
        memcpy(&bits, at, sizeof bits);
        return swapped ? __builtin_bswap32(bits) : bits;
    }
    uint64_t bits;
    memcpy(&bits, at, sizeof bits);
    return swapped ? __builtin_bswap64(bits) : bits;
}

static inline float rs_ply_float_at(const char *at, bool swapped) {
    const uint32_t bits = (uint32_t)rs_ply_bits_at(at, sizeof bits, swapped);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Before the chunk's first record. Its lists are the caller's to free. */
rs_ply_cursor rs_ply_cursor_on(const rs_ply_file *file, const rs_ply_element *element,
                               rs_ply_chunk *chunk);

/* Reads the next record. */
bool rs_ply_next(rs_ply_cursor *cursor);

/* Skips the next record, and gives only the length of its list of corners. Unless `layout` is NULL,
 * those properties receive their offsets and lengths. */
bool rs_ply_skip(rs_ply_cursor *cursor, size_t *corners, rs_ply_property *layout);

/* Fails with the place and number of the record last read. */
RS_PRINTF(3) bool rs_ply_reject(rs_ply_cursor *cursor, rs_status status, const char *format, ...);

/* Runs `task` with a cursor on each chunk, on all cores, and reports the first error in the file.
 */
bool rs_ply_for_each_chunk(const rs_ply_file *file, const rs_ply_element *element,
                           bool (*task)(void *context, rs_ply_cursor *cursor), void *context,
                           rs_progress progress);

#endif
