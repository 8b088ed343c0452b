/* Visibility gradients that leave the image as it is (Pidhorskyi et al. 2024, Rasterized Edge
 * Gradients). Each pixel gathers how the loss changes as the boundaries around it move, and passes
 * that to its own triangle. */
#ifndef RS_TENSOR_EDGE_GRADIENT_JOBS_H
#define RS_TENSOR_EDGE_GRADIENT_JOBS_H

#include "kernels/core/job.h"
#include "kernels/tensor/gradient.h"
#include "kernels/tensor/neighbours.h"
#include "kernels/tensor/setup.h"

typedef struct rs_edge_gradient_args {
    rs_batch batch;
    rs_clip_mesh mesh;
    const rs_vec4 *rast;
    uint32_t channels;
    const float *color, *grad_out;
    rs_gradient grad_positions;
} rs_edge_gradient_args;

/* By the raster stage's own rule, unless the triangle was clipped. */
RS_SHARED bool rs_covers_center(const rs_edge_gradient_args *args, const size_t vertices[3],
                                rs_pixel at) {
    const rs_face face = rs_snap_face((int32_t)args->batch.width, (int32_t)args->batch.height,
                                      args->mesh.positions, vertices, 0);
    if (rs_needs_clipping(&face)) {
        const rs_pixel_triangle seen = rs_load_triangle(&args->batch, &args->mesh, at, vertices);
        const rs_vec3 edges = rs_edge_functions_of(&seen).at;
        const rs_vec3 inward = rs_scale(edges, rs_dot(edges, seen.w) < 0 ? -1.0F : 1.0F);
        return inward.x >= 0 && inward.y >= 0 && inward.z >= 0; /* a GPU's minimum skips a NaN */
    }
    const bool clockwise = rs_twice_area(&face) > 0;
    const rs_vertex b = clockwise ? face.b : face.c, c = clockwise ? face.c : face.b;
    const rs_triangle triangle = {{face.a.x, b.x, c.x}, {face.a.y, b.y, c.y}, 0, {0, 0, 0, 0}};
    int64_t signs = 0;
    RS_UNROLL
    for (int i = 0; i < 3; i++)
        signs |= rs_edge_function(&triangle, i, at.x * RS_PIXEL + RS_PIXEL / 2,
                                  at.y * RS_PIXEL + RS_PIXEL / 2);
    return signs >= 0;
}

/* The change of z / w over a pixel. */
RS_SHARED rs_vec2 rs_depth_slope(const rs_pixel_triangle *seen) {
    const rs_edge_functions edges = rs_edge_functions_of(seen);
    const float inverse = rs_inverse_or_zero(rs_dot(edges.at, seen->w));
    const rs_vec3 z = rs_add_scaled(seen->z, seen->w, -rs_dot(edges.at, seen->z) * inverse);
    return rs_v2(rs_dot(edges.per_x, z) * inverse, rs_dot(edges.per_y, z) * inverse);
}

/* How the loss changes as the boundary with a neighbour moves one pixel towards greater X or Y. */
RS_SHARED float rs_boundary_gradient(const rs_edge_gradient_args *args, uint32_t pixel, int side) {
    const uint32_t other = rs_neighbour_index(&args->batch, pixel, side), channels = args->channels;
    float sum = 0;
    for (uint32_t first = 0; first < channels; first += 4)
        sum += rs_dot4(rs_add4(rs_load_channels(args->grad_out, pixel, channels, first),
                               rs_load_channels(args->grad_out, other, channels, first)),
                       rs_sub4(rs_load_channels(args->color, pixel, channels, first),
                               rs_load_channels(args->color, other, channels, first)));
    return 0.5F * sum * (float)rs_step_of(side);
}

/* How far the line where two surfaces intersect moves along an axis, as a point of the first moves
 * in X, Y and z / w. */
