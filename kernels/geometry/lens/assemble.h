/* Primitive assembly through a lens. Nothing is clipped or snapped. A queued rs_triangle holds only
 * a box, a tag and, in place of its depth plane, the slot of a cluster from which its shape comes.
 * So the queues, bins and bands are the pinhole's. */
#ifndef RS_GEOMETRY_LENS_ASSEMBLE_H
#define RS_GEOMETRY_LENS_ASSEMBLE_H

#include "kernels/core/dvec3.h"
#include "kernels/geometry/assemble.h"
#include "kernels/geometry/lens/shape.h"
#include "kernels/geometry/point_size.h"

/* With no box or tag yet. A triangle's corners are sorted, so that a copy of a face in any order
 * has the same depths; `reversed` flips if that turns it over. */
RS_SHARED rs_view_shape rs_shape_from(const rs_target *target, const rs_draw_state *state,
                                      const rs_view_instance *instance, rs_vec3 a, rs_vec3 b,
                                      rs_vec3 c, bool *reversed) {
    if (instance->primitive == RS_PRIMITIVE_TRIANGLE) {
        rs_order_pair(&a, &b, reversed);
        rs_order_pair(&b, &c, reversed);
        rs_order_pair(&a, &b, reversed);
    }
    const float scale = rs_inverse_binade(
        rs_max(rs_max(rs_largest(rs_abs(a)), rs_largest(rs_abs(b))), rs_largest(rs_abs(c))));
    const rs_view_shape shape = {
        {0, 0, 0, 0},
        {rs_scale(a, scale), rs_scale(b, scale), rs_scale(c, scale)},
        scale,
        0,
        instance->primitive == RS_PRIMITIVE_LINE ? (float)state->line_reach : 0,
        instance->primitive,
        rs_optics_in(target, rs_view_of(&target->layout, instance->first_id))->spherical};
    return shape;
}

RS_SHARED rs_triangle rs_entry_for(const rs_view_shape *shape, rs_cluster_ref ref) {
    const rs_rect box = shape->box;
    const uint64_t address = (uintptr_t)ref.cluster;
    const rs_triangle entry = {{box.left, box.right, box.left},
                               {box.top, box.bottom, box.top},
                               shape->tag,
                               {rs_bits_float((uint32_t)address),
                                rs_bits_float((uint32_t)(address >> 32)),
                                rs_bits_float(ref.view_instance), rs_bits_float(ref.slot)}};
    return entry;
}

RS_SHARED rs_view_shape rs_shape_of_entry(const rs_draw *draw, const rs_draw_state *state,
                                          const rs_triangle *entry) {
    const rs_depth_plane words = entry->plane;
    const uint64_t address =
        (uint64_t)rs_float_bits(words.nearest) << 32 | rs_float_bits(words.farthest);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a GPU would copy its bytes through the stack
    const rs_cluster_ref ref = {(const rs_cluster *)(uintptr_t)address,
                                rs_float_bits(words.per_x),
                                {rs_float_bits(words.per_y)}};
    const rs_view_instance *instance = &draw->view_instances[ref.view_instance];
    bool reversed = false;
    rs_view_shape shape = rs_shape_from(
        &draw->target, state, instance, rs_project_corner(instance, ref.cluster, ref.slot, 0),
        rs_project_corner(instance, ref.cluster, ref.slot, 1),
        rs_project_corner(instance, ref.cluster, ref.slot, 2), &reversed);
    shape.box = rs_rect_around(entry->x, entry->y);
    shape.tag = entry->tag;
    return shape;
}

RS_SHARED double rs_sum_of_sizes(rs_dvec3 v) {
    return fabs(v.x) + fabs(v.y) + fabs(v.z);
}

/* 1 if the corners run clockwise as the eye sees them, and otherwise -1. It is 0 for a sliver so
 * thin that the rounding of an intersection can turn it over, which would leave a crack if it were
 * culled. Floats settle nearly all. */
RS_SHARED int rs_winding(const rs_vec3 corners[3]) {
    const rs_vec3 first = rs_sub(corners[1], corners[0]), second = rs_sub(corners[2], corners[0]);
    const float rough = rs_dot(rs_fused_cross(first, second), corners[0]);
    if (fabsf(rough) > 1e-5F * (rs_largest(rs_abs(first)) + rs_largest(rs_abs(second))))
        return rough > 0 ? 1 : -1;
    rs_dvec3 wide[3];
    RS_UNROLL
    for (int i = 0; i < 3; i++) wide[i] = rs_dv3(corners[i].x, corners[i].y, corners[i].z);
    double volume = 0, doubt = 0;
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        const rs_dvec3 normal = rs_dcross(wide[(i + 1) % 3], wide[(i + 2) % 3]);
        volume = rs_ddot(normal, wide[i]);
        doubt += 1e-7 * rs_sum_of_sizes(normal) * rs_sum_of_sizes(wide[i]);
    }
    return (volume > doubt) - (volume < -doubt);
}

