/* Image files made in memory, and checks of how they decode. */
#ifndef RS_TESTS_IMAGE_FILES_H
#define RS_TESTS_IMAGE_FILES_H

#include "support/test.h"

typedef struct image_file {
    uint8_t bytes[8192];
    size_t size;
} image_file;

void append_bytes(image_file *file, const void *data, size_t size);
void append_little_endian(image_file *file, uint32_t value, size_t size);
void insert_bytes(image_file *file, size_t at, const void *data, size_t size);

/* `rgba` starts with the top row. */
void assert_decodes_to(const image_file *file, uint32_t width, uint32_t height, const void *rgba,
                       int tolerance);

/* Decodes it as data, such as normals, and not as colours. */
void assert_first_data_texel(const image_file *file, const uint8_t rgba[4]);

/* Whether the library for this format was missing from the build. */
bool build_lacks(const image_file *file);

void assert_image_fails(const image_file *file, rs_status status, const char *part);

/* Cuts the file at every length: each cut but in the last `spare` bytes must be refused. Then
 * changes bytes at random, for the sanitizers to watch. */
void assert_withstands_damage(const image_file *file, size_t spare);

#endif
