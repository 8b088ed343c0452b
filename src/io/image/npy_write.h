/* Arrays to NumPy's .npy files. */
#ifndef RS_IO_IMAGE_NPY_WRITE_H
#define RS_IO_IMAGE_NPY_WRITE_H

#include "base/error.h"

/* `type` is NumPy's name for a value, such as "<f4". The shape is (views, height, width, channels),
 * without the first for a single image, and without the last if that is 0. */
bool rs_write_npy(const char *path, const rs_buffer *images, const char *type, uint32_t channels,
                  rs_error *err);

#endif