/* The square is snapped in the whole image's coordinates, as a pinhole's is. */
RS_SHARED rs_rect rs_square_of_point(const rs_target *target, const rs_optics *optics,
                                     rs_vec3 point, int32_t reach) {
    const rs_vec2 at = rs_optics_project(optics, point);
    const rs_rect none = {0, 0, 0, 0};
    if (!rs_lens_sees(&optics->lens, rs_near_unit(point)) ||
        !(fabsf(at.x) <= RS_GUARD_BAND && fabsf(at.y) <= RS_GUARD_BAND))
        return none;
    const int32_t x = rs_snap(at.x, 1, rs_center_x(target)),
                  y = rs_snap(at.y, 1, rs_center_y(target));
    const rs_rect square = {x - reach, y - reach, x + reach, y + reach};
    return rs_rect_within(square, target->width * RS_PIXEL, target->height * RS_PIXEL);
}

RS_SHARED rs_hull rs_hull_of_triangle(rs_vec2 a, rs_vec2 b, rs_vec2 c) {
    return rs_extend_hull(rs_extend_hull(rs_hull_of(a), b), c);
}

/* The quick test that drops most triangles of a dense mesh. */
RS_SHARED bool rs_hull_may_hold_sample(const rs_target *target, const rs_optics *optics,
                                       rs_hull hull) {
    rs_rect box;
    const bool bounded = rs_bound_hull(target, optics, hull, 0, &box);
    return !bounded | !rs_rect_is_empty(rs_lattice_lines(target, box));
}

/* Sets up the slot `ref`. `corners` are in view space, and `hull` is around them, unless it is a
 * point. */
RS_SHARED rs_cull_result rs_set_up_shape(const rs_raster_args *raster, const rs_draw_state *state,
                                         const rs_view_instance *instance, rs_cluster_ref ref,
                                         const rs_vec3 corners[3], rs_hull hull,
                                         rs_view_shape *shape, rs_size *size) {
    const rs_target *target = &raster->target;
    const uint32_t view = rs_view_of(&target->layout, instance->first_id);
    const rs_optics *optics = rs_optics_in(target, view);
    const uint64_t id =
        instance->first_id + rs_triangle_in_slot(ref.cluster, instance->packed, ref.slot);
    bool reversed = instance->mirrored;
    *shape = rs_shape_from(target, state, instance, corners[0], corners[1], corners[2], &reversed);
    const int winding = shape->primitive == RS_PRIMITIVE_TRIANGLE ? rs_winding(shape->corners) : 0;
    const bool front = winding != (reversed ? -1 : 1);
    if (!front && !instance->two_sided) return RS_CULLED_BACKFACE;
    shape->tag = rs_tag(&target->layout, front, id);

    if (shape->primitive == RS_PRIMITIVE_POINT) {
        shape->box = rs_square_of_point(target, optics, corners[0],
                                        rs_point_reach(target, state, instance, corners[0]));
    } else if (!rs_bound_hull(target, optics, hull, shape->reach, &shape->box)) {
        const rs_silhouette silhouette = rs_silhouette_of(target, shape);
        shape->box = rs_bound_silhouette(target, &silhouette, view);
    }
    if (rs_rect_is_empty(shape->box)) return RS_CULLED_FRUSTUM;
    const rs_cull_result result = rs_classify(raster, shape->box, size);
    if (result == RS_VISIBLE && *size == RS_SIZE_HUGE) *size = RS_SIZE_LARGE;
    return result;
}

