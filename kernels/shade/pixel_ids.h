/* A pixel's samples, grouped by triangle into fragments. */
#ifndef RS_SHADE_PIXEL_IDS_H
#define RS_SHADE_PIXEL_IDS_H

#include "kernels/core/target.h"

/* An id is zero where nothing was drawn, and beyond the frame's sample count. */
typedef struct rs_pixel_ids {
    uint64_t ids[RS_MAX_SAMPLES];
    uint32_t covered; /* a bit for each sample with an id */
} rs_pixel_ids;

RS_SHARED rs_pixel_ids rs_load_pixel_ids(const rs_target *target, rs_pixel at) {
    rs_pixel_ids pixel;
    pixel.covered = 0;
    RS_UNROLL
    for (int32_t i = 0; i < RS_MAX_SAMPLES; i++)
        pixel.ids[i] = i < target->samples ? rs_key_id(&target->layout,
                                                       target->keys[rs_sample_index(target, at, i)])
                                           : 0;
    RS_UNROLL
    for (int32_t i = 0; i < RS_MAX_SAMPLES; i++)
        pixel.covered |= (uint32_t)(pixel.ids[i] != 0) << i;
    return pixel;
}

/* Removes from `covered` the samples that share a triangle with its first, and returns them. */
RS_SHARED uint32_t rs_take_fragment(rs_pixel_ids *pixel) {
    uint64_t id = 0;
    uint32_t samples = 0;
    RS_UNROLL
    for (int32_t i = 0; i < RS_MAX_SAMPLES; i++) {
        if (!(pixel->covered >> i & 1)) continue;
        if (id == 0) id = pixel->ids[i];
        samples |= (uint32_t)(pixel->ids[i] == id) << i;
    }
    pixel->covered &= ~samples;
    return samples;
}

#endif
