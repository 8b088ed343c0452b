/* Takes splat instances to each view's camera, culls their clusters, and clears what they cover. */
#ifndef RS_SPLAT_SETUP_JOBS_H
#define RS_SPLAT_SETUP_JOBS_H

#include "kernels/core/job.h"
#include "kernels/geometry/transform.h"
#include "kernels/rop/resolve.h"
#include "kernels/splat/footprint.h"

RS_SHARED rs_vec4 rs_scaled_row(const double row[3], double scale, double axes[3][3],
                                const double origin[3]) {
    const double scaled[3] = {row[0] * scale, row[1] * scale, row[2] * scale};
    return rs_compose_row(scaled, axes, origin, 0);
}

/* The greatest value of a row in a box, with room for rounding. */
RS_SHARED float rs_greatest_in(rs_vec4 row, const rs_splat_cluster *box) {
    const rs_vec3 center = rs_v3(box->center[0], box->center[1], box->center[2]);
    const rs_vec3 extent = rs_v3(box->extent[0], box->extent[1], box->extent[2]);
    const rs_vec3 reach = rs_add_scaled(extent, rs_add(rs_abs(center), extent), 1e-6F);
    return rs_affine(row, center) + rs_dot(rs_abs(rs_xyz(row)), reach) + 1e-6F * fabsf(row.w);
}

RS_SHARED rs_vec4 rs_negated(rs_vec4 row) {
    return rs_v4(-row.x, -row.y, -row.z, -row.w);
}

RS_SHARED rs_splat_placement rs_place_splats(const rs_draw *draw, uint32_t view,
                                             const rs_splat_instance *own) {
    const rs_projection *camera = rs_camera_of(draw, view);
    const rs_instance_record *instance = rs_instance_in(draw, view, own->instance);
    double axes[3][3], origin[3];
    rs_place_from_eye(camera, instance, axes, origin);
    rs_view_instance seen;
    rs_locate_eye(camera, camera->perspective, axes, origin, &seen);
    const double scale =
        (camera->perspective ? camera->unit : 1) / (camera->has_lens ? 1 : RS_PIXEL);
    rs_splat_placement placement;
    memset(&placement, 0, sizeof placement);
    placement.x = rs_scaled_row(camera->to_x, scale, axes, origin);
    placement.y = rs_scaled_row(camera->to_y, scale, axes, origin);
    placement.z = rs_scaled_row(camera->to_d, camera->unit, axes, origin);
    placement.eye = seen.eye;
    if (draw->has_clip_plane) {
        const double normal[3] = {draw->clip_normal.x, draw->clip_normal.y, draw->clip_normal.z};
        placement.clip =
            rs_compose_row(normal, axes, instance->origin, -rs_dot_wide(normal, draw->clip_point));
    }
    placement.gaussians = own->gaussians;
    placement.colors = own->colors;
    placement.near_distance = instance->shows_splats ? camera->splat_near : INFINITY;
    placement.far_distance = camera->splat_far;
    placement.blur = own->blur;
    placement.first_slot = own->first_cluster * RS_CLUSTER_SPLATS;
    placement.instance = own->instance;
    placement.degree = own->degree;
    placement.antialiased = own->antialiased;
    placement.linear = own->linear;
    placement.encodes = own->linear && !draw->scene.splats.linear;
    /* Only a world's tint gives splats another material. */
    const bool tinted = instance->material != draw->scene.instances[own->instance].material;
    placement.tint = tinted ? rs_xyz(instance->material->base_color) : rs_splat(1);
    placement.recolors =
        placement.encodes || rs_smallest(placement.tint) != 1 || rs_largest(placement.tint) != 1;
    return placement;
}

RS_EVERYWHERE uint32_t rs_splat_begin_items(const rs_splat_args *splats) {
    const uint32_t placements =
        splats->draw.scene.splats.instance_count * splats->draw.target.views;
    return placements > rs_splat_tile_count(splats) ? placements : rs_splat_tile_count(splats);
}

/* An item is both a tile and an instance of a view. */
RS_SHARED void rs_splat_begin(const rs_splat_args *splats, uint32_t item) {
    const rs_splat_tables *tables = &splats->draw.scene.splats;
    if (item == 0) memset(splats->counters, 0, sizeof *splats->counters);
    if (item < rs_splat_tile_count(splats)) splats->cursors[item] = 0;
    if (item < tables->instance_count * splats->draw.target.views)
        splats->placements[item] =
            rs_place_splats(&splats->draw, item / tables->instance_count,
                            &tables->instances[item % tables->instance_count]);
}

/* The distances between which an instance's subject lies. */
RS_SHARED rs_vec2 rs_range_of_splats(const rs_splat_placement *placement, bool spherical,
                                     const rs_splat_cluster *box) {
    const rs_vec4 rows[3] = {placement->x, placement->y, placement->z};
    float nearest = 0, farthest = 0;
    for (int i = 0; i < 3; i++) {
        const float low = -rs_greatest_in(rs_negated(rows[i]), box);
        const float high = rs_greatest_in(rows[i], box);
        if (!spherical && i == 2) return rs_v2(rs_max(low, 0), high);
        const float gap = rs_max(rs_max(low, -high), 0), reach = rs_max(-low, high);
        nearest = fmaf(gap, gap, nearest);
        farthest = fmaf(reach, reach, farthest);
    }
    return rs_v2(sqrtf(nearest), sqrtf(farthest));
}

