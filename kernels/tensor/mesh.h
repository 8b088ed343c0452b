/* Clip-space triangles in tensors, and the homogeneous edge functions (Olano and Greer 1997) from
 * which barycentrics and their gradients follow. They need no clipping, whatever the sign of w. */
#ifndef RS_TENSOR_MESH_H
#define RS_TENSOR_MESH_H

#include "kernels/core/target.h"
#include "kernels/core/vector.h"

/* A batch of images. Row 0 is at y = -1. */
typedef struct rs_batch {
    uint32_t images, height, width;
} rs_batch;

typedef struct rs_triangle_list {
    const int32_t *indices; /* 3 to a triangle */
    uint32_t triangle_count, vertex_count;
    uint32_t image_stride; /* vertices from one image's to the next's; 0 if they share them */
} rs_triangle_list;

typedef struct rs_clip_mesh {
    rs_triangle_list list;
    const rs_vec4 *positions;
} rs_clip_mesh;

RS_SHARED rs_pixel rs_batch_pixel(const rs_batch *batch, uint32_t index) {
    const uint32_t row = index / batch->width, image = row / batch->height;
    return rs_pixel_at(image, (int32_t)(index - row * batch->width),
                       (int32_t)(row - image * batch->height));
}

/* An id is a triangle's index plus one. A float holds it exactly up to 2^24, and from there on each
 * id is the next float. */
enum { RS_EXACT_IDS = 1 << 24, RS_EXACT_IDS_BITS = 0x4B800000 };

RS_SHARED float rs_encode_id(uint32_t id) {
    return id <= RS_EXACT_IDS ? (float)id : rs_bits_float(id - RS_EXACT_IDS + RS_EXACT_IDS_BITS);
}

/* 0 for what is negative or NaN. */
RS_SHARED uint32_t rs_decode_id(float value) {
    if (value > RS_EXACT_IDS) return rs_float_bits(value) - RS_EXACT_IDS_BITS + RS_EXACT_IDS;
    return (uint32_t)rs_max(value, 0);
}

/* Where a triangle's vertices are, among those of all images. False if the id or an index is out of
 * range. */
RS_SHARED bool rs_vertices_of(const rs_triangle_list *list, uint32_t image, uint32_t id,
                              size_t vertices[3]) {
    if (id - 1 >= list->triangle_count) return false;
    bool valid = true;
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        const uint32_t index = (uint32_t)list->indices[(size_t)(id - 1) * 3 + (size_t)i];
        valid &= index < list->vertex_count;
        vertices[i] = (size_t)image * list->image_stride + index;
    }
    return valid;
}

/* A triangle as one pixel sees it. Each vector holds one coordinate of the three vertices. */
typedef struct rs_pixel_triangle {
    rs_vec3 x, y; /* from the pixel's centre, in pixels, times w */
    rs_vec3 z, w;
    rs_vec2 center, half_size; /* the pixel's centre as (x, y) / w, and half the image in pixels */
} rs_pixel_triangle;

RS_SHARED rs_pixel_triangle rs_triangle_from(const rs_batch *batch, rs_pixel at, rs_vec4 a,
                                             rs_vec4 b, rs_vec4 c) {
    rs_pixel_triangle seen;
    seen.half_size = rs_v2(0.5F * (float)batch->width, 0.5F * (float)batch->height);
    const float column = (float)at.x + 0.5F - seen.half_size.x,
                row = (float)at.y + 0.5F - seen.half_size.y;
    seen.center = rs_v2(column / seen.half_size.x, row / seen.half_size.y);
    seen.z = rs_v3(a.z, b.z, c.z);
    seen.w = rs_v3(a.w, b.w, c.w);
    seen.x =
        rs_scale(rs_add_scaled(rs_v3(a.x, b.x, c.x), seen.w, -seen.center.x), seen.half_size.x);
    seen.y =
        rs_scale(rs_add_scaled(rs_v3(a.y, b.y, c.y), seen.w, -seen.center.y), seen.half_size.y);
    return seen;
}

RS_SHARED rs_pixel_triangle rs_load_triangle(const rs_batch *batch, const rs_clip_mesh *mesh,
                                             rs_pixel at, const size_t vertices[3]) {
    return rs_triangle_from(batch, at, mesh->positions[vertices[0]], mesh->positions[vertices[1]],
                            mesh->positions[vertices[2]]);
}

/* Each is the function of the edge opposite a vertex, and is proportional to that vertex's
 * perspective-correct barycentric. */
typedef struct rs_edge_functions {
    rs_vec3 at, per_x, per_y; /* at the pixel's centre, and their change over a pixel */
} rs_edge_functions;

RS_SHARED rs_edge_functions rs_edge_functions_of(const rs_pixel_triangle *seen) {
    const rs_edge_functions edges = {rs_cross(seen->x, seen->y), rs_cross(seen->y, seen->w),
                                     rs_cross(seen->w, seen->x)};
    return edges;
}

/* From a gradient to the edge functions, that to the three clip-space positions. */
RS_SHARED void rs_edge_functions_backward(const rs_pixel_triangle *seen,
                                          const rs_edge_functions *grad, rs_vec4 to_positions[3]) {
    const rs_vec3 x = rs_scale(rs_add(rs_cross(seen->y, grad->at), rs_cross(grad->per_y, seen->w)),
                               seen->half_size.x);
    const rs_vec3 y = rs_scale(rs_add(rs_cross(grad->at, seen->x), rs_cross(seen->w, grad->per_x)),
                               seen->half_size.y);
    rs_vec3 w = rs_add(rs_cross(grad->per_x, seen->y), rs_cross(seen->x, grad->per_y));
    w = rs_add_scaled(rs_add_scaled(w, x, -seen->center.x), y, -seen->center.y);
    to_positions[0] = rs_v4(x.x, y.x, 0, w.x);
    to_positions[1] = rs_v4(x.y, y.y, 0, w.y);
    to_positions[2] = rs_v4(x.z, y.z, 0, w.z);
}

RS_SHARED float rs_sum3(rs_vec3 v) {
    return v.x + v.y + v.z;
}

/* 1 / value, or 0 where that is not finite: a triangle with no area then gives zeros, not NaN. */
RS_SHARED float rs_inverse_or_zero(float value) {
    return fabsf(value) > 1e-37F ? 1 / value : 0;
}

#endif
