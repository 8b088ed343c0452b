/* Analytic antialiasing of silhouettes (Laine et al. 2020, Modular Primitives for High-Performance
 * Differentiable Rendering).
 *
 * Of two neighbouring pixels, the nearer one's triangle may end between their centres. A first pass
 * marks those pairs, which are few. Each pixel then gathers what its own pairs add to it, so
 * colours need no atomics. */
#ifndef RS_TENSOR_ANTIALIAS_JOBS_H
#define RS_TENSOR_ANTIALIAS_JOBS_H

#include "kernels/core/job.h"
#include "kernels/tensor/gradient.h"
#include "kernels/tensor/neighbours.h"

typedef struct rs_antialias_args {
    rs_batch batch;
    rs_clip_mesh mesh;
    const uint32_t *opposites; /* see adjacency_jobs.h */
    const rs_vec4 *rast;
    uint8_t *silhouettes; /* for each pixel, a mask of the sides on which its triangle ends */
    uint32_t channels;
    const float *color;
    float *out;

    const float *grad_out;
    float *grad_color; /* or NULL */
    float boost;
    rs_gradient grad_positions;
} rs_antialias_args;

/* Where the line from a pixel's centre to a neighbour's leaves the pixel's triangle. */
typedef struct rs_crossing {
    int edge;    /* -1 if that is not between them, or the edge suits the other axis better */
    float t;     /* from 0 at the pixel to 1 at the neighbour, and up to 1/16 beyond */
    float slope; /* of the edge's function along that line */
} rs_crossing;

RS_SHARED float rs_component(rs_vec3 v, int index) {
    return index == 0 ? v.x : index == 1 ? v.y : v.z;
}

RS_SHARED rs_crossing rs_find_crossing(const rs_pixel_triangle *seen, int side) {
    const rs_edge_functions edges = rs_edge_functions_of(seen);
    const float inwards = rs_dot(edges.at, seen->w) < 0 ? -1.0F : 1.0F;
    const rs_vec3 along =
        rs_scale(rs_is_along_row(side) ? edges.per_x : edges.per_y, (float)rs_step_of(side));
    const rs_vec3 across = rs_is_along_row(side) ? edges.per_y : edges.per_x;
    rs_crossing exit = {-1, INFINITY, 0};
    float entry = -INFINITY;
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        const float slope = rs_component(along, i), at = rs_component(edges.at, i), t = -at / slope;
        if (slope * inwards > 0) entry = rs_max(t, entry);
        if (slope == 0 && at * inwards < 0) entry = INFINITY;
        if (slope * inwards < 0 && t < exit.t) {
            const rs_crossing nearer = {fabsf(slope) >= fabsf(rs_component(across, i)) ? i : -1, t,
                                        slope};
            exit = nearer;
        }
    }
    if (!(entry <= exit.t && exit.t > -0.0625F && exit.t < 1.0625F)) exit.edge = -1;
    return exit;
}

/* A mask of the edges that have no other triangle, or one that folds back over this one. */
RS_SHARED uint32_t rs_silhouette_edges(const rs_antialias_args *args, rs_pixel at, uint32_t id,
                                       const rs_pixel_triangle *seen) {
    const rs_edge_functions edges = rs_edge_functions_of(seen);
    const bool negative = rs_dot(edges.at, seen->w) < 0;
    const rs_vec4 *positions =
        args->mesh.positions + (size_t)at.view * args->mesh.list.image_stride;
    uint32_t mask = 0;
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        const uint32_t opposite = args->opposites[(size_t)(id - 1) * 3 + (size_t)i] - 1;
        const bool shared = opposite < args->mesh.list.vertex_count;
        const rs_vec4 p = positions[shared ? opposite : 0];
        const rs_vec3 point = rs_v3(fmaf(p.w, -seen->center.x, p.x) * seen->half_size.x,
                                    fmaf(p.w, -seen->center.y, p.y) * seen->half_size.y, p.w);
        const rs_vec3 line = rs_v3(rs_component(edges.per_x, i), rs_component(edges.per_y, i),
                                   rs_component(edges.at, i));
        mask |= (uint32_t)(!shared | ((rs_dot(line, point) < 0) == negative)) << i;
    }
    return mask;
}

/* A mask of the sides on which another triangle lies behind this pixel's, or none does. It has no
 * branches, so that a GPU makes all four loads at once. */
