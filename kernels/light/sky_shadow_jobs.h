/* The jobs around the depth passes of the environment's shadows, in the order in which they run. */
#ifndef RS_LIGHT_SKY_SHADOW_JOBS_H
#define RS_LIGHT_SKY_SHADOW_JOBS_H

#include "kernels/core/job.h"
#include "kernels/light/ground.h"
#include "kernels/light/shadow_bases.h"
#include "kernels/light/sky_lights.h"
#include "kernels/scene/view_table.h"

typedef struct rs_sky_shadow_args {
    rs_view_table views;
    const rs_sky_light *lights;
    uint32_t count, side;
    rs_vec3 axes[3];      /* of the environment */
    rs_dvec3 up;          /* the second of them */
    bool ground_alone;    /* so light from below needs no map */
    bool height_is_given; /* or else the ground lies under each world's box */
    double ground_height;
    const rs_atomic_box *subjects; /* for each world, in place of that box, or NULL */

    rs_sky_world *worlds;
    rs_sky_map *maps;       /* [world][light] */
    rs_projection *cameras; /* likewise */
    uint16_t *depths;       /* likewise */
    float *ground;
} rs_sky_shadow_args;

RS_SHARED double rs_lowest_corner(const rs_box *box, rs_dvec3 up) {
    double lowest = INFINITY;
    for (int i = 0; i < 8; i++) lowest = fmin(lowest, rs_ddot(rs_box_corner(box, i), up));
    return lowest;
}

/* An item is a world. */
RS_SHARED void rs_place_ground(const rs_sky_shadow_args *args, uint32_t item) {
    const rs_box bounds = rs_bounds_of_world(&args->views, item);
    const rs_box subject = args->subjects ? rs_read_box(&args->subjects[item]) : bounds;
    const double height =
        args->height_is_given ? args->ground_height : rs_lowest_corner(&subject, args->up);
    rs_sky_world world = {rs_box_center(&bounds), 0, 0, 0};
    world.ground_height = (float)(height - rs_ddot(world.center, args->up));
    world.ground_unit = rs_max((float)(rs_box_diagonal(&bounds) / 2), fabsf(world.ground_height));
    for (uint32_t i = 0; i < args->count; i++)
        world.ground_lux = fmaf(rs_luminance(args->lights[i].power),
                                rs_max(args->lights[i].towards.y, 0), world.ground_lux);
    args->worlds[item] = world;
}

/* A row of rs_sky_map, for an axis of its camera. */
RS_SHARED rs_vec4 rs_sky_map_row(rs_dvec3 axis, rs_dvec3 to_center,
                                 const rs_shadow_frustum *frustum) {
    const rs_dvec3 scaled = rs_dscale(axis, 1 / frustum->texel);
    return rs_extend(rs_narrow(scaled),
                     (float)(rs_ddot(scaled, to_center) + (frustum->width - 1) / 2.0));
}

/* An item is a light of a world. A map that is not drawn has rows of zero, and so holds no point.
 */
