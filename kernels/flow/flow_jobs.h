/* Optical flow: from each pixel's centre to where its point of the surface shows at another moment.
 */
#ifndef RS_FLOW_FLOW_JOBS_H
#define RS_FLOW_FLOW_JOBS_H

#include "kernels/core/job.h"
#include "kernels/geometry/posed_mesh.h"
#include "kernels/scene/view_table.h"
#include "kernels/shade/surface.h"
#include "kernels/splat/surface.h"

/* An item is a pixel. */
typedef struct rs_flow_args {
    rs_draw draw; /* with one sample */
    /* Its cameras and its instances' transforms are those of the other moment. So are the vertices
     * of a mesh, if an instance names one. */
    rs_draw other;
    rs_view_table other_views;  /* for their lenses; empty if the cameras hold still */
    const rs_posed_mesh *posed; /* the deforming meshes, in the order of their addresses */
    uint32_t posed_count;       /* 0 if they hold still */
    rs_pose pose;               /* at the other moment */
    rs_vec2 *flow;
} rs_flow_args;

/* NULL unless the mesh deforms. */
RS_SHARED const rs_posed_mesh *rs_find_posed(const rs_flow_args *args, const rs_mesh_record *mesh) {
    uint32_t low = 0, high = args->posed_count;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (args->posed[middle].positions == mesh->positions) return &args->posed[middle];
        if ((uintptr_t)args->posed[middle].positions < (uintptr_t)mesh->positions) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return NULL;
}

/* In the mesh's space. */
RS_SHARED rs_vec3 rs_moved_position(const rs_flow_args *args, const rs_hit *hit,
                                    const rs_instance_record *other) {
    const rs_source *source = &hit->source;
    const rs_posed_mesh *posed = rs_find_posed(args, source->mesh);
    if (source->cluster || !(posed || other->mesh)) return rs_hit_position(hit);
    rs_vec3 corners[3];
    for (int i = 0; i < 3; i++) {
        const uint32_t vertex = source->vertices[i];
        if (!posed) {
            corners[i] = other->mesh->positions[vertex];
            continue;
        }
        const rs_joint skin = rs_blend_joints(&posed->shape, args->pose, vertex);
        corners[i] = rs_skin_position(&skin, rs_morph(&posed->shape, args->pose, RS_MORPH_POSITION,
                                                      vertex, posed->rest_positions[vertex]));
    }
    return rs_combine(corners[0], corners[1], corners[2], hit->barycentrics.at);
}

/* From the eye to a point of an instance. */
RS_SHARED rs_dvec3 rs_offset_of_point(const rs_projection *camera,
                                      const rs_instance_record *instance, rs_vec3 position) {
    const float local[3] = {position.x, position.y, position.z};
    rs_dvec3 point = rs_dsub(rs_dvec3_load(instance->origin), rs_dvec3_load(camera->eye));
    for (int i = 0; i < 3; i++) {
        const rs_vec3 axis = instance->axes[i];
        point = rs_dadd_scaled(point, rs_dv3(axis.x, axis.y, axis.z), local[i]);
    }
    return point;
}

/* The inverse of that. In an instance that is scaled flat, it gives the origin. */
RS_SHARED rs_vec3 rs_point_at_offset(const rs_projection *camera,
                                     const rs_instance_record *instance, rs_dvec3 offset) {
    const rs_vec3 *axes = instance->axes;
    const rs_dvec3 x = rs_dv3(axes[0].x, axes[0].y, axes[0].z),
                   y = rs_dv3(axes[1].x, axes[1].y, axes[1].z),
                   z = rs_dv3(axes[2].x, axes[2].y, axes[2].z);
    const rs_dvec3 v = rs_dsub(offset, rs_offset_of_point(camera, instance, rs_splat(0)));
    const double volume = rs_ddot(x, rs_dcross(y, z));
    const rs_dvec3 sums = rs_dv3(rs_ddot(v, rs_dcross(y, z)), rs_ddot(v, rs_dcross(z, x)),
                                 rs_ddot(v, rs_dcross(x, y)));
    return rs_narrow(rs_dscale(sums, volume != 0 ? 1 / volume : 0));
}

/* A pixel's point, from the eye, in the frame and at the other moment. */
typedef struct rs_motion {
    rs_dvec3 from, to;
} rs_motion;

RS_SHARED rs_motion rs_motion_of_triangle(const rs_flow_args *args, rs_pixel at, uint64_t key) {
    const rs_hit hit =
        rs_hit_at(&args->draw, key, at.x * RS_PIXEL + RS_PIXEL / 2, at.y * RS_PIXEL + RS_PIXEL / 2);
    const rs_instance_record *other =
        rs_instance_in(&args->other, at.view, hit.source.instance_index);
    const rs_motion motion = {rs_offset_of_point(rs_camera_of(&args->draw, at.view),
                                                 hit.source.instance, rs_hit_position(&hit)),
                              rs_offset_of_point(rs_camera_of(&args->other, at.view), other,
                                                 rs_moved_position(args, &hit, other))};
    return motion;
}

