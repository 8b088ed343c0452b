/* The ray table of a lens: the ray of each pixel, and a hierarchy of cones around them. */
#ifndef RS_CORE_RAYS_H
#define RS_CORE_RAYS_H

#include "kernels/core/lens.h"
#include "kernels/core/rect.h"
#include "kernels/core/target.h"

typedef struct rs_lens_table {
    rs_optics optics;
    uint32_t widest_pixel; /* the longest step between neighbouring rays, as a float's bits */
} rs_lens_table;

RS_SHARED const rs_lens_table *rs_lens_table_of(const rs_target *target, uint32_t view) {
    return &target->lenses.tables[view & target->lenses.view_mask];
}

RS_SHARED const rs_optics *rs_optics_in(const rs_target *target, uint32_t view) {
    return &rs_lens_table_of(target, view)->optics;
}

/* A table has a border of one pixel, so that every pixel has neighbours. */
RS_EVERYWHERE uint32_t rs_rays_per_table(const rs_target *target) {
    return (uint32_t)(target->width + 2) * (uint32_t)(target->height + 2);
}

RS_SHARED const rs_vec4 *rs_ray_slot(const rs_target *target, rs_pixel at) {
    const uint32_t row = (at.view & target->lenses.view_mask) * (uint32_t)(target->height + 2) +
                         (uint32_t)(at.y + 1);
    return &target->lenses.rays[row * (uint32_t)(target->width + 2) + (uint32_t)(at.x + 1)];
}

typedef struct rs_pixel_ray {
    rs_vec3 center;       /* of unit length, in view space */
    rs_vec3 per_x, per_y; /* its change over a pixel */
    bool exists;          /* the pixel is within the lens's domain */
} rs_pixel_ray;

/* With no steps, which is enough for the pixel's centre. */
RS_SHARED rs_pixel_ray rs_central_ray(const rs_target *target, rs_pixel at) {
    const rs_vec4 own = *rs_ray_slot(target, at);
    const rs_pixel_ray ray = {rs_xyz(own), {0, 0, 0}, {0, 0, 0}, own.w != 0};
    return ray;
}

/* To the next ray or, at the end of the lens's domain, from the one before. False with neither. */
RS_SHARED bool rs_ray_step(const rs_vec4 *slot, int32_t stride, rs_vec3 own, rs_vec3 *step) {
    const rs_vec4 next = slot[stride];
    *step = rs_sub(rs_xyz(next), own);
    if (next.w != 0) return true;
    const rs_vec4 before = slot[-stride];
    *step = rs_sub(own, rs_xyz(before));
    return before.w != 0;
}

/* As rs_cross, with the same bits in a file that is compiled with fast maths. */
RS_SHARED rs_vec3 rs_fused_cross(rs_vec3 a, rs_vec3 b) {
    return rs_v3(fmaf(a.y, b.z, -(a.z * b.y)), fmaf(a.z, b.x, -(a.x * b.z)),
                 fmaf(a.x, b.y, -(a.y * b.x)));
}

RS_SHARED rs_pixel_ray rs_ray_of_pixel(const rs_target *target, rs_pixel at) {
    const rs_vec4 *slot = rs_ray_slot(target, at);
    rs_pixel_ray ray = rs_central_ray(target, at);
    const bool across = rs_ray_step(slot, 1, ray.center, &ray.per_x);
    const bool down = rs_ray_step(slot, target->width + 2, ray.center, &ray.per_y);
    if (!across) ray.per_x = rs_fused_cross(ray.per_y, ray.center);
    if (!down) ray.per_y = rs_fused_cross(ray.center, ray.per_x);
    return ray;
}

/* Through a point that is given in screen units from the pixel's corner. */
RS_SHARED rs_vec3 rs_ray_within(const rs_pixel_ray *ray, int32_t x, int32_t y) {
    const float right = fmaf((float)x, 1.0F / RS_PIXEL, -0.5F);
    const float down = fmaf((float)y, 1.0F / RS_PIXEL, -0.5F);
    return rs_add_scaled(rs_add_scaled(ray->center, ray->per_x, right), ray->per_y, down);
}