RS_SHARED rs_vec3 rs_intersection_shift(rs_vec2 own, rs_vec2 other, bool along_row) {
    const float dx = other.x - own.x, dy = other.y - own.y;
    /* Nearly parallel surfaces would give any gradient at all. */
    const float least =
        1e-4F * (own.x * own.x + own.y * own.y + other.x * other.x + other.y * other.y);
    const float factor =
        (along_row ? dx : dy) * rs_inverse_or_zero(rs_max(fmaf(dx, dx, dy * dy), least));
    return rs_scale(rs_v3(-own.x, -own.y, 1), factor);
}

/* The gradient to the pixel's surface point, in X, Y and z / w, from one of its boundaries. */
RS_SHARED rs_vec3 rs_point_gradient(const rs_edge_gradient_args *args, uint32_t pixel, rs_pixel at,
                                    const size_t vertices[3], int side) {
    const float boundary = rs_boundary_gradient(args, pixel, side);
    const rs_vec3 moved = rs_is_along_row(side) ? rs_v3(boundary, 0, 0) : rs_v3(0, boundary, 0);
    const uint32_t other_id =
        rs_decode_id(args->rast[rs_neighbour_index(&args->batch, pixel, side)].w);
    size_t others[3];
    if (boundary == 0 || !rs_vertices_of(&args->mesh.list, at.view, other_id, others)) return moved;
    /* Unless it hides the other triangle, it is beside that or under it. */
    if (!rs_covers_center(args, others, at)) return rs_splat(0);
    if (!rs_covers_center(args, vertices, rs_neighbour_of(at, side))) return moved;
    const rs_pixel_triangle own = rs_load_triangle(&args->batch, &args->mesh, at, vertices);
    const rs_pixel_triangle other = rs_load_triangle(&args->batch, &args->mesh, at, others);
    return rs_scale(
        rs_intersection_shift(rs_depth_slope(&own), rs_depth_slope(&other), rs_is_along_row(side)),
        boundary);
}

RS_SHARED void rs_edge_gradient_pixel(const rs_edge_gradient_args *args, uint32_t pixel) {
    const rs_vec4 rast = args->rast[pixel];
    const uint32_t id = rs_decode_id(rast.w);
    const rs_pixel at = rs_batch_pixel(&args->batch, pixel);
    size_t vertices[3];
    if (!rs_vertices_of(&args->mesh.list, at.view, id, vertices)) return;
    rs_vec3 to_point = rs_splat(0);
    RS_ROLLED
    for (int side = 0; side < RS_SIDES; side++)
        if (rs_has_neighbour(&args->batch, at, side) &&
            args->rast[rs_neighbour_index(&args->batch, pixel, side)].w != rast.w)
            to_point = rs_add(to_point, rs_point_gradient(args, pixel, at, vertices, side));
    if (rs_is_zero4(rs_extend(to_point, 0))) return;

    /* A vertex's screen-space barycentric over its w is its perspective one over the point's w. */
    const rs_pixel_triangle seen = rs_load_triangle(&args->batch, &args->mesh, at, vertices);
    const rs_vec3 b = rs_v3(rast.x, rast.y, 1 - rast.x - rast.y);
    const rs_vec3 to_ndc = rs_scale(rs_mul(to_point, rs_v3(seen.half_size.x, seen.half_size.y, 1)),
                                    rs_inverse_or_zero(rs_dot(b, seen.w)));
    const bool projects = rs_smallest(seen.w) > 0;
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        const rs_vec4 p = args->mesh.positions[vertices[i]];
        const rs_vec3 ndc =
            projects ? rs_scale(rs_xyz(p), 1 / p.w) : rs_v3(seen.center.x, seen.center.y, rast.z);
        rs_add_to_row(&args->grad_positions, vertices[i], 4, 0,
                      rs_scale4(rs_extend(to_ndc, -rs_dot(to_ndc, ndc)), i == 0   ? b.x
                                                                         : i == 1 ? b.y
                                                                                  : b.z));
    }
}

RS_JOB(edge_gradient_pixel, rs_edge_gradient_args)

#endif
