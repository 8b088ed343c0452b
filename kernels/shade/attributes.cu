/* A thread to a pixel. */
#include "kernels/core/kernel.cuh"
#include "kernels/shade/attributes.h"

enum { THREADS = 256 };

/* A pinhole's depth and ids fit 40 registers. A bound of 0 is none. */
template <rs_attribute_level LEVEL>
static __global__ void
__launch_bounds__(THREADS, LEVEL == RS_ATTRIBUTES_VISIBILITY && RS_CAMERAS == RS_PINHOLES
                               ? RS_BLOCKS_AT_MOST(THREADS, 6)
                               : 0) attributes_kernel(RS_ARGS rs_attribute_args attributes) {
    const rs_target *target = &attributes.draw.target;
    const uint32_t pixel = rs_thread_in_grid();
    if (pixel < rs_pixel_count(target))
        rs_write_attributes_up_to(&attributes, LEVEL, rs_nth_pixel(target, pixel));
}

rs_launch RS_VARIANT_LAUNCH(attributes)(const void *arguments) {
    const rs_attribute_args *attributes = (const rs_attribute_args *)arguments;
    const rs_target *target = &attributes->draw.target;
    const void *const kernels[] = {(const void *)attributes_kernel<RS_ATTRIBUTES_VISIBILITY>,
                                   (const void *)attributes_kernel<RS_ATTRIBUTES_GEOMETRY>,
                                   (const void *)attributes_kernel<RS_ATTRIBUTES_MATERIAL>};
    return {kernels[attributes->outputs.level - RS_ATTRIBUTES_VISIBILITY],
            THREADS,
            {rs_blocks_for(rs_pixel_count(target), THREADS), 1, 1}};
}
