/* Pixels to an OpenEXR file. A side is 1 to RS_MAX_IMAGE_SIZE pixels, and the top row is first. */
#ifndef RS_IO_IMAGE_EXR_WRITE_H
#define RS_IO_IMAGE_EXR_WRITE_H

#include "base/error.h"

typedef struct rs_exr_image {
    const void *values; /* four bytes each, a pixel's together */
    uint32_t width, height, channels;
    bool integers;     /* else floats */
    const char *names; /* a letter for each channel; NULL numbers them from channel0000 */
} rs_exr_image;

/* Whether this build has OpenEXR. The error names `path`, and what to install. */
bool rs_can_write_exr(const char *path, rs_error *err);

/* Scan lines with ZIP compression, which keeps every bit. */
bool rs_write_exr(const char *path, const rs_exr_image *image, rs_error *err);

#endif
