/* How a camera was held, from the Exif data of a JPEG, PNG or WebP file (CIPA DC-008, tag 274). */
#ifndef RS_IO_IMAGE_ORIENTATION_H
#define RS_IO_IMAGE_ORIENTATION_H

#include "base/file.h"

/* From a pixel of the upright picture to the stored one: first swap x and y, then mirror. */
typedef struct rs_orientation {
    bool swap, mirror_x, mirror_y;
} rs_orientation;

/* Data that is missing or damaged leaves the picture as it is stored. */
rs_orientation rs_read_orientation(rs_bytes file);

#endif
