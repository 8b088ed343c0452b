/* The pixels of OpenEXR files, for textures and environments. */
#ifndef RS_IO_IMAGE_EXR_READ_H
#define RS_IO_IMAGE_EXR_READ_H

#include "base/file.h"

typedef struct rs_exr_info {
    uint32_t width, height; /* of the display window */
    bool has_alpha, is_cube_map;
} rs_exr_info;

bool rs_is_exr(rs_bytes file);

/* Also checks that the file holds all its chunks, so that no memory is spent on one that is cut. */
bool rs_read_exr_info(rs_bytes file, rs_exr_info *info, rs_error *err);

/* Receives `count` pixels of a row, from pixel number `first` of the display window: linear RGB,
 * premultiplied by the alpha that follows it. They may be negative, infinite or NaN. */
typedef void rs_exr_sink(void *context, size_t first, size_t count, float (*rgba)[4]);

/* The sink does not hear of pixels outside the data window. */
bool rs_read_exr_pixels(rs_bytes file, rs_exr_sink *sink, void *context, rs_error *err);

#endif
