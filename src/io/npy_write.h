/* Arrays to NumPy's .npy files. */
#ifndef RS_IO_NPY_WRITE_H
#define RS_IO_NPY_WRITE_H

#include "base/error.h"

typedef enum rs_npy_type { RS_NPY_FLOAT32, RS_NPY_INT32 } rs_npy_type;

/* The array's shape is (height, width, channels), or (height, width) for one channel. */
bool rs_write_npy(const char *path, const void *values, rs_npy_type type, uint32_t width,
                  uint32_t height, uint32_t channels, rs_error *err);

#endif