/* `left` is what the splats' pass left in the pixel's flow. */
RS_SHARED rs_motion rs_motion_of_splat(const rs_flow_args *args, rs_pixel at, rs_vec2 left) {
    const uint32_t index = rs_float_bits(left.y);
    const rs_projection *camera = rs_camera_of(&args->draw, at.view);
    const rs_instance_record *instance = rs_instance_in(&args->draw, at.view, index);
    const rs_vec3 offset = rs_offset_at_depth(&args->draw, at, left.x);
    const rs_dvec3 from = rs_dv3(offset.x, offset.y, offset.z);
    const rs_vec3 local = rs_point_at_offset(camera, instance, from);
    const rs_dvec3 step =
        rs_dsub(rs_offset_of_point(rs_camera_of(&args->other, at.view),
                                   rs_instance_in(&args->other, at.view, index), local),
                rs_offset_of_point(camera, instance, local));
    const rs_motion motion = {from, rs_dadd(from, step)};
    return motion;
}

/* Takes a point from the eye to pixels from the image's centre; NaN behind a perspective camera, or
 * where its lens does not see. `optics` are read only if it has one, and may otherwise be NULL. */
RS_SHARED rs_dvec3 rs_image_point(const rs_projection *camera, const rs_optics *optics,
                                  rs_dvec3 point) {
    if (optics && camera->has_lens) {
        const rs_vec3 direction =
            rs_narrow(rs_dnormalize(rs_dv3(rs_ddot(point, rs_dvec3_load(camera->to_x)),
                                           rs_ddot(point, rs_dvec3_load(camera->to_y)),
                                           rs_ddot(point, rs_dvec3_load(camera->to_d)))));
        const rs_vec2 at = rs_optics_project(optics, direction);
        return rs_dscale(rs_dv3(at.x, at.y, 0),
                         rs_lens_sees(&optics->lens, direction) ? 1.0 / RS_PIXEL : (double)NAN);
    }
    const double w = camera->perspective ? rs_ddot(point, rs_dvec3_load(camera->to_d)) : 1;
    const double scale = w > 0 ? 1 / (w * RS_PIXEL) : (double)NAN;
    return rs_dv3(rs_ddot(point, rs_dvec3_load(camera->to_x)) * scale,
                  rs_ddot(point, rs_dvec3_load(camera->to_y)) * scale, 0);
}

/* Both ends are projected alike, so what does not move has no flow at all. `lenses` is a
 * constant: whether either end may have one. */
RS_SHARED void rs_find_flow(const rs_flow_args *args, bool lenses, uint32_t pixel) {
    const rs_draw *draw = &args->draw;
    const uint64_t key = rs_center_key(&draw->target, rs_nth_pixel(&draw->target, pixel));
    const bool is_splat = key == rs_splat_key(&draw->target.layout);
    if (!is_splat && !rs_key_id(&draw->target.layout, key)) {
        args->flow[pixel] = rs_v2(0, 0);
        return;
    }
    const rs_pixel at = rs_nth_pixel(&draw->target, pixel);
    const rs_motion motion = is_splat ? rs_motion_of_splat(args, at, args->flow[pixel])
                                      : rs_motion_of_triangle(args, at, key);
    const rs_projection *moved = rs_camera_of(&args->other, at.view);
    rs_optics optics;
    memset(&optics, 0, sizeof optics);
    if (lenses && rs_has_lens(&draw->target)) optics = *rs_optics_in(&draw->target, at.view);
    const rs_dvec3 from =
        rs_image_point(rs_camera_of(draw, at.view), lenses ? &optics : NULL, motion.from);
    if (lenses && moved->has_lens && args->other_views.count)
        optics = rs_optics_of(rs_volume_in(&args->other_views, at.view));
    const rs_dvec3 to = rs_image_point(moved, lenses ? &optics : NULL, motion.to);
    args->flow[pixel] = rs_v2((float)(to.x - from.x), (float)(to.y - from.y));
}

/* The test, which always passes, lets the compiler leave lenses out. */
RS_SHARED void rs_write_flow(const rs_flow_args *args, uint32_t pixel) {
    if (!rs_has_lens(&args->draw.target)) rs_find_flow(args, false, pixel);
}

RS_SHARED void rs_write_lens_flow(const rs_flow_args *args, uint32_t pixel) {
    rs_find_flow(args, true, pixel);
}

RS_JOB(write_flow, rs_flow_args)
RS_JOB(write_lens_flow, rs_flow_args)

#endif
