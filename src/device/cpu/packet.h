/* Shading fragments of one material in SIMD packets. */
#ifndef RS_DEVICE_CPU_PACKET_H
#define RS_DEVICE_CPU_PACKET_H

#include "device/cpu/passes.h"
#include "kernels/shade/shade.h"

/* Two AVX2 vectors, to hide latency. With 8 or 32 lanes, a batch of models took a tenth longer. */
enum { RS_CPU_PACKET = 2 * RS_LANES };

/* Fragments of triangles, not of points or lines. */
typedef struct rs_fragment_batch {
    const rs_material_record *material;
    int32_t count;
    uint64_t keys[RS_CPU_PACKET];
    int32_t x[RS_CPU_PACKET], y[RS_CPU_PACKET]; /* on the screen */
} rs_fragment_batch;

/* rs_shade_hit, for each fragment. */
void rs_shade_batch(const rs_shade_args *shade, const rs_fragment_batch *batch, rs_vec4 *colors);

/* rs_sample, for the first `count` lanes of a packet of RS_CPU_PACKET. */
struct rs_uv_lanes;
struct rs_lanes4;
void rs_sample_lanes(const rs_texture_record *texture, const struct rs_uv_lanes *uvs, int32_t count,
                     struct rs_lanes4 *texels);

#endif
