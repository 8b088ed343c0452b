/* Pixels to a PNG file. A side is 1 to RS_MAX_IMAGE_SIZE pixels, and the top row comes first. */
#ifndef RS_IO_IMAGE_PNG_WRITE_H
#define RS_IO_IMAGE_PNG_WRITE_H

#include "base/error.h"

/* `rgba` has 4 bytes to a pixel. */
bool rs_write_png(const char *path, const uint8_t *rgba, uint32_t width, uint32_t height,
                  rs_error *err);

/* 16-bit grey: each depth times `scale`, rounded. Only a depth of 0 gives 0, and one that would
 * pass 65535 is an error. */
bool rs_write_depth_png(const char *path, const float *depth, double scale, uint32_t width,
                        uint32_t height, rs_error *err);

/* 8-bit grey: 255 where the mask is not 0. */
bool rs_write_mask_png(const char *path, const uint8_t *mask, uint32_t width, uint32_t height,
                       rs_error *err);

/* 16-bit RGB: (n + 1) / 2 times 65535, rounded. A normal of zero is black, as no unit vector is. */
bool rs_write_normals_png(const char *path, const float *normals, uint32_t width, uint32_t height,
                          rs_error *err);

/* 16-bit grey: the first of each pair of ids, plus 1. One that would pass 65535 is an error. */
bool rs_write_ids_png(const char *path, const int32_t *ids, uint32_t width, uint32_t height,
                      rs_error *err);

#endif
