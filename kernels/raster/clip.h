/* Clipping to the near plane and the guard band (Sutherland and Hodgman, 1974), in doubles.
 *
 * Two triangles cut their shared edge at the same point, since a cut always runs from the inner
 * end to the outer. Vertices are first sorted, so a copy of a face in any order gives the same
 * pieces. The far plane needs no clipping: it is the depth that keys are cleared to. */
#ifndef RS_RASTER_CLIP_H
#define RS_RASTER_CLIP_H

#include "kernels/raster/setup.h"

enum {
    RS_CLIP_PLANES = 5,
    /* A plane adds one vertex to a convex polygon. Rounding can dent a sliver, and a plane then
     * adds at most half as many again: 3, 4, 6, 9, 13, 19. */
    RS_CLIP_VERTICES = 19
};

typedef struct rs_clip_vertex {
    double x, y, d;
} rs_clip_vertex;

/* Not negative on the side that is kept. The band is a little wider than the one that
 * rs_snap_vertex tests, so that no vertex which passed there is cut off here. */
RS_SHARED double rs_clip_distance(bool perspective, int plane, rs_clip_vertex v) {
    if (plane == 0) return v.d - 1;
    const double reach = (RS_GUARD_BAND + 2) * (perspective ? v.d : 1);
    const double coordinate = plane <= 2 ? v.x : v.y;
    return plane % 2 ? reach + coordinate : reach - coordinate;
}

RS_SHARED rs_clip_vertex rs_cut(rs_clip_vertex inner, double inner_distance, rs_clip_vertex outer,
                                double outer_distance) {
    const double t = inner_distance / (inner_distance - outer_distance);
    const rs_clip_vertex cut = {inner.x + t * (outer.x - inner.x),
                                inner.y + t * (outer.y - inner.y),
                                inner.d + t * (outer.d - inner.d)};
    return cut;
}

RS_SHARED int rs_clip_to_plane(bool perspective, int plane, const rs_clip_vertex *in, int count,
                               rs_clip_vertex *out) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        const rs_clip_vertex from = in[i], to = in[i + 1 < count ? i + 1 : 0];
        const double from_distance = rs_clip_distance(perspective, plane, from);
        const double to_distance = rs_clip_distance(perspective, plane, to);
        if (from_distance >= 0) out[kept++] = from;
        if (from_distance >= 0 && to_distance < 0)
            out[kept++] = rs_cut(from, from_distance, to, to_distance);
        if (from_distance < 0 && to_distance >= 0)
            out[kept++] = rs_cut(to, to_distance, from, from_distance);
    }
    return kept;
}

RS_SHARED void rs_order_pair(rs_vec3 *a, rs_vec3 *b, bool *reversed) {
    if (a->x != b->x ? a->x < b->x : a->y != b->y ? a->y < b->y : a->z <= b->z) return;
    const rs_vec3 held = *a;
    *a = *b;
    *b = held;
    *reversed = !*reversed;
}

/* The clamps take up rounding. A vertex that was never cut lands where its neighbours put it. */
RS_SHARED rs_vertex rs_snap_clipped(const rs_frame *frame, rs_clip_vertex v) {
    const float d = rs_clamp((float)v.d, 1, 1e30F);
    const float reach = (RS_GUARD_BAND + 4) * (frame->perspective ? d : 1);
    return rs_snap_vertex(
        frame, rs_v3(rs_clamp((float)v.x, -reach, reach), rs_clamp((float)v.y, -reach, reach), d));
}

/* Clips a triangle and queues the pieces, which keep its id. */
RS_SHARED void rs_clip(const rs_frame *frame, rs_render_pass pass, rs_cluster_ref ref) {
    const rs_view_instance *view_instance = &frame->view_instances[ref.view_instance];
    rs_vec3 corners[3];
    RS_UNROLL
    for (int i = 0; i < 3; i++)
        corners[i] = rs_project_corner(view_instance, ref.cluster, ref.slot, i);
    bool reversed = view_instance->mirrored;
    rs_order_pair(&corners[0], &corners[1], &reversed);
    rs_order_pair(&corners[1], &corners[2], &reversed);
    rs_order_pair(&corners[0], &corners[1], &reversed);

    rs_clip_vertex polygons[2][RS_CLIP_VERTICES];
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        const rs_clip_vertex corner = {corners[i].x, corners[i].y, corners[i].z};
        polygons[0][i] = corner;
    }
    int count = 3;
    for (int plane = 0; plane < RS_CLIP_PLANES; plane++)
        count = rs_clip_to_plane(frame->perspective, plane, polygons[plane % 2], count,
                                 polygons[(plane + 1) % 2]);

    const rs_clip_vertex *polygon = polygons[RS_CLIP_PLANES % 2];
    const uint64_t id = view_instance->first_id + ref.cluster->triangles[ref.slot];
    for (int i = 2; i < count; i++) {
        rs_triangle piece;
        rs_size size;
        if (rs_set_up(frame, rs_snap_clipped(frame, polygon[0]),
                      rs_snap_clipped(frame, polygon[i - 1]), rs_snap_clipped(frame, polygon[i]),
                      reversed, view_instance->two_sided, id, &piece, &size) == RS_VISIBLE)
            rs_queue_triangle(frame, pass, size, &piece);
    }
}

#endif
