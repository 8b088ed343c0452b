/* The caller's arrays, checked and made readable by the back end. */
#ifndef RS_RENDER_ARRAYS_H
#define RS_RENDER_ARRAYS_H

#include "kernels/core/array.h"
#include "render/scene/packer.h"

/* Axes past the array's rank are 1 long. */
typedef struct rs_array_shape {
    uint32_t sizes[4];
} rs_array_shape;

/* Sends an array that is on the host, unless the back end reads it there. A bad one fails `out`. */
rs_array_ref rs_pack_array(rs_packer *out, const char *name, const rs_array *array,
                           rs_array_shape shape);

/* The same for colours, which are floats or bytes. */
rs_array_ref rs_pack_colors(rs_packer *out, const char *name, const rs_array *array,
                            rs_array_shape shape);

/* Makes an array readable on the host. If it is on a GPU, it sets `*copy`, which the caller frees
 * even on failure. */
bool rs_array_on_host(const rs_array *array, rs_array_shape shape, rs_array_ref *ref, void **copy,
                      rs_error *err);

#endif