RS_SHARED void rs_aim_sky_map(const rs_sky_shadow_args *args, uint32_t item) {
    const rs_sky_light light = args->lights[item % args->count];
    rs_sky_map *map = &args->maps[item];
    memset(map, 0, sizeof *map);
    args->cameras[item] = rs_idle_camera();
    if (rs_largest(light.power) == 0 || (args->ground_alone && light.towards.y <= 0)) return;
    map->towards = rs_combine(args->axes[0], args->axes[1], args->axes[2], light.towards);
    map->spread = light.spread;
    map->power = light.power;

    const rs_box bounds = rs_bounds_of_world(&args->views, item / args->count);
    rs_light_record sun;
    memset(&sun, 0, sizeof sun);
    sun.directional = true;
    const rs_dvec3 forward = rs_dv3(-map->towards.x, -map->towards.y, -map->towards.z);
    rs_shadow_frustum frustum = rs_fit_base(&sun, forward, INFINITY, &bounds, args->side);
    if (frustum.width == 0) return;
    frustum.width = frustum.height = args->side;
    const rs_view_volume volume = rs_shadow_camera(&frustum, &bounds, 0);
    rs_projection camera = rs_projection_of(&volume, &bounds, args->views.last_id);
    camera.world = item / args->count;
    args->cameras[item] = camera;

    const rs_dvec3 to_center = rs_dsub(rs_box_center(&bounds), volume.eye);
    const double d = rs_ddot(rs_dvec3_load(camera.to_d), to_center) + camera.d_at_eye;
    map->x = rs_sky_map_row(frustum.axes.right, to_center, &frustum);
    map->y = rs_sky_map_row(rs_dscale(frustum.axes.up, -1), to_center, &frustum);
    map->texel = (float)frustum.texel;
    map->depth_per_unit = RS_SKY_NEAREST / camera.distance_per_d;
    map->depth_at_center = (float)(RS_SKY_NEAREST * (2 - d));
    map->depths = args->depths + (size_t)item * args->side * args->side;
}

enum { RS_SKY_TEXELS_AT_ONCE = 4 };

/* Aligned, so that a GPU stores them at once. */
typedef struct __attribute__((aligned(2 * RS_SKY_TEXELS_AT_ONCE))) rs_sky_texels {
    uint16_t depths[RS_SKY_TEXELS_AT_ONCE];
} rs_sky_texels;

/* Keeps 16 bits of the depth of a run's keys. An item is RS_SKY_TEXELS_AT_ONCE of them. */
typedef struct rs_store_sky_args {
    rs_target target;
    const rs_projection *cameras;
    uint16_t *depths; /* of the run's first view */
} rs_store_sky_args;

RS_SHARED void rs_store_sky_map(const rs_store_sky_args *store, uint32_t item) {
    const uint32_t first = item * RS_SKY_TEXELS_AT_ONCE;
    if (store->cameras[first / rs_image_area(&store->target)].idle) return;
    rs_sky_texels texels;
    RS_UNROLL
    for (uint32_t i = 0; i < RS_SKY_TEXELS_AT_ONCE; i++) {
        const float depth = rs_key_depth(&store->target.layout, store->target.keys[first + i]);
        texels.depths[i] = (uint16_t)fmaf(depth, RS_SKY_NEAREST, 0.5F);
    }
    ((rs_sky_texels *)store->depths)[item] = texels;
}

/* An item is a texel of a world's ground, which has a map's side. */
RS_SHARED void rs_bake_ground(const rs_sky_shadow_args *args, uint32_t item) {
    const int32_t side = (int32_t)args->side;
    const int32_t column = (int32_t)(item % args->side);
    const int32_t row = (int32_t)(item / args->side % args->side);
    const uint32_t index = item / args->side / args->side;
    const rs_sky_world *world = &args->worlds[index];
    const rs_vec3 point = rs_combine(
        args->axes[0], args->axes[1], args->axes[2],
        rs_v3(rs_ground_texel_to_place(column, side) * world->ground_unit, world->ground_height,
              rs_ground_texel_to_place(row, side) * world->ground_unit));
    const rs_vec2 on_disc = rs_point_on_disc(column, row);
    const rs_sky_map *maps = args->maps + (size_t)index * args->count;
    float lost = 0;
    RS_ROLLED
    for (const rs_sky_map *map = maps; map < maps + args->count; map++) {
        const float cosine = rs_dot(map->towards, args->axes[1]);
        if (cosine > 0 && map->depths && rs_ground_ray_blocked(map, side, point, on_disc))
            lost = fmaf(rs_luminance(map->power), cosine, lost);
    }
    args->ground[item] = lost;
}

RS_JOB(place_ground, rs_sky_shadow_args)
RS_JOB(aim_sky_map, rs_sky_shadow_args)
RS_JOB(store_sky_map, rs_store_sky_args)
RS_JOB(bake_ground, rs_sky_shadow_args)

#endif