RS_SHARED uint32_t rs_sides_behind(const rs_antialias_args *args, uint32_t pixel, rs_pixel at,
                                   rs_vec4 rast) {
    uint32_t sides = 0;
    RS_UNROLL
    for (int side = 0; side < RS_SIDES; side++) {
        const bool exists = rs_has_neighbour(&args->batch, at, side);
        const rs_vec4 other =
            args->rast[exists ? rs_neighbour_index(&args->batch, pixel, side) : pixel];
        const bool nearer = rs_step_of(side) < 0 ? rast.z <= other.z : rast.z < other.z;
        sides |= (uint32_t)((other.w != rast.w) & (nearer | !(other.w >= 1))) << side;
    }
    return sides;
}

RS_SHARED void rs_mark_silhouettes(const rs_antialias_args *args, uint32_t pixel) {
    const rs_vec4 rast = args->rast[pixel];
    const uint32_t id = rs_decode_id(rast.w);
    const rs_pixel at = rs_batch_pixel(&args->batch, pixel);
    uint32_t in_front = id ? rs_sides_behind(args, pixel, at, rast) : 0, marks = 0;
    size_t vertices[3];
    if (in_front && rs_vertices_of(&args->mesh.list, at.view, id, vertices)) {
        const rs_pixel_triangle seen = rs_load_triangle(&args->batch, &args->mesh, at, vertices);
        const uint32_t edges = rs_silhouette_edges(args, at, id, &seen);
        for (; edges && in_front; in_front &= in_front - 1) {
            const int side = rs_lowest_bit(in_front), edge = rs_find_crossing(&seen, side).edge;
            marks |= (uint32_t)(edge >= 0 && edges >> edge & 1) << side;
        }
    }
    args->silhouettes[pixel] = (uint8_t)marks;
}

/* A marked pair, as one of its pixels sees it. */
typedef struct rs_silhouette_pair {
    uint32_t other;     /* the pixel */
    float taken, given; /* the share of the other's colour that this one takes, and the reverse */
} rs_silhouette_pair;

/* Gives the crossing of the triangle at `pixel`, which has marked that side. */
RS_SHARED rs_crossing rs_marked_crossing(const rs_antialias_args *args, uint32_t pixel, int side,
                                         size_t vertices[3], rs_pixel_triangle *seen) {
    const rs_pixel at = rs_batch_pixel(&args->batch, pixel);
    const rs_crossing none = {-1, 0.5F, 0};
    if (!rs_vertices_of(&args->mesh.list, at.view, rs_decode_id(args->rast[pixel].w), vertices))
        return none;
    *seen = rs_load_triangle(&args->batch, &args->mesh, at, vertices);
    return rs_find_crossing(seen, side);
}

/* Bits 0 to 3 are the sides that the pixel has marked, and 4 to 7 those that have marked it. */
RS_SHARED uint32_t rs_marks_around(const rs_antialias_args *args, uint32_t pixel) {
    const uint32_t pixels = args->batch.images * args->batch.height * args->batch.width;
    uint32_t marks = args->silhouettes[pixel];
    RS_UNROLL
    for (int side = 0; side < RS_SIDES; side++) { /* no pixel marks a side beyond its own image */
        const uint32_t other = rs_neighbour_index(&args->batch, pixel, side);
        const uint32_t marked = args->silhouettes[other < pixels ? other : pixel] >> (side ^ 1);
        marks |= (marked & (other < pixels)) << (RS_SIDES + side);
    }
    return marks;
}

RS_SHARED rs_silhouette_pair rs_pair_of(const rs_antialias_args *args, uint32_t pixel, int mark) {
    const int side = mark % RS_SIDES;
    const bool own = mark < RS_SIDES;
    const uint32_t other = rs_neighbour_index(&args->batch, pixel, side);
    size_t vertices[3];
    rs_pixel_triangle seen;
    const float t = rs_saturate(
        rs_marked_crossing(args, own ? pixel : other, own ? side : side ^ 1, vertices, &seen).t);
    const float uncovered = own ? 0.5F - t : t - 0.5F; /* of this pixel, by its own surface */
    const rs_silhouette_pair pair = {other, rs_max(uncovered, 0), rs_max(-uncovered, 0)};
    return pair;
}

