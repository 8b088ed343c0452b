/* How a camera was held, from the Exif data of a JPEG, PNG or WebP file (CIPA DC-008, tag 274). */
#ifndef RS_IO_IMAGE_ORIENTATION_H
#define RS_IO_IMAGE_ORIENTATION_H

#include "base/file.h"

/* From a pixel of the upright picture to the stored one: first swap x and y, then mirror. */
typedef struct rs_orientation {
    bool swap, mirror_x, mirror_y;
} rs_orientation;

/* From the value of the tag, which TIFF files have too. Any but 2 to 8 changes nothing. */
rs_orientation rs_orientation_of_tag(size_t tag);

/* Data that is missing or damaged leaves the picture as it is stored. */
rs_orientation rs_read_orientation(rs_bytes file);

#endif
