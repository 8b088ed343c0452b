/* TGA and BMP have no end marker, and their decoder fills what is missing with black. */
#ifndef RS_IO_IMAGE_CUT_H
#define RS_IO_IMAGE_CUT_H

#include "base/file.h"

/* Whether a TGA or BMP, whose header states this size, ends before its last pixel. The decoders of
 * PNG and JPEG find that out themselves, but only after allocating: for those it is true when no
 * encoder could make the file so short. */
bool rs_image_is_cut(rs_bytes file, uint32_t width, uint32_t height);

#endif
