/* Vertex attributes at each pixel's barycentrics, and their derivatives along the image's axes. */
#ifndef RS_TENSOR_INTERPOLATE_JOBS_H
#define RS_TENSOR_INTERPOLATE_JOBS_H

#include "kernels/core/job.h"
#include "kernels/tensor/gradient.h"
#include "kernels/tensor/mesh.h"

typedef struct rs_interpolate_args {
    rs_batch batch;
    rs_triangle_list list;
    uint32_t channels;
    const float *attributes;
    const rs_vec4 *rast, *rast_db;       /* the second is NULL without derivatives */
    float *out, *out_da;                 /* the second has (d/dX, d/dY) for each channel */
    const float *grad_out, *grad_out_da; /* any gradient may be NULL */
    rs_vec4 *grad_rast, *grad_rast_db;
    rs_gradient grad_attributes;
} rs_interpolate_args;

/* Four channels of the last vertex, and of the other two relative to it. */
typedef struct rs_attribute_plane {
    rs_vec4 per_u, per_v, origin;
} rs_attribute_plane;

RS_SHARED rs_attribute_plane rs_load_attributes(const rs_interpolate_args *args,
                                                const size_t vertices[3], uint32_t channels,
                                                uint32_t first) {
    rs_vec4 corners[3];
    RS_UNROLL
    for (int i = 0; i < 3; i++)
        corners[i] = rs_load_channels(args->attributes, vertices[i], channels, first);
    const rs_attribute_plane plane = {rs_sub4(corners[0], corners[2]),
                                      rs_sub4(corners[1], corners[2]), corners[2]};
    return plane;
}

RS_SHARED void rs_interpolate_with(const rs_interpolate_args *args, uint32_t channels,
                                   uint32_t pixel) {
    const rs_vec4 rast = args->rast[pixel];
    const uint32_t image = pixel / (args->batch.width * args->batch.height);
    const uint32_t id = rs_decode_id(rast.w);
    const rs_vec4 db = id && args->rast_db ? args->rast_db[pixel] : rs_zero4();
    size_t vertices[3] = {0};
    const bool covered = rs_vertices_of(&args->list, image, id, vertices);
    for (uint32_t first = 0; first < channels; first += 4) {
        rs_vec4 value = rs_zero4(), per_x = rs_zero4(), per_y = rs_zero4();
        if (covered) {
            const rs_attribute_plane a = rs_load_attributes(args, vertices, channels, first);
            value = rs_add_scaled4(rs_add_scaled4(a.origin, a.per_u, rast.x), a.per_v, rast.y);
            per_x = rs_add_scaled4(rs_scale4(a.per_u, db.x), a.per_v, db.z);
            per_y = rs_add_scaled4(rs_scale4(a.per_u, db.y), a.per_v, db.w);
        }
        rs_store_channels(args->out, pixel, channels, first, value);
        if (!args->rast_db) continue;
        rs_store_channels(args->out_da, pixel, 2 * channels, 2 * first,
                          rs_v4(per_x.x, per_y.x, per_x.y, per_y.y));
        if (channels - first > 2)
            rs_store_channels(args->out_da, pixel, 2 * channels, 2 * first + 4,
                              rs_v4(per_x.z, per_y.z, per_x.w, per_y.w));
    }
}

RS_SHARED void rs_interpolate_backward_with(const rs_interpolate_args *args, uint32_t channels,
                                            uint32_t pixel) {
    const rs_vec4 rast = args->rast[pixel];
    const uint32_t image = pixel / (args->batch.width * args->batch.height);
    const uint32_t id = rs_decode_id(rast.w);
    size_t vertices[3] = {0};
    const bool covered = rs_vertices_of(&args->list, image, id, vertices);
    const bool has_da = args->rast_db && args->grad_out_da;
    const rs_vec4 db = covered && has_da ? args->rast_db[pixel] : rs_zero4();
    rs_vec4 to_rast = rs_zero4(), to_db = rs_zero4();
    for (uint32_t first = 0; covered && first < channels; first += 4) {
        const rs_vec4 to_value =
            args->grad_out ? rs_load_channels(args->grad_out, pixel, channels, first) : rs_zero4();
        const rs_vec4 low =
            has_da ? rs_load_channels(args->grad_out_da, pixel, 2 * channels, 2 * first)
                   : rs_zero4();
        const rs_vec4 high =
            has_da && channels - first > 2
                ? rs_load_channels(args->grad_out_da, pixel, 2 * channels, 2 * first + 4)
                : rs_zero4();
        const rs_vec4 to_x = rs_v4(low.x, low.z, high.x, high.z),
                      to_y = rs_v4(low.y, low.w, high.y, high.w);
        const rs_attribute_plane a = rs_load_attributes(args, vertices, channels, first);
        to_rast =
            rs_add4(to_rast, rs_v4(rs_dot4(to_value, a.per_u), rs_dot4(to_value, a.per_v), 0, 0));
        to_db = rs_add4(to_db, rs_v4(rs_dot4(to_x, a.per_u), rs_dot4(to_y, a.per_u),
                                     rs_dot4(to_x, a.per_v), rs_dot4(to_y, a.per_v)));
        if (!args->grad_attributes.values) continue;
        rs_vec4 terms[3];
        terms[0] =
            rs_add_scaled4(rs_add_scaled4(rs_scale4(to_value, rast.x), to_x, db.x), to_y, db.y);
        terms[1] =
            rs_add_scaled4(rs_add_scaled4(rs_scale4(to_value, rast.y), to_x, db.z), to_y, db.w);
        terms[2] = rs_sub4(rs_sub4(to_value, terms[0]), terms[1]);
        rs_add_to_vertices(&args->grad_attributes, image, id, vertices, channels, first, terms,
                           rs_components_of(channels));
    }
    if (args->grad_rast) args->grad_rast[pixel] = to_rast;
    if (args->grad_rast_db) args->grad_rast_db[pixel] = to_db;
}

RS_SHARED void rs_interpolate_pixel(const rs_interpolate_args *args, uint32_t pixel) {
    RS_WITH_CHANNELS(rs_interpolate_with, args, args->channels, pixel);
}

RS_SHARED void rs_interpolate_backward_pixel(const rs_interpolate_args *args, uint32_t pixel) {
    RS_WITH_CHANNELS(rs_interpolate_backward_with, args, args->channels, pixel);
}

RS_LEAN_JOB(interpolate_pixel, rs_interpolate_args, 32)
RS_LEAN_JOB(interpolate_backward_pixel, rs_interpolate_args, 48)

#endif