/* The same, for a caller that has not projected the cluster's vertices. */
RS_BULKY rs_cull_result rs_set_up_slot(const rs_raster_args *raster, const rs_draw_state *state,
                                       const rs_view_instance *instance, rs_cluster_ref ref,
                                       rs_view_shape *shape, rs_size *size) {
    const rs_target *target = &raster->target;
    const rs_optics *optics = rs_optics_in(target, rs_view_of(&target->layout, instance->first_id));
    rs_vec3 corners[3];
    RS_UNROLL
    for (int i = 0; i < 3; i++) corners[i] = rs_project_corner(instance, ref.cluster, ref.slot, i);
    rs_hull hull = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}, 0};
    const int count = instance->primitive == RS_PRIMITIVE_POINT ? 0 : 3 - instance->primitive;
    RS_ROLLED
    for (int i = 0; i < count; i++) {
        const rs_vec3 corner = i == 0 ? corners[0] : i == 1 ? corners[1] : corners[2];
        hull = rs_extend_hull(hull, rs_project_smoothly(optics, corner));
    }
    return rs_set_up_shape(raster, state, instance, ref, corners, hull, shape, size);
}

/* As rs_send_triangle. Small opaque points are never queued, as there may be very many. */
RS_SHARED void rs_send_shape(const rs_assembly_args *assembly, rs_render_pass pass,
                             rs_cluster_ref ref, const rs_view_shape *shape, rs_size size) {
    const rs_raster_args *raster = &assembly->raster;
    const rs_rect all = {0, 0, raster->target.width, raster->target.height};
    const bool at_once = (size == RS_SIZE_TINY && !raster->queues_tiny) ||
                         (pass == RS_PASS_OPAQUE && shape->primitive == RS_PRIMITIVE_POINT &&
                          rs_imax(shape->box.right - shape->box.left,
                                  shape->box.bottom - shape->box.top) <= 4 * RS_PIXEL);
    if (!at_once || pass == RS_PASS_BLENDED) {
        const rs_triangle entry = rs_entry_for(shape, ref);
        rs_queue_in_pass(raster, pass, size, &entry);
    } else if (pass == RS_PASS_MASKED) {
        rs_mask mask;
        rs_mask_load(&assembly->draw, shape->tag, &mask);
        rs_draw_shape(raster, rs_mask_keeps, &mask, shape, all, 0, 1);
    } else {
        rs_draw_shape(raster, NULL, NULL, shape, all, 0, 1);
    }
}

/* A cluster's vertices, in view space and from rs_project_smoothly. */
typedef struct rs_lens_vertices {
    rs_vec2 on_screen[RS_CLUSTER_VERTICES];
    rs_vec3 in_view[RS_CLUSTER_VERTICES];
} rs_lens_vertices;

RS_SHARED void rs_project_vertex(const rs_optics *optics, const rs_view_instance *instance,
                                 const rs_cluster *cluster, int vertex, rs_lens_vertices *out) {
    const rs_vec3 point = rs_project(instance, rs_cluster_position(cluster, vertex));
    out->in_view[vertex] = point;
    out->on_screen[vertex] = rs_project_smoothly(optics, point);
}

/* Whether the triangle with these vertices is worth setting up. A spare one repeats its first. */
RS_SHARED bool rs_survives(const rs_target *target, const rs_optics *optics,
                           const rs_lens_vertices *vertices, uint32_t a, uint32_t b, uint32_t c) {
    const rs_vec2 *at = vertices->on_screen;
    return (a != b) &
           rs_hull_may_hold_sample(target, optics, rs_hull_of_triangle(at[a], at[b], at[c]));
}

/* As rs_assemble. */
RS_SHARED void rs_assemble_shape(const rs_assembly_args *assembly, rs_render_pass pass,
                                 const rs_view_instance *instance, rs_cluster_ref ref,
                                 const rs_lens_vertices *vertices) {
    const int a = ref.cluster->corners[0][ref.slot], b = ref.cluster->corners[1][ref.slot],
              c = ref.cluster->corners[2][ref.slot];
    const rs_vec3 corners[3] = {vertices->in_view[a], vertices->in_view[b], vertices->in_view[c]};
    const rs_vec2 *at = vertices->on_screen;
    rs_view_shape shape;
    rs_size size;
    if (rs_set_up_shape(&assembly->raster, &assembly->state, instance, ref, corners,
                        rs_hull_of_triangle(at[a], at[b], at[c]), &shape, &size) == RS_VISIBLE)
        rs_send_shape(assembly, pass, ref, &shape, size);
}

/* As rs_draw_stroke. */
RS_SHARED void rs_assemble_stroke(const rs_assembly_args *assembly, rs_render_pass pass,
                                  const rs_view_instance *instance, rs_cluster_ref ref) {
    rs_view_shape shape;
    rs_size size;
    if (rs_set_up_slot(&assembly->raster, &assembly->state, instance, ref, &shape, &size) ==
        RS_VISIBLE)
        rs_send_shape(assembly, pass, ref, &shape, size);
}

#endif
