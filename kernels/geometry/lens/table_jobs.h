/* The jobs that make ray tables, in the order in which they run. */
#ifndef RS_GEOMETRY_LENS_TABLE_JOBS_H
#define RS_GEOMETRY_LENS_TABLE_JOBS_H

#include "kernels/core/job.h"
#include "kernels/core/rays.h"
#include "kernels/scene/view_table.h"

typedef struct rs_ray_table_args {
    rs_target target;
    rs_view_table views;
    int32_t level; /* that rs_fit_cone fills */
} rs_ray_table_args;

/* An item is a table. */
RS_SHARED void rs_set_up_optics(const rs_ray_table_args *args, uint32_t item) {
    const rs_target *target = &args->target;
    const rs_view_volume *volume = rs_volume_in(&args->views, item);
    const rs_view_volume resized =
        rs_resize_volume(volume, (uint32_t)target->width, (uint32_t)target->whole_height);
    target->lenses.tables[item].optics = rs_optics_of(&resized);
    target->lenses.tables[item].widest_pixel = 0;
}

/* An item is a pixel of a table, or of its border. */
RS_SHARED void rs_find_ray(const rs_ray_table_args *args, uint32_t item) {
    const rs_target *target = &args->target;
    const uint32_t width = (uint32_t)target->width + 2, height = (uint32_t)target->height + 2;
    const int32_t x = (int32_t)(item % width) * RS_PIXEL - RS_PIXEL / 2 - rs_center_x(target);
    const int32_t y =
        (int32_t)(item / width % height) * RS_PIXEL - RS_PIXEL / 2 - rs_center_y(target);
    target->lenses.rays[item] =
        rs_optics_ray(rs_optics_in(target, item / width / height), (float)x, (float)y);
}

/* A cone of the level below, or the cone around a pixel's samples. */
RS_SHARED rs_vec4 rs_child_cone(const rs_target *target, int level, rs_pixel at) {
    if (level > RS_CONES_OF_REGIONS)
        return rs_cones_of(target, at.view,
                           level - 1)[at.y * rs_cones_across(target, level - 1) + at.x];
    const rs_pixel_ray ray = rs_ray_of_pixel(target, at);
    const float radius = 0.5F * (rs_length(ray.per_x) + rs_length(ray.per_y));
    return rs_extend(ray.center, ray.exists ? radius : -1);
}

/* An item is a cone of one level of a table. */
RS_SHARED void rs_fit_cone(const rs_ray_table_args *args, uint32_t item) {
    const rs_target *target = &args->target;
    const int level = args->level;
    const uint32_t count = rs_cones_in_level(target, level), table = item / count;
    const int32_t index = (int32_t)(item % count), across = rs_cones_across(target, level);
    rs_rect children = rs_pixels_of_block(target, level, index % across, index / across);
    if (level > RS_CONES_OF_REGIONS) children = rs_blocks_touched(level - 1, children);

    rs_vec3 sum = rs_splat(0);
    for (int32_t y = children.top; y < children.bottom; y++)
        for (int32_t x = children.left; x < children.right; x++) {
            const rs_vec4 child = rs_child_cone(target, level, rs_pixel_at(table, x, y));
            if (child.w >= 0) sum = rs_add(sum, rs_xyz(child));
        }
    const rs_vec3 axis = rs_normalize_or(sum, rs_v3(0, 0, 1));
    float radius = -1, widest = 0;
    for (int32_t y = children.top; y < children.bottom; y++)
        for (int32_t x = children.left; x < children.right; x++) {
            const rs_vec4 child = rs_child_cone(target, level, rs_pixel_at(table, x, y));
            if (child.w < 0) continue;
            radius = rs_max(rs_length(rs_sub(rs_xyz(child), axis)) + child.w + 1e-6F, radius);
            widest = rs_max(2 * child.w, widest);
        }
    rs_cones_of(target, table, level)[index] = rs_extend(axis, radius);
    uint32_t *widest_pixel = &target->lenses.tables[table].widest_pixel;
    if (level == RS_CONES_OF_REGIONS && rs_float_bits(widest) > rs_atomic_load32(widest_pixel))
        rs_atomic_max32(widest_pixel, rs_float_bits(widest));
}

RS_JOB(set_up_optics, rs_ray_table_args)
RS_JOB(find_ray, rs_ray_table_args)
RS_JOB(fit_cone, rs_ray_table_args)

#endif
