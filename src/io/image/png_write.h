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

#endif