/* The pinhole that agrees with a lens around one ray. Its rows take a point of view space to
 * homogeneous screen coordinates, from that ray's place. */
typedef struct rs_local_pinhole {
    rs_vec3 x, y, w;
} rs_local_pinhole;

RS_SHARED rs_local_pinhole rs_pinhole_around(const rs_pixel_ray *ray, rs_vec3 direction) {
    const rs_vec3 w = rs_fused_cross(ray->per_x, ray->per_y);
    const float scale = rs_exact_quotient(1, rs_dot(w, direction));
    const rs_local_pinhole pinhole = {
        rs_scale(rs_fused_cross(ray->per_y, direction), scale * RS_PIXEL),
        rs_scale(rs_fused_cross(direction, ray->per_x), scale * RS_PIXEL), rs_scale(w, scale)};
    return pinhole;
}

/* ---- Cones ---------------------------------------------------------------------------------- */

/* A cone is a unit axis and, in w, the greatest distance from that to a unit ray; or -1 with no
 * rays. Each level's cones hold the rays of all samples in a grid of blocks of pixels. */
typedef enum rs_cone_level {
    RS_CONES_OF_REGIONS, /* 8x4 pixels, which a warp draws */
    RS_CONES_OF_TILES,
    RS_CONES_OF_SECTORS, /* 8x4 tiles */
    RS_CONE_OF_IMAGE,
    RS_CONE_LEVELS
} rs_cone_level;

RS_EVERYWHERE int32_t rs_cone_width_bits(int level) {
    return level == RS_CONES_OF_REGIONS ? 3 : level == RS_CONE_OF_IMAGE ? 15 : 2 + 3 * level;
}

RS_EVERYWHERE int32_t rs_cone_height_bits(int level) {
    return level == RS_CONES_OF_REGIONS ? 2 : level == RS_CONE_OF_IMAGE ? 15 : 3 + 2 * level;
}

RS_EVERYWHERE int32_t rs_cones_across(const rs_target *target, int level) {
    return ((target->width - 1) >> rs_cone_width_bits(level)) + 1;
}

/* Of one table. */
RS_EVERYWHERE uint32_t rs_cones_in_level(const rs_target *target, int level) {
    return (uint32_t)(rs_cones_across(target, level) *
                      (((target->height - 1) >> rs_cone_height_bits(level)) + 1));
}

RS_EVERYWHERE uint32_t rs_cones_before(const rs_target *target, int level) {
    uint32_t count = 0;
    for (int i = 0; i < level; i++) count += rs_cones_in_level(target, i);
    return count;
}

/* A level's cones, in reading order. */
RS_SHARED rs_vec4 *rs_cones_of(const rs_target *target, uint32_t view, int level) {
    const uint32_t table = view & target->lenses.view_mask;
    return target->lenses.cones +
           (table * rs_cones_before(target, RS_CONE_LEVELS) + rs_cones_before(target, level));
}

/* The blocks of a level that some pixels touch, and the pixels of one block. */
RS_SHARED rs_rect rs_blocks_touched(int level, rs_rect pixels) {
    const int32_t across = rs_cone_width_bits(level), down = rs_cone_height_bits(level);
    const rs_rect blocks = {pixels.left >> across, pixels.top >> down,
                            ((pixels.right - 1) >> across) + 1, ((pixels.bottom - 1) >> down) + 1};
    return blocks;
}

RS_SHARED rs_rect rs_pixels_of_block(const rs_target *target, int level, int32_t x, int32_t y) {
    const int32_t across = rs_cone_width_bits(level), down = rs_cone_height_bits(level);
    const rs_rect pixels = {x << across, y << down, (x + 1) << across, (y + 1) << down};
    return rs_rect_within(pixels, target->width, target->height);
}

#endif
