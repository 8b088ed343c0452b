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
     * adds at most half as many again: 3, 4, 6, 9, 13, 19, and 28 with a far plane. */
    RS_CLIP_VERTICES = 28
};

typedef struct rs_clip_vertex {
    double x, y, d;
    double z; /* of clip space, where the caller has that apart from d */
} rs_clip_vertex;

/* Not negative on the side of a plane that is kept. */
typedef double rs_plane_distance(const rs_target *target, int plane, rs_clip_vertex v);

/* For the near plane and the guard band. The band is a little wider than the one that
 * rs_snap_vertex tests, so that no vertex which passed there is cut off here. */
RS_SHARED double rs_clip_distance(const rs_target *target, int plane, rs_clip_vertex v) {
    if (plane == 0) return v.d - 1;
    const double reach = rs_exact_product(RS_GUARD_BAND + 2.0, target->perspective ? v.d : 1);
    const double coordinate = plane <= 2 ? v.x : v.y;
    return plane % 2 ? reach + coordinate : reach - coordinate;
}

RS_SHARED rs_clip_vertex rs_cut(rs_clip_vertex inner, double inner_distance, rs_clip_vertex outer,
                                double outer_distance) {
    const double t = inner_distance / (inner_distance - outer_distance);
    const rs_clip_vertex cut = {inner.x + rs_exact_product(t, outer.x - inner.x),
                                inner.y + rs_exact_product(t, outer.y - inner.y),
                                inner.d + rs_exact_product(t, outer.d - inner.d),
                                inner.z + rs_exact_product(t, outer.z - inner.z)};
    return cut;
}

RS_SHARED int rs_clip_to_plane(const rs_target *target, rs_plane_distance *distance, int plane,
                               const rs_clip_vertex *in, int count, rs_clip_vertex *out) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        const rs_clip_vertex from = in[i], to = in[i + 1 < count ? i + 1 : 0];
        const double from_distance = distance(target, plane, from);
        const double to_distance = distance(target, plane, to);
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
RS_SHARED rs_vertex rs_snap_clipped(const rs_target *target, rs_clip_vertex v) {
    const float d = rs_clamp((float)v.d, 1, 1e30F);
    const float reach = (RS_GUARD_BAND + 4) * (target->perspective ? d : 1);
    return rs_snap_vertex(
        target, rs_v3(rs_clamp((float)v.x, -reach, reach), rs_clamp((float)v.y, -reach, reach), d));
}

/* A convex polygon, which is drawn as a fan. */
typedef struct rs_polygon {
    rs_vertex vertices[RS_CLIP_VERTICES];
    int count;
    bool reversed; /* as in rs_face */
} rs_polygon;

/* `last` runs from 2 to before the polygon's count. */
RS_SHARED rs_face rs_fan_face(const rs_polygon *polygon, int last, uint64_t id) {
    const rs_vertex *v = polygon->vertices;
    const rs_face face = {v[0], v[last - 1], v[last], id, polygon->reversed};
    return face;
}

/* Sorts `corners`, which are projected. */
RS_SHARED void rs_clip_triangle(const rs_target *target, rs_vec3 corners[3], bool reversed,
                                rs_polygon *polygon) {
    rs_order_pair(&corners[0], &corners[1], &reversed);
    rs_order_pair(&corners[1], &corners[2], &reversed);
    rs_order_pair(&corners[0], &corners[1], &reversed);

    rs_clip_vertex buffers[2][RS_CLIP_VERTICES];
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        const rs_clip_vertex corner = {corners[i].x, corners[i].y, corners[i].z, 0};
        buffers[0][i] = corner;
    }
    int count = 3;
    for (int plane = 0; plane < RS_CLIP_PLANES; plane++)
        count = rs_clip_to_plane(target, rs_clip_distance, plane, buffers[plane % 2], count,
                                 buffers[(plane + 1) % 2]);
    for (int i = 0; i < count; i++)
        polygon->vertices[i] = rs_snap_clipped(target, buffers[RS_CLIP_PLANES % 2][i]);
    polygon->count = count;
    polygon->reversed = reversed;
}

/* False if nothing of the segment is left. */
RS_SHARED bool rs_clip_segment(const rs_target *target, rs_vec3 from, rs_vec3 to, rs_vertex *a,
                               rs_vertex *b) {
    rs_clip_vertex first = {from.x, from.y, from.z, 0}, second = {to.x, to.y, to.z, 0};
    RS_ROLLED
    for (int plane = 0; plane < RS_CLIP_PLANES; plane++) {
        const double at_first = rs_clip_distance(target, plane, first);
        const double at_second = rs_clip_distance(target, plane, second);
        if (!(at_first >= 0 || at_second >= 0)) return false;
        if (at_first < 0) first = rs_cut(second, at_second, first, at_first);
        if (at_second < 0) second = rs_cut(first, at_first, second, at_second);
    }
    *a = rs_snap_clipped(target, first);
    *b = rs_snap_clipped(target, second);
    return true;
}

#endif
