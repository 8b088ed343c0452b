/* Points and lines. A point is a square on the screen, and a line a rectangle between its ends.
 * Each is drawn as two triangles with its id, unless it is a point small enough to draw at once. */
#ifndef RS_GEOMETRY_STROKE_H
#define RS_GEOMETRY_STROKE_H

#include "kernels/geometry/assemble.h"
#include "kernels/raster/clip.h"

RS_SHARED rs_vertex rs_moved(rs_vertex vertex, int32_t dx, int32_t dy) {
    vertex.x += dx;
    vertex.y += dy;
    return vertex;
}

/* The rectangle from a to b that reaches (dx, dy) to either side. */
RS_SHARED void rs_draw_ribbon(const rs_frame *frame, rs_render_pass pass, rs_vertex a, rs_vertex b,
                              int32_t dx, int32_t dy, uint64_t id) {
    RS_ROLLED
    for (int half = 0; half < 2; half++) {
        rs_triangle triangle;
        rs_size size;
        if (rs_set_up(frame, rs_moved(a, dx, dy), rs_moved(b, -dx, -dy),
                      half ? rs_moved(a, -dx, -dy) : rs_moved(b, dx, dy), false, true, id,
                      &triangle, &size) != RS_VISIBLE)
            continue;
        triangle.tag = rs_tag(frame, true, id);
        rs_send_triangle(frame, pass, size, &triangle);
    }
}

RS_SHARED void rs_draw_point(const rs_frame *frame, rs_render_pass pass, rs_vertex center,
                             uint64_t id) {
    if (!center.inside) return;
    const int32_t reach = frame->point_reach;
    if (!rs_is_opaque(pass) || reach > 2 * RS_PIXEL) {
        rs_draw_ribbon(frame, pass, rs_moved(center, -reach, 0), rs_moved(center, reach, 0), 0,
                       reach, id);
        return;
    }
    const rs_rect square = {center.x - reach, center.y - reach, center.x + reach, center.y + reach};
    const uint64_t key = rs_key(frame, center.depth, rs_tag(frame, true, id));
    for (int32_t sample = 0; sample < frame->samples; sample++) {
        const rs_rect box = rs_samples_within(frame, square, sample);
        for (int32_t y = box.top; y < box.bottom; y++)
            for (int32_t x = box.left; x < box.right; x++)
                rs_atomic_max(&frame->keys[rs_sample_index(
                                  frame, rs_pixel_at(rs_view_of(frame, id), x, y), sample)],
                              key);
    }
}

/* False if nothing of the segment is left. */
RS_SHARED bool rs_clip_segment(const rs_frame *frame, rs_vec3 from, rs_vec3 to, rs_vertex *a,
                               rs_vertex *b) {
    rs_clip_vertex first = {from.x, from.y, from.z}, second = {to.x, to.y, to.z};
    RS_ROLLED
    for (int plane = 0; plane < RS_CLIP_PLANES; plane++) {
        const double at_first = rs_clip_distance(frame->perspective, plane, first);
        const double at_second = rs_clip_distance(frame->perspective, plane, second);
        if (!(at_first >= 0 || at_second >= 0)) return false;
        if (at_first < 0) first = rs_cut(second, at_second, first, at_first);
        if (at_second < 0) second = rs_cut(first, at_first, second, at_second);
    }
    *a = rs_snap_clipped(frame, first);
    *b = rs_snap_clipped(frame, second);
    return true;
}

RS_SHARED void rs_draw_line(const rs_frame *frame, rs_render_pass pass, rs_vec3 from, rs_vec3 to,
                            uint64_t id) {
    rs_vertex a = rs_snap_vertex(frame, from), b = rs_snap_vertex(frame, to);
    if (!(a.inside & b.inside) && !rs_clip_segment(frame, from, to, &a, &b)) return;
    const float dx = (float)(b.x - a.x), dy = (float)(b.y - a.y);
    if (dx == 0 && dy == 0) return;
    const float scale = (float)frame->line_reach / sqrtf(fmaf(dx, dx, dy * dy));
    rs_draw_ribbon(frame, pass, a, b, rs_snap(-dy, scale, 0), rs_snap(dx, scale, 0), id);
}

RS_SHARED void rs_draw_stroke(const rs_frame *frame, rs_render_pass pass,
                              const rs_view_instance *view_instance, const rs_cluster *cluster,
                              uint32_t slot) {
    const uint64_t id = view_instance->first_id + cluster->triangles[slot];
    const rs_vec3 from = rs_project_corner(view_instance, cluster, slot, 0);
    if (view_instance->primitive == RS_PRIMITIVE_POINT) {
        rs_draw_point(frame, pass, rs_snap_vertex(frame, from), id);
    } else {
        rs_draw_line(frame, pass, from, rs_project_corner(view_instance, cluster, slot, 1), id);
    }
}

#endif
