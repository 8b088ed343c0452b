/* stb_image before 2.28 trusts a JPEG's Huffman tables, and writes past its own if one is large. */
#ifndef RS_IO_JPEG_TABLES_H
#define RS_IO_JPEG_TABLES_H

#include "base/file.h"

/* SOI, perhaps after fill bytes. A TGA can start with 0xff too, but goes on with 0 or 1. */
static inline bool rs_is_jpeg(rs_bytes file) {
    return file.size >= 2 && file.data[0] == 0xff && file.data[1] >= 0xd8;
}

/* Fails if the file is a JPEG with a table of more codes than any encoder has use for. */
bool rs_check_jpeg_tables(rs_bytes file, rs_error *err);

#endif
