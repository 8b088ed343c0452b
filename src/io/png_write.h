/* Pixels to a PNG file. */
#ifndef RS_IO_PNG_WRITE_H
#define RS_IO_PNG_WRITE_H

#include "base/error.h"

/* `rgba` has 4 bytes to a pixel, top row first. A side is 1 to RS_MAX_IMAGE_SIZE pixels. */
bool rs_write_png(const char *path, const uint8_t *rgba, uint32_t width, uint32_t height,
                  rs_error *err);

#endif
