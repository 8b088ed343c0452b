/* An environment as a set of directional lights, each of which stands for the part of the sky that
 * is nearest to it. A Fibonacci lattice is warped to the square root of the radiance, so that a sun
 * gets lights of its own without taking most of them. Each light then gathers its part's exact
 * power. Nothing is random. */
#ifndef RS_LIGHT_SKY_LIGHTS_H
#define RS_LIGHT_SKY_LIGHTS_H

#include "kernels/light/environment_filter.h"

enum {
    RS_SKY_ROWS = RS_ROOT_ROWS << (RS_PATCH_DEPTHS - 1), /* of the smallest patches */
    RS_SKY_COLUMNS = 2 * RS_SKY_ROWS,
    RS_SKY_PATCHES = RS_SKY_ROWS * RS_SKY_COLUMNS
};

/* In the environment's axes, at an intensity of 1. */
typedef struct RS_ALIGNED rs_sky_light {
    rs_vec3 towards;
    float spread;  /* the radius, in radians, of a disc that is as wide as its light */
    rs_vec3 power; /* radiance times area */
} rs_sky_light;

typedef struct rs_sky_light_args {
    const rs_sky_patch *patches;
    float *row_weights;
    rs_vec3 *seeds;
    uint16_t *owners; /* the light of each patch */
    rs_sky_light *lights;
    uint32_t count;
} rs_sky_light_args;

RS_SHARED const rs_sky_patch *rs_sky_patch_at(const rs_sky_light_args *args, uint32_t column,
                                              uint32_t row) {
    const uint32_t depth = RS_PATCH_DEPTHS - 1;
    uint32_t index = (row >> depth) * 2 * RS_ROOT_ROWS + (column >> depth);
    for (uint32_t bit = depth; bit-- > 0;)
        index = 4 * index + 2 * (row >> bit & 1) + (column >> bit & 1);
    return &args->patches[index];
}

RS_SHARED float rs_sky_patch_weight(const rs_sky_patch *patch) {
    return sqrtf(rs_dot(patch->power, rs_splat(patch->area)));
}

RS_SHARED void rs_weigh_sky_row(const rs_sky_light_args *args, uint32_t row) {
    float sum = 0;
    for (uint32_t column = 0; column < RS_SKY_COLUMNS; column++)
        sum += rs_sky_patch_weight(rs_sky_patch_at(args, column, row));
    args->row_weights[row] = sum;
}

/* An item is a light. */
RS_SHARED void rs_seed_sky_light(const rs_sky_light_args *args, uint32_t item) {
    const float *weights = args->row_weights;
    float left = 0;
    for (uint32_t row = 0; row < RS_SKY_ROWS; row++) left += weights[row];
    left *= ((float)item + 0.5F) / (float)args->count;
    uint32_t row = 0, column = 0;
    while (row + 1 < RS_SKY_ROWS && left >= weights[row]) left -= weights[row++];

    const uint32_t golden = 0x9E3779B9; /* the golden ratio's fraction, in 32 bits */
    const uint32_t turn = item * golden + golden / 2;
    left = (float)turn * 0x1p-32F * weights[row];
    for (; column + 1 < RS_SKY_COLUMNS; column++) {
        left -= rs_sky_patch_weight(rs_sky_patch_at(args, column, row));
        if (left < 0) break;
    }
    args->seeds[item] = rs_normalize_or(rs_sky_patch_at(args, column, row)->center, rs_v3(0, 1, 0));
}

/* An item is a patch. The margin settles the grid's many ties alike on both back ends. */
RS_SHARED void rs_assign_sky_patch(const rs_sky_light_args *args, uint32_t item) {
    const rs_vec3 center = args->patches[item].center;
    float best = -2;
    uint32_t owner = 0;
    for (uint32_t i = 0; i < args->count; i++) {
        const float cosine = rs_dot(center, args->seeds[i]);
        if (cosine > best + 1e-5F) best = cosine, owner = i;
    }
    args->owners[item] = (uint16_t)owner;
}

/* An item is a light. One whose seed repeats another's has no patches, and so no power. */
RS_SHARED void rs_gather_sky_light(const rs_sky_light_args *args, uint32_t item) {
    rs_sky_patch sum = rs_no_sky_patch();
    for (uint32_t i = 0; i < RS_SKY_PATCHES; i++)
        if (args->owners[i] == item) rs_sky_patch_add(&sum, args->patches[i]);
    rs_sky_light light = {args->seeds[item], 0, {0, 0, 0}};
    if (sum.area > 0) {
        const rs_vec3 mean = rs_sky_patch_normalize(sum).source;
        light.towards = rs_normalize_or(mean, light.towards);
        /* The mean of the directions in a disc of radius r has a length of 1 - r^2 / 4. */
        light.spread = 2 * sqrtf(rs_saturate(1 - rs_length(mean)));
        light.power = sum.power;
    }
    args->lights[item] = light;
}

#endif