/* The blend of `from`, or with `transposed` its transpose, which is its gradient. */
RS_RARE void rs_blend_pairs(const rs_antialias_args *args, uint32_t pixel, uint32_t marks,
                            bool transposed, const float *from, float *to) {
    const uint32_t channels = args->channels;
    RS_ROLLED
    for (uint32_t first = 0; first < channels; first += 4) {
        const rs_vec4 own = rs_load_channels(from, pixel, channels, first);
        rs_vec4 sum = own;
        for (uint32_t left = marks; left; left &= left - 1) {
            const rs_silhouette_pair pair = rs_pair_of(args, pixel, rs_lowest_bit(left));
            const rs_vec4 other = rs_load_channels(from, pair.other, channels, first);
            sum = transposed
                      ? rs_add_scaled4(rs_add_scaled4(sum, own, -pair.taken), other, pair.given)
                      : rs_add_scaled4(sum, rs_sub4(other, own), pair.taken);
        }
        rs_store_channels(to, pixel, channels, first, sum);
    }
}

/* Most pixels have no marks. Each is copied first, so that the copy does not wait for them. */
RS_SHARED uint32_t rs_blend_pixel(const rs_antialias_args *args, uint32_t channels, uint32_t pixel,
                                  bool transposed, const float *from, float *to) {
    const uint32_t marks = rs_marks_around(args, pixel);
    if (!to) return marks;
    RS_ROLLED
    for (uint32_t first = 0; first < channels; first += 4)
        rs_store_channels(to, pixel, channels, first,
                          rs_load_channels(from, pixel, channels, first));
    if (marks) rs_blend_pairs(args, pixel, marks, transposed, from, to);
    return marks;
}

RS_SHARED void rs_antialias_with(const rs_antialias_args *args, uint32_t channels, uint32_t pixel) {
    (void)rs_blend_pixel(args, channels, pixel, false, args->color, args->out);
}

RS_RARE void rs_crossing_backward(const rs_antialias_args *args, uint32_t pixel, int side) {
    size_t vertices[3];
    rs_pixel_triangle seen;
    const rs_crossing crossing = rs_marked_crossing(args, pixel, side, vertices, &seen);
    if (crossing.edge < 0 || !(crossing.t > 0 && crossing.t < 1)) return;
    const uint32_t other = rs_neighbour_index(&args->batch, pixel, side), channels = args->channels;
    float to_t = 0;
    for (uint32_t first = 0; first < channels; first += 4)
        to_t += rs_dot4(
            rs_load_channels(args->grad_out, crossing.t < 0.5F ? pixel : other, channels, first),
            rs_sub4(rs_load_channels(args->color, pixel, channels, first),
                    rs_load_channels(args->color, other, channels, first)));
    const rs_vec3 unit = rs_v3(crossing.edge == 0, crossing.edge == 1, crossing.edge == 2);
    const rs_vec3 to_at = rs_scale(unit, -args->boost * to_t / crossing.slope);
    const rs_vec3 to_slope = rs_scale(to_at, crossing.t * (float)rs_step_of(side));
    const rs_edge_functions to_edges = {to_at, rs_is_along_row(side) ? to_slope : rs_splat(0),
                                        rs_is_along_row(side) ? rs_splat(0) : to_slope};
    rs_vec4 terms[3];
    rs_edge_functions_backward(&seen, &to_edges, terms);
    RS_UNROLL
    for (int i = 0; i < 3; i++) rs_add_to_row(&args->grad_positions, vertices[i], 4, 0, terms[i]);
}

RS_SHARED void rs_antialias_backward_with(const rs_antialias_args *args, uint32_t channels,
                                          uint32_t pixel) {
    const uint32_t marks =
        rs_blend_pixel(args, channels, pixel, true, args->grad_out, args->grad_color);
    if (!args->grad_positions.values) return;
    for (uint32_t own = marks % (1 << RS_SIDES); own; own &= own - 1)
        rs_crossing_backward(args, pixel, rs_lowest_bit(own));
}

RS_SHARED void rs_antialias_pixel(const rs_antialias_args *args, uint32_t pixel) {
    RS_WITH_CHANNELS(rs_antialias_with, args, args->channels, pixel);
}

RS_SHARED void rs_antialias_backward_pixel(const rs_antialias_args *args, uint32_t pixel) {
    RS_WITH_CHANNELS(rs_antialias_backward_with, args, args->channels, pixel);
}

RS_LEAN_JOB(mark_silhouettes, rs_antialias_args, 40)
RS_LEAN_JOB(antialias_pixel, rs_antialias_args, 40)
RS_LEAN_JOB(antialias_backward_pixel, rs_antialias_args, 40)

#endif
