#include "io/image/orientation.h"

#include <string.h>

#define EXIF_SIGNATURE "Exif\0\0"

enum { APP1 = 0xe1, SOI = 0xd8, SOS = 0xda, FILL = 0xff }; /* JPEG's markers */
enum { ORIENTATION_TAG = 274, ENTRY_BYTES = 12, TYPE_LONG = 4 };

/* As much of that range as there is. */
static rs_bytes slice(rs_bytes bytes, size_t at, size_t size) {
    if (at > bytes.size) at = bytes.size;
    return (rs_bytes){bytes.data + at, size < bytes.size - at ? size : bytes.size - at};
}

static bool has_at(rs_bytes bytes, size_t at, const char *text, size_t size) {
    return slice(bytes, at, size).size == size && memcmp(bytes.data + at, text, size) == 0;
}

/* 0 past the end. */
static size_t number_at(rs_bytes bytes, size_t at, size_t size, bool big_endian) {
    if (slice(bytes, at, size).size < size) return 0;
    size_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes.data[at + (big_endian ? i : size - 1 - i)];
    return value;
}

static rs_bytes find_in_jpeg(rs_bytes file) {
    for (size_t at = 0; at + 1 < file.size && file.data[at] == FILL && file.data[at + 1] != SOS;) {
        const int marker = file.data[at + 1];
        const size_t size = marker == SOI ? 0 : number_at(file, at + 2, 2, true);
        if (marker == APP1 && has_at(file, at + 4, EXIF_SIGNATURE, 6))
            return slice(slice(file, at + 2, size), 2, size);
        at += marker == FILL ? 1 : 2 + size;
    }
    return slice(file, 0, 0);
}

static rs_bytes find_in_png(rs_bytes file) {
    for (size_t at = 8, size; at < file.size; at += 12 + size) {
        size = number_at(file, at, 4, true);
        if (has_at(file, at + 4, "eXIf", 4)) return slice(file, at + 8, size);
    }
    return slice(file, 0, 0);
}

static rs_bytes find_in_webp(rs_bytes file) {
    for (size_t at = 12, size; at < file.size; at += 8 + size + size % 2) {
        size = number_at(file, at + 4, 4, false);
        if (has_at(file, at, "EXIF", 4)) return slice(file, at + 8, size);
    }
    return slice(file, 0, 0);
}

static rs_bytes find_exif(rs_bytes file) {
    if (has_at(file, 0, "\x89PNG", 4)) return find_in_png(file);
    return has_at(file, 0, "RIFF", 4) ? find_in_webp(file) : find_in_jpeg(file);
}

/* Exif data is laid out as a TIFF file, and the tag is in its first directory. */
static size_t find_tag(rs_bytes exif) {
    if (has_at(exif, 0, EXIF_SIGNATURE, 6)) exif = slice(exif, 6, SIZE_MAX);
    const bool big = has_at(exif, 0, "MM", 2);
    if (number_at(exif, 2, 2, big) != 42) return 0;
    const size_t directory = number_at(exif, 4, 4, big), count = number_at(exif, directory, 2, big);
    for (size_t i = 0; i < count; i++) {
        const rs_bytes entry = slice(exif, directory + 2 + ENTRY_BYTES * i, ENTRY_BYTES);
        if (number_at(entry, 0, 2, big) == ORIENTATION_TAG)
            return number_at(entry, 8, number_at(entry, 2, 2, big) == TYPE_LONG ? 4 : 2, big);
    }
    return 0;
}

rs_orientation rs_orientation_of_tag(size_t tag) {
    static const rs_orientation by_tag[] = {
        [2] = {false, true, false}, [3] = {false, true, true}, [4] = {false, false, true},
        [5] = {true, false, false}, [6] = {true, false, true}, [7] = {true, true, true},
        [8] = {true, true, false}};
    return by_tag[tag <= 8 ? tag : 0];
}

rs_orientation rs_read_orientation(rs_bytes file) {
    return rs_orientation_of_tag(find_tag(find_exif(file)));
}
