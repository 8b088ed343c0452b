/* Triangle setup: from three snapped vertices to its facing, size class and depth plane. */
#ifndef RS_RASTER_SETUP_H
#define RS_RASTER_SETUP_H

#include "kernels/raster/raster.h"
#include "kernels/raster/snap.h"

enum {
    /* The most in a medium triangle's box. Beyond this, tiles win by needing no atomics; where they
     * write every key anyway, they do beyond half of it. */
    RS_MEDIUM_PIXELS = 256,
    RS_HUGE_SHARE = 8 /* a huge one's box covers over 1/8 of the only view */
};

/* Why a node of a BVH, or a triangle, is not drawn. */
typedef enum rs_cull_result {
    RS_VISIBLE,
    RS_CULLED_FRUSTUM,
    RS_CULLED_BACKFACE,
    RS_CULLED_NO_SAMPLE,
    RS_CULLED_OCCLUDED,
    RS_CULL_RESULTS
} rs_cull_result;

/* With n lines to a pixel, at most one in n of the lattice's crossings is a sample. */
RS_SHARED bool rs_is_tiny(const rs_raster_args *raster, rs_rect lines) {
    return rs_rect_area(lines) <= raster->tiny_samples << raster->target.lattice_bits;
}

/* Tiny and medium triangles go by their whole box, not the part in view, so that their edge
 * functions fit 32 bits. */
RS_SHARED rs_cull_result rs_classify(const rs_raster_args *raster, rs_rect box, rs_size *size) {
    const rs_target *target = &raster->target;
    const int32_t bits = target->lattice_bits;
    const rs_rect lines = rs_lattice_lines(target, box);
    const rs_rect in_view = rs_rect_within(lines, target->width << bits, target->height << bits);
    if (rs_rect_is_empty(in_view))
        return rs_rect_is_empty(lines) ? RS_CULLED_NO_SAMPLE : RS_CULLED_FRUSTUM;

    if (rs_is_tiny(raster, lines)) {
        *size = RS_SIZE_TINY;
    } else if (rs_rect_area(lines) <= raster->medium_pixels << 2 * bits) {
        *size = RS_SIZE_MEDIUM;
    } else {
        const int64_t pixels = rs_rect_area(in_view) >> 2 * bits;
        const bool huge = target->views == 1 && pixels * RS_HUGE_SHARE > rs_image_area(target);
        *size = huge ? RS_SIZE_HUGE : RS_SIZE_LARGE;
    }
    return RS_VISIBLE;
}

/* Takes clockwise vertices, and starts from the farthest: the first of two that tie. Any order of
 * the same three thus gives the same plane, to the bit, and the plane is most exact in the
 * distance, where depths lie closest. */
RS_SHARED void rs_set_vertices(rs_triangle *triangle, rs_vertex a, rs_vertex b, rs_vertex c,
                               float twice_area) {
    const bool from_b = b.depth < a.depth && b.depth <= c.depth;
    const bool from_c = c.depth < b.depth && c.depth <= a.depth;
    const rs_vertex first = from_b ? b : from_c ? c : a;
    const rs_vertex second = from_b ? c : from_c ? a : b;
    const rs_vertex third = from_b ? a : from_c ? b : c;
    triangle->x[0] = first.x, triangle->x[1] = second.x, triangle->x[2] = third.x;
    triangle->y[0] = first.y, triangle->y[1] = second.y, triangle->y[2] = third.y;

    const float inverse_area = rs_reciprocal(twice_area);
    const float rise1 = (second.depth - first.depth) * inverse_area;
    const float rise2 = (third.depth - first.depth) * inverse_area;
    rs_depth_plane *plane = &triangle->plane;
    plane->farthest = first.depth;
    plane->nearest = rs_max(second.depth, third.depth);
    plane->per_x = fmaf(rise1, (float)(third.y - first.y), rise2 * (float)(first.y - second.y));
    plane->per_y = fmaf(rise2, (float)(second.x - first.x), rise1 * (float)(first.x - third.x));
}

/* A triangle that shows its front, or may show its back. */
typedef struct rs_face {
    rs_vertex a, b, c;
    uint64_t id;
    bool reversed; /* the front is the side from which a, b, c run clockwise */
} rs_face;

RS_SHARED int64_t rs_twice_area(const rs_face *face) {
    const rs_vertex a = face->a, b = face->b, c = face->c;
    return (int64_t)(b.x - a.x) * (c.y - a.y) + (int64_t)(a.y - b.y) * (c.x - a.x);
}

RS_SHARED bool rs_shows_back(const rs_face *face) {
    return (rs_twice_area(face) < 0) == face->reversed;
}

RS_SHARED rs_rect rs_face_bounds(const rs_face *face) {
    const int32_t x[3] = {face->a.x, face->b.x, face->c.x},
                  y[3] = {face->a.y, face->b.y, face->c.y};
    return rs_rect_around(x, y);
}

RS_SHARED rs_triangle rs_triangle_of(const rs_target *target, const rs_face *face,
                                     float twice_area) {
    const bool clockwise = twice_area > 0;
    rs_triangle triangle;
    rs_set_vertices(&triangle, face->a, clockwise ? face->b : face->c,
                    clockwise ? face->c : face->b, fabsf(twice_area));
    triangle.tag = rs_tag(&target->layout, clockwise == face->reversed, face->id);
    return triangle;
}

RS_SHARED rs_cull_result rs_set_up_face(const rs_raster_args *raster, const rs_face *face,
                                        rs_triangle *triangle, rs_size *size) {
    const int64_t twice_area = rs_twice_area(face);
    if (twice_area == 0) return RS_CULLED_NO_SAMPLE;
    const rs_cull_result result = rs_classify(raster, rs_face_bounds(face), size);
    if (result == RS_VISIBLE) *triangle = rs_triangle_of(&raster->target, face, (float)twice_area);
    return result;
}

RS_SHARED rs_cull_result rs_set_up(const rs_raster_args *raster, const rs_face *face,
                                   bool two_sided, rs_triangle *triangle, rs_size *size) {
    if (!two_sided && rs_shows_back(face) && rs_twice_area(face) != 0) return RS_CULLED_BACKFACE;
    return rs_set_up_face(raster, face, triangle, size);
}

/* False if its queue is full. */
RS_SHARED bool rs_queue_triangle(const rs_raster_args *raster, rs_size size,
                                 const rs_triangle *triangle) {
    if (size == RS_SIZE_TINY) size = RS_SIZE_MEDIUM;
    bool queued = false;
    /* One branch to a queue: the lanes that claim entries together must agree on the queue. */
    RS_UNROLL
    for (int i = 0; i < RS_TRIANGLE_QUEUES; i++) {
        uint32_t index;
        if ((int)size != i || !rs_queue_claim(&raster->triangles[i], &index)) continue;
        rs_queued_triangles(raster, (rs_size)i)[index] = *triangle;
        queued = true;
    }
    return queued;
}

#endif
