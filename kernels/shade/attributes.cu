/* A thread to a pixel. */
#include "kernels/core/kernel.cuh"
#include "kernels/shade/attributes.h"

enum { THREADS = 128, WIDTH = 16, HEIGHT = THREADS / WIDTH };

/* A pinhole's depth and ids fit 40 registers. A bound of 0 is none. */
template <rs_attribute_level LEVEL>
static __global__ void
__launch_bounds__(THREADS, LEVEL == RS_ATTRIBUTES_VISIBILITY && RS_CAMERAS == RS_PINHOLES
                               ? RS_BLOCKS_AT_MOST(THREADS, 12)
                               : 0) attributes_kernel(RS_ARGS rs_attribute_args attributes) {
    const rs_target *target = &attributes.draw.target;
    const int32_t x = blockIdx.x * WIDTH + threadIdx.x % WIDTH;
    const int32_t y = blockIdx.y * HEIGHT + threadIdx.x / WIDTH;
    if (rs_in_image(target, x, y))
        rs_write_attributes_up_to(&attributes, LEVEL, {x, y, blockIdx.z});
}

rs_launch RS_VARIANT_LAUNCH(attributes)(const void *arguments) {
    const rs_attribute_args *attributes = (const rs_attribute_args *)arguments;
    const rs_target *target = &attributes->draw.target;
    const void *const kernels[] = {(const void *)attributes_kernel<RS_ATTRIBUTES_VISIBILITY>,
                                   (const void *)attributes_kernel<RS_ATTRIBUTES_GEOMETRY>,
                                   (const void *)attributes_kernel<RS_ATTRIBUTES_MATERIAL>};
    return {kernels[attributes->outputs.level - RS_ATTRIBUTES_VISIBILITY],
            THREADS,
            {rs_blocks_for(target->width, WIDTH), rs_blocks_for(target->height, HEIGHT),
             target->views}};
}
