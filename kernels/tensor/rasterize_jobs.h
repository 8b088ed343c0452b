/* From the visibility buffer to barycentrics, and their gradients back to the positions. */
#ifndef RS_TENSOR_RASTERIZE_JOBS_H
#define RS_TENSOR_RASTERIZE_JOBS_H

#include "kernels/core/job.h"
#include "kernels/tensor/gradient.h"
#include "kernels/tensor/mesh.h"

typedef struct rs_rasterize_args {
    rs_batch batch;
    rs_clip_mesh mesh;
    rs_key_layout layout;
    const uint64_t *keys;
    rs_vec4 *rast;                           /* u, v, z / w and id */
    rs_vec4 *rast_db;                        /* du/dX, du/dY, dv/dX and dv/dY; or NULL */
    const rs_vec4 *grad_rast, *grad_rast_db; /* either may be NULL */
    rs_gradient grad_positions;
} rs_rasterize_args;

/* Barycentrics are the edge functions over their sum. */
RS_SHARED rs_edge_functions rs_normalize_edges(const rs_edge_functions *edges, float inverse_sum) {
    const rs_vec3 at = rs_scale(edges->at, inverse_sum);
    const rs_edge_functions barycentrics = {
        at, rs_scale(rs_add_scaled(edges->per_x, at, -rs_sum3(edges->per_x)), inverse_sum),
        rs_scale(rs_add_scaled(edges->per_y, at, -rs_sum3(edges->per_y)), inverse_sum)};
    return barycentrics;
}

RS_SHARED void rs_write_barycentrics(const rs_rasterize_args *args, uint32_t pixel) {
    const uint32_t id = (uint32_t)rs_key_id(&args->layout, args->keys[pixel]);
    const rs_pixel at = rs_batch_pixel(&args->batch, pixel);
    rs_vec4 rast = rs_zero4(), rast_db = rs_zero4();
    size_t vertices[3];
    if (rs_vertices_of(&args->mesh.list, at.view, id, vertices)) {
        const rs_pixel_triangle seen = rs_load_triangle(&args->batch, &args->mesh, at, vertices);
        const rs_edge_functions edges = rs_edge_functions_of(&seen);
        const rs_edge_functions b =
            rs_normalize_edges(&edges, rs_inverse_or_zero(rs_sum3(edges.at)));
        /* Snapping may have given the triangle a pixel that lies just outside it. */
        const float u = rs_saturate(b.at.x), v = rs_saturate(b.at.y), shrink = 1 / rs_max(u + v, 1);
        const float depth = rs_dot(edges.at, seen.z) * rs_inverse_or_zero(rs_dot(edges.at, seen.w));
        rast = rs_v4(u * shrink, v * shrink, rs_clamp(depth, -1, 1), rs_encode_id(id));
        rast_db = rs_v4(b.per_x.x, b.per_y.x, b.per_x.y, b.per_y.y);
    }
    args->rast[pixel] = rast;
    if (args->rast_db) args->rast_db[pixel] = rast_db;
}

/* The gradient through v / sum(v), for a result `normalized`, times that sum. */
RS_SHARED rs_vec3 rs_less_mean(rs_vec3 grad, rs_vec3 normalized) {
    return rs_sub(grad, rs_splat(rs_dot(grad, normalized)));
}

RS_SHARED void rs_barycentrics_backward(const rs_rasterize_args *args, uint32_t pixel) {
    const uint32_t id = rs_decode_id(args->rast[pixel].w);
    const rs_pixel at = rs_batch_pixel(&args->batch, pixel);
    if (!id) return;
    const rs_vec4 to_rast = args->grad_rast ? args->grad_rast[pixel] : rs_zero4();
    const rs_vec4 to_db = args->grad_rast_db ? args->grad_rast_db[pixel] : rs_zero4();
    size_t vertices[3];
    if (!rs_vertices_of(&args->mesh.list, at.view, id, vertices) ||
        (to_rast.x == 0 && to_rast.y == 0 && rs_is_zero4(to_db)))
        return;

    const rs_pixel_triangle seen = rs_load_triangle(&args->batch, &args->mesh, at, vertices);
    const rs_edge_functions edges = rs_edge_functions_of(&seen);
    const float inverse = rs_inverse_or_zero(rs_sum3(edges.at));
    const rs_edge_functions b = rs_normalize_edges(&edges, inverse);
    const rs_vec3 to_x = rs_v3(to_db.x, to_db.z, 0), to_y = rs_v3(to_db.y, to_db.w, 0);
    rs_vec3 to_b =
        rs_add_scaled(rs_v3(to_rast.x, to_rast.y, 0), to_x, -rs_sum3(edges.per_x) * inverse);
    to_b = rs_add_scaled(to_b, to_y, -rs_sum3(edges.per_y) * inverse);
    const rs_vec3 to_sum = rs_splat(-rs_dot(to_x, b.per_x) - rs_dot(to_y, b.per_y));
    const rs_edge_functions to_edges = {rs_scale(rs_add(rs_less_mean(to_b, b.at), to_sum), inverse),
                                        rs_scale(rs_less_mean(to_x, b.at), inverse),
                                        rs_scale(rs_less_mean(to_y, b.at), inverse)};
    rs_vec4 terms[3];
    rs_edge_functions_backward(&seen, &to_edges, terms);
    rs_add_to_vertices(&args->grad_positions, at.view, id, vertices, 4, 0, terms, 0xB); /* not z */
}

RS_JOB(write_barycentrics, rs_rasterize_args)
RS_JOB(barycentrics_backward, rs_rasterize_args)

#endif
