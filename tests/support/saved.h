/* Reads back files of the scratch folder. What is returned is released with free(). */
#ifndef RS_TESTS_SAVED_H
#define RS_TESTS_SAVED_H

#include "support/test.h"

/* The whole file, terminated. `size` may be NULL. */
char *read_saved(const char *name, size_t *size);

void assert_saved_text(const char *name, const char *expected);
void assert_same_file(const char *a, const char *b);

/* Checks the size and every chunk's checksum, and returns RGBA pixels. */
uint8_t *read_saved_png(const char *name, int width, int height);
uint16_t *read_saved_depth_png(const char *name, int width, int height);   /* 16-bit grey */
uint16_t *read_saved_normals_png(const char *name, int width, int height); /* 16-bit RGB */
uint8_t *read_saved_mask_png(const char *name, int width, int height);     /* 8-bit grey */

/* Checks the size, and returns RGBA pixels. */
uint8_t *read_saved_jpeg(const char *name, int width, int height);

/* Checks the header against `type` and `shape`, such as "<f4" and "(4, 8)", and returns the
 * `count` four-byte values. */
void *read_saved_npy(const char *name, const char *type, const char *shape, size_t count);

/* The entries of a folder, hidden ones too. */
int count_saved(const char *folder);

#endif
