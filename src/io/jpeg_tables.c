#include "io/jpeg_tables.h"

#include <string.h>

enum { DHT = 0xc4, FIRST_RESTART = 0xd0, SOI = 0xd8, EOI = 0xd9, FILL = 0xff };
enum { CODE_LENGTHS = 16, MAX_CODES = 255 };

/* Zero past the end, as the decoder has it. */
static size_t byte_at(rs_bytes file, size_t at) {
    return at < file.size ? file.data[at] : 0;
}

/* Each table is an id, the number of codes of each length, and a symbol for each code. */
static bool check_segment(rs_bytes file, size_t at, size_t end, rs_error *err) {
    while (at < end) {
        size_t codes = 0;
        for (size_t length = 1; length <= CODE_LENGTHS; length++)
            codes += byte_at(file, at + length);
        if (codes > MAX_CODES)
            return rs_fail(err, RS_ERR_FORMAT,
                           "the image is damaged: the Huffman table at byte %zu has %zu codes", at,
                           codes);
        at += 1 + CODE_LENGTHS + codes;
    }
    return true;
}

bool rs_check_jpeg_tables(rs_bytes file, rs_error *err) {
    if (!rs_is_jpeg(file)) return true;
    for (size_t at = 0; at < file.size;) {
        const uint8_t *fill = memchr(file.data + at, FILL, file.size - at);
        if (!fill) break;
        at = (size_t)(fill + 1 - file.data);
        const size_t marker = byte_at(file, at);
        if (marker == EOI) break;
        if (marker == 0 || marker == FILL || (marker >= FIRST_RESTART && marker <= SOI)) continue;
        const size_t end = at + 1 + (byte_at(file, at + 1) << 8 | byte_at(file, at + 2));
        if (marker == DHT && !check_segment(file, at + 3, end, err)) return false;
        at = end;
    }
    return true;
}
