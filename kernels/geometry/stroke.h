/* Points and lines. A point is a square on the screen, and a line a rectangle between its ends.
 * Each is drawn as two triangles with its id, unless it is a point small enough to draw at once. */
#ifndef RS_GEOMETRY_STROKE_H
#define RS_GEOMETRY_STROKE_H

#include "kernels/geometry/assemble.h"
#include "kernels/geometry/point_size.h"

/* The rectangle from a to b that reaches (dx, dy) to either side. */
typedef struct rs_quad {
    rs_vertex a, b;
    int32_t dx, dy;
} rs_quad;

RS_SHARED rs_vertex rs_moved(rs_vertex vertex, int32_t dx, int32_t dy) {
    vertex.x += dx;
    vertex.y += dy;
    return vertex;
}

/* Sets up half 0 or 1, which always counts as a front face. False if it holds no sample. */
RS_SHARED bool rs_set_up_half(const rs_raster_args *raster, const rs_quad *quad, int half,
                              uint64_t id, rs_triangle *triangle, rs_size *size) {
    const int32_t dx = quad->dx, dy = quad->dy;
    const rs_face face = {rs_moved(quad->a, dx, dy), rs_moved(quad->b, -dx, -dy),
                          half ? rs_moved(quad->a, -dx, -dy) : rs_moved(quad->b, dx, dy), id,
                          false};
    if (rs_set_up_face(raster, &face, triangle, size) != RS_VISIBLE) return false;
    triangle->tag = rs_tag(&raster->target.layout, true, id);
    return true;
}

RS_SHARED bool rs_quad_of_point(const rs_target *target, int32_t reach, rs_vec3 point,
                                rs_quad *quad) {
    const rs_vertex center = rs_snap_vertex(target, point);
    const rs_quad square = {rs_moved(center, center.inside ? -reach : 0, 0),
                            rs_moved(center, center.inside ? reach : 0, 0), 0, reach};
    *quad = square;
    return center.inside;
}

RS_SHARED bool rs_quad_of_line(const rs_target *target, int32_t reach, rs_vec3 from, rs_vec3 to,
                               rs_quad *quad) {
    rs_vertex a = rs_snap_vertex(target, from), b = rs_snap_vertex(target, to);
    if (!(a.inside & b.inside) && !rs_clip_segment(target, from, to, &a, &b)) return false;
    const float dx = (float)(b.x - a.x), dy = (float)(b.y - a.y);
    if (dx == 0 && dy == 0) return false;
    const float scale = rs_exact_quotient((float)reach, rs_exact_sqrt(fmaf(dx, dx, dy * dy)));
    const rs_quad band = {a, b, rs_snap(-dy, scale, 0), rs_snap(dx, scale, 0)};
    *quad = band;
    return true;
}

/* False if nothing of it is left after clipping. */
RS_SHARED bool rs_quad_of_stroke(const rs_target *target, const rs_draw_state *state,
                                 const rs_view_instance *instance, const rs_cluster *cluster,
                                 uint32_t slot, rs_quad *quad) {
    const rs_vec3 from = rs_project_corner(instance, cluster, slot, 0);
    if (instance->primitive == RS_PRIMITIVE_POINT)
        return rs_quad_of_point(target, rs_point_reach(target, state, instance, from), from, quad);
    return rs_quad_of_line(target, state->line_reach, from,
                           rs_project_corner(instance, cluster, slot, 1), quad);
}

RS_SHARED void rs_draw_small_point(const rs_target *target, int32_t reach, rs_vertex center,
                                   uint64_t id) {
    if (!center.inside) return;
    const rs_key_layout *layout = &target->layout;
    const rs_rect square = {center.x - reach, center.y - reach, center.x + reach, center.y + reach};
    const uint64_t key = rs_key(layout, center.depth, rs_tag(layout, true, id));
    for (int32_t sample = 0; sample < target->positions; sample++) {
        const rs_rect box = rs_samples_within(target, square, sample);
        for (int32_t y = box.top; y < box.bottom; y++)
            for (int32_t x = box.left; x < box.right; x++)
                rs_atomic_max(
                    rs_key_slot(target, rs_pixel_at(rs_view_of(layout, id), x, y), sample), key);
    }
}

RS_SHARED void rs_draw_stroke(const rs_assembly_args *assembly, rs_render_pass pass,
                              const rs_view_instance *instance, const rs_cluster *cluster,
                              uint32_t slot) {
    const rs_target *target = &assembly->raster.target;
    const uint64_t id = instance->first_id + cluster->triangles[slot];
    if (pass == RS_PASS_OPAQUE && instance->primitive == RS_PRIMITIVE_POINT) {
        const rs_vec3 point = rs_project_corner(instance, cluster, slot, 0);
        const int32_t reach = rs_point_reach(target, &assembly->state, instance, point);
        if (reach <= 2 * RS_PIXEL) {
            rs_draw_small_point(target, reach, rs_snap_vertex(target, point), id);
            return;
        }
    }
    rs_quad quad;
    if (!rs_quad_of_stroke(target, &assembly->state, instance, cluster, slot, &quad)) return;
    RS_ROLLED
    for (int half = 0; half < 2; half++) {
        rs_triangle triangle;
        rs_size size;
        if (rs_set_up_half(&assembly->raster, &quad, half, id, &triangle, &size))
            rs_send_triangle(assembly, pass, size, &triangle);
    }
}

#endif