typedef struct rs_depth_range_args {
    rs_splat_args splats;
    rs_projection *cameras; /* the run's, or room for its only one */
} rs_depth_range_args;

/* An item is a view. Its camera's range, which is that of the meshes, takes in the splats, so that
 * RS_MODE_DEPTH has one scale of greys for all. */
RS_SHARED void rs_splat_depth_range(const rs_depth_range_args *args, uint32_t view) {
    const rs_draw *draw = &args->splats.draw;
    const rs_splat_tables *tables = &draw->scene.splats;
    rs_splat_placement *placements =
        &args->splats.placements[(size_t)view * tables->instance_count];
    const bool spherical =
        rs_has_lens(&draw->target) && rs_optics_in(&draw->target, view)->spherical;
    rs_projection *camera = &args->cameras[view];
    if (!draw->cameras) *camera = draw->camera;
    float nearest = draw->scene.last_id ? camera->nearest_distance : INFINITY;
    float farthest = draw->scene.last_id ? camera->farthest_distance : 0;
    for (uint32_t i = 0; i < tables->instance_count; i++) {
        if (placements[i].near_distance == INFINITY) continue;
        const rs_vec2 own =
            rs_range_of_splats(&placements[i], spherical, &tables->instances[i].box);
        nearest = rs_min(nearest, own.x);
        farthest = rs_max(farthest, own.y);
    }
    camera->nearest_distance = nearest;
    camera->farthest_distance = farthest;
    for (uint32_t i = 0; i < tables->instance_count; i++) {
        placements[i].white_distance = nearest;
        placements[i].black_distance = farthest;
    }
}

/* Whether a cluster's splats may reach between two coordinates on one of the screen's axes. The
 * Jacobian's clamp bounds how much a deviation is magnified. */
RS_SHARED bool rs_may_reach(const rs_splat_placement *placement, bool perspective, rs_vec4 row,
                            float low, float high, float clamp, const rs_splat_cluster *box) {
    const float deviations = 3.4F; /* beyond sqrt(2 ln 255) */
    const rs_vec4 w = perspective ? placement->z : rs_v4(0, 0, 0, 1);
    const float gain = rs_max(rs_length(rs_xyz(rs_add_scaled4(row, w, clamp))),
                              rs_length(rs_xyz(rs_add_scaled4(row, w, -clamp))));
    const float reach = deviations * box->deviation * gain;
    const float blur = deviations * sqrtf(placement->blur);
    return !(rs_greatest_in(rs_add_scaled4(row, w, blur - low), box) < -reach ||
             rs_greatest_in(rs_add_scaled4(rs_negated(row), w, blur + high), box) < -reach);
}

RS_SHARED bool rs_cluster_may_show(const rs_splat_args *splats, const rs_splat_placement *placement,
                                   const rs_splat_cluster *box) {
    const rs_target *target = &splats->draw.target;
    if (box->extent[0] < 0 || placement->near_distance == INFINITY) return false;
    if (rs_has_lens(target)) return true;
    const rs_vec2 clamp = rs_jacobian_reach(target);
    const float half = 0.5F * (float)target->width;
    const float top = (float)splats->first_row - 0.5F * (float)target->whole_height;
    return !(rs_greatest_in(placement->z, box) < placement->near_distance) &&
           rs_may_reach(placement, target->perspective, placement->x, -half, half, clamp.x, box) &&
           rs_may_reach(placement, target->perspective, placement->y, top,
                        top + (float)target->height, clamp.y, box);
}

/* An item is a cluster of a view. */
RS_SHARED void rs_splat_cull(const rs_splat_args *splats, uint32_t item) {
    const rs_splat_tables *tables = &splats->draw.scene.splats;
    const uint32_t number = item % tables->cluster_count;
    uint32_t low = 0, high = tables->instance_count - 1;
    while (low < high) {
        const uint32_t middle = (low + high + 1) / 2;
        if (tables->instances[middle].first_cluster <= number) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    const rs_splat_instance *own = &tables->instances[low];
    const uint32_t index = number - own->first_cluster;
    rs_placed_cluster cluster = {0, 0, 0, 0, 0, 0};
    cluster.placement = item / tables->cluster_count * tables->instance_count + low;
    if (rs_cluster_may_show(splats, &splats->placements[cluster.placement], &own->clusters[index]))
        cluster.count = rs_umin(own->count - index * RS_CLUSTER_SPLATS, RS_CLUSTER_SPLATS);
    splats->clusters[item] = cluster;
}

/* An item is a pixel. */
RS_SHARED void rs_clear_layer(const rs_blended_layer *layer, uint32_t item) {
    layer->nearest[item] = 0;
}

/* Likewise. It resolves a picture that has no triangles, with no visibility buffer. */
RS_SHARED void rs_fill_background(const rs_resolve_args *resolve, uint32_t item) {
    const rs_pixel at = rs_nth_pixel(&resolve->draw.target, item);
    rs_pixel_sum sum = {{0, 0, 0, 0}, {0, 0, 0, 0}};
    rs_add_background(resolve, &sum, at, rs_v4(0, 0, 0, 0), (float)resolve->draw.target.samples);
    rs_store_pixel(resolve, at, &sum);
}

RS_JOB(fill_background, rs_resolve_args)
RS_JOB(splat_begin, rs_splat_args)
RS_JOB(splat_depth_range, rs_depth_range_args)
RS_JOB(splat_cull, rs_splat_args)
RS_JOB(clear_layer, rs_blended_layer)

#endif
