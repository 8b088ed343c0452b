/* Scan lines with ZIP compression, as "OpenEXR File Layout" has them. */
#include "support/saved_exr.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

enum { MAGIC = 20000630, ZIP = 3, LINES_PER_CHUNK = 16, MAX_CHANNELS = 16 };

void skip_without_exr(void) {
    rs_error err;
    if (rs_can_save(RS_OUTPUT_DEPTH, "a.exr", &err)) return;
    assert_contains(err.message, "libopenexr-dev");
    skip();
}

static int32_t word_at(const char *bytes) {
    int32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static const char *after(const char *text) {
    return text + strlen(text) + 1;
}

/* The value of that attribute or, for "", the end of the header. */
static const char *find_attribute(const char *file, const char *name) {
    const char *at = file + 8;
    while (strcmp(at, name) != 0) {
        assert_true(*at);
        at = after(after(at));
        at += 4 + word_at(at);
    }
    return *name ? after(after(at)) + 4 : at + 1;
}

static size_t place_among(const char *names, const char *name) {
    const char *found = strstr(names, name);
    assert_non_null(found);
    size_t place = 0;
    for (const char *at = names; at < found; at++) place += *at == ' ';
    return place;
}

/* A chunk that would grow is stored as it is. Others hold the differences between bytes, after
 * the even ones have been put before the odd ones. */
static void unpack(const char *chunk, size_t size, uint8_t *lines, size_t bytes) {
    if (size == bytes) {
        memcpy(lines, chunk, size);
        return;
    }
    uint8_t *split = calloc(bytes + 1, 1);
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    assert_true(size < bytes && split && decompressor);
    assert_int_equal(libdeflate_zlib_decompress(decompressor, chunk, size, split, bytes, NULL), 0);
    libdeflate_free_decompressor(decompressor);
    for (size_t i = 1; i < bytes; i++) split[i] = (uint8_t)(split[i - 1] + split[i] - 128);
    for (size_t i = 0; i < bytes; i++) lines[i] = split[i % 2 * (bytes / 2) + i / 2];
    free(split);
}

void *read_saved_exr(const char *name, int width, int height, const char *names, int type) {
    size_t size, places[MAX_CHANNELS] = {0}, channels = 0;
    char *file = read_saved(name, &size);
    assert_int_equal(word_at(file), MAGIC);
    assert_int_equal(word_at(file + 4), 2);
    assert_int_equal(*find_attribute(file, "compression"), ZIP);
    const int32_t window[4] = {0, 0, width - 1, height - 1};
    assert_memory_equal(find_attribute(file, "dataWindow"), window, sizeof window);
    assert_memory_equal(find_attribute(file, "displayWindow"), window, sizeof window);
    for (const char *at = find_attribute(file, "channels"); *at; at = after(at) + 16) {
        assert_true(channels < MAX_CHANNELS);
        assert_int_equal(word_at(after(at)), type);
        places[channels++] = place_among(names, at);
    }
    size_t expected = 1;
    for (const char *at = names; *at; at++) expected += *at == ' ';
    assert_int_equal(channels, expected);

    const size_t row = expected * width;
    uint32_t *values = calloc(row * height, 4), *lines = calloc(row * LINES_PER_CHUNK, 4);
    assert_true(values && lines);
    const char *offset = find_attribute(file, ""), *end = NULL;
    for (int y = 0; y < height; y += LINES_PER_CHUNK, offset += 8) {
        const char *chunk = file + word_at(offset);
        const size_t count = row * (height - y < LINES_PER_CHUNK ? height - y : LINES_PER_CHUNK);
        assert_int_equal(word_at(chunk), y);
        unpack(chunk + 8, word_at(chunk + 4), (uint8_t *)lines, 4 * count);
        for (size_t i = 0; i < count; i++)
            values[(y + i / row) * row + i % width * expected + places[i % row / width]] = lines[i];
        end = chunk + 8 + word_at(chunk + 4);
    }
    assert_ptr_equal(end, file + size);
    free(lines);
    free(file);
    return values;
}
