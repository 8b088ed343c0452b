/* Choosing a kernel's variant for a render pass. */
#ifndef RS_GEOMETRY_VARIANTS_CUH
#define RS_GEOMETRY_VARIANTS_CUH

#include "kernels/core/kernel.cuh"
#include "kernels/geometry/geometry.h"

#define RS_FOR_RENDER_PASS(kernel, pass)                                                           \
    ((pass) == RS_PASS_BLENDED  ? (const void *)kernel<RS_PASS_BLENDED>                            \
     : (pass) == RS_PASS_MASKED ? (const void *)kernel<RS_PASS_MASKED>                             \
                                : (const void *)kernel<RS_PASS_OPAQUE>)

#endif
