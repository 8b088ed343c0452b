/* Pixels to a JPEG file. */
#ifndef RS_IO_IMAGE_JPEG_WRITE_H
#define RS_IO_IMAGE_JPEG_WRITE_H

#include "base/error.h"

/* As rs_write_png, with a quality from 1 to 100. A pixel that is not opaque is an error. */
bool rs_write_jpeg(const char *path, const uint8_t *rgba, uint32_t width, uint32_t height,
                   uint32_t quality, rs_error *err);

#endif
