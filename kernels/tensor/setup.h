/* From clip-space triangles to the raster stage. Vertices are snapped as their triangles are read:
 * that repeats a few operations, and saves writing every vertex and reading it back. */
#ifndef RS_TENSOR_SETUP_H
#define RS_TENSOR_SETUP_H

#include "kernels/raster/clip.h"
#include "kernels/raster/small.h"
#include "kernels/tensor/mesh.h"

enum { RS_RANGES_PER_RUN = 128 };

typedef struct rs_triangle_range {
    uint32_t first, count;
} rs_triangle_range;

/* The raster stage's arguments, with the layer before when peeling. */
typedef struct rs_peel_args {
    rs_raster_args raster;
    const uint64_t *previous_keys; /* or NULL */
} rs_peel_args;

typedef struct rs_tensor_setup_args {
    rs_peel_args peel;
    rs_clip_mesh mesh;
    uint32_t longest_range;
    bool has_ranges, has_queues;
    rs_triangle_range ranges[RS_RANGES_PER_RUN];
} rs_tensor_setup_args;

RS_LAUNCHER(rs_tensor_setup_launch);
RS_LAUNCHER(rs_peel_medium_launch);
RS_LAUNCHER(rs_peel_tiles_launch);

RS_SHARED rs_triangle_range rs_range_of(const rs_tensor_setup_args *setup, uint32_t view) {
    const rs_triangle_range all = {0, setup->mesh.list.triangle_count};
    return setup->has_ranges ? setup->ranges[view] : all;
}

/* An rs_alpha_test that keeps what is strictly behind the layer before. */
RS_SHARED bool rs_is_behind_previous(const rs_target *target, const void *previous_keys, int32_t x,
                                     int32_t y, int32_t sample, uint64_t key) {
    const rs_key_layout *layout = &target->layout;
    const uint32_t index =
        rs_sample_index(target, rs_pixel_at(rs_view_of(layout, key), x, y), sample);
    return rs_key_depth_bits(layout, key) <
           rs_key_depth_bits(layout, ((const uint64_t *)previous_keys)[index]);
}

/* Depth is (1 - z / w) / 2, and w - z is exact where depths lie closest. A vertex whose w is
 * extreme is not `inside`, and so is rescaled by clipping. */
RS_SHARED rs_vertex rs_snap_homogeneous(int32_t width, int32_t height, rs_vec4 position) {
    const int32_t center_x = width * (RS_PIXEL / 2), center_y = height * (RS_PIXEL / 2);
    const float inverse_w = rs_reciprocal(position.w);
    const float x = position.x * inverse_w, y = position.y * inverse_w;
    rs_vertex vertex;
    vertex.x = rs_snap(x, (float)center_x, center_x);
    vertex.y = rs_snap(y, (float)center_y, center_y);
    vertex.depth = rs_saturate(0.5F * (position.w - position.z) * inverse_w);
    vertex.inside = (position.w > 0x1p-100F) & (position.w < 0x1p100F) &
                    (fabsf(position.z) <= position.w) &
                    (fabsf(x) * (float)center_x <= RS_GUARD_BAND) &
                    (fabsf(y) * (float)center_y <= RS_GUARD_BAND);
    return vertex;
}

RS_SHARED rs_face rs_snap_face(int32_t width, int32_t height, const rs_vec4 *positions,
                               const size_t vertices[3], uint64_t id) {
    const rs_face face = {rs_snap_homogeneous(width, height, positions[vertices[0]]),
                          rs_snap_homogeneous(width, height, positions[vertices[1]]),
                          rs_snap_homogeneous(width, height, positions[vertices[2]]), id, false};
    return face;
}

RS_SHARED bool rs_needs_clipping(const rs_face *face) {
    return !(face->a.inside & face->b.inside & face->c.inside);
}

/* False if an index is out of range. */
RS_SHARED bool rs_load_face(const rs_tensor_setup_args *setup, uint32_t view, uint32_t id,
                            rs_face *face) {
    const rs_target *target = &setup->peel.raster.target;
    size_t vertices[3];
    if (!rs_vertices_of(&setup->mesh.list, view, id, vertices)) return false;
    *face = rs_snap_face(target->width, target->height, setup->mesh.positions, vertices,
                         rs_id_in_view(&target->layout, view, id));
    return true;
}

/* Queues a triangle. If it is tiny, or there is no room, this thread draws it. */
RS_SHARED void rs_send_face(const rs_tensor_setup_args *setup, const rs_face *face) {
    const rs_raster_args *raster = &setup->peel.raster;
    rs_triangle triangle;
    rs_size size;
    if (rs_set_up_face(raster, face, &triangle, &size) != RS_VISIBLE) return;
    if (setup->has_queues && size != RS_SIZE_TINY && rs_queue_triangle(raster, size, &triangle))
        return;
    const rs_rect tiles = rs_tile_box(&raster->target, &triangle);
    for (int32_t y = tiles.top; y < tiles.bottom; y++) {
        for (int32_t x = tiles.left; x < tiles.right; x++) {
            const rs_rect tile = rs_tile_rect(x, y);
            if (!rs_may_cover(&triangle, tile)) continue;
            if (setup->peel.previous_keys) {
                rs_draw_within(raster, rs_is_behind_previous, setup->peel.previous_keys, &triangle,
                               false, tile);
            } else {
                rs_draw_within(raster, NULL, NULL, &triangle, false, tile);
            }
        }
    }
}

/* The planes are z = -w, z = w and the guard band's four. Here d is w. */
RS_SHARED double rs_frustum_distance(const rs_target *target, int plane, rs_clip_vertex v) {
    const int32_t pixels = plane < 4 ? target->width : target->height;
    const double reach = plane < 2 ? 1 : (RS_GUARD_BAND + 2.0) / (pixels * (RS_PIXEL / 2.0));
    const double coordinate = plane < 2 ? v.z : plane < 4 ? v.x : v.y;
    return rs_exact_product(reach, v.d) + (plane % 2 ? coordinate : -coordinate);
}

/* The clamps take up rounding. A vertex that was never cut lands where its neighbours put it. */
RS_SHARED rs_vertex rs_snap_cut(const rs_target *target, rs_clip_vertex v) {
    const double scale = v.d > 0x1p-99 && v.d < 0x1p99 ? 1 : 1 / fmax(v.d, 1e-300);
    const double w = rs_max((float)(v.d * scale), 0x1p-99F);
    const double reach_x = w * ((RS_GUARD_BAND + 4.0) / (target->width * (RS_PIXEL / 2.0)));
    const double reach_y = w * ((RS_GUARD_BAND + 4.0) / (target->height * (RS_PIXEL / 2.0)));
    return rs_snap_homogeneous(target->width, target->height,
                               rs_v4((float)fmin(fmax(v.x * scale, -reach_x), reach_x),
                                     (float)fmin(fmax(v.y * scale, -reach_y), reach_y),
                                     (float)fmin(fmax(v.z * scale, -w), w), (float)w));
}

/* A triangle with a number that is not finite is dropped. */
RS_RARE void rs_clip_and_send(const rs_tensor_setup_args *setup, uint32_t view, uint32_t id) {
    const rs_target *target = &setup->peel.raster.target;
    size_t vertices[3];
    if (!rs_vertices_of(&setup->mesh.list, view, id, vertices)) return;
    rs_clip_vertex buffers[2][RS_CLIP_VERTICES];
    for (int i = 0; i < 3; i++) {
        const rs_vec4 p = setup->mesh.positions[vertices[i]];
        const rs_clip_vertex corner = {p.x, p.y, p.w, p.z};
        if (!(fabs(corner.x) + fabs(corner.y) + fabs(corner.z) + fabs(corner.d) < INFINITY)) return;
        buffers[0][i] = corner;
    }
    int count = 3;
    for (int plane = 0; plane < 6 && count; plane++)
        count = rs_clip_to_plane(target, rs_frustum_distance, plane, buffers[plane % 2], count,
                                 buffers[(plane + 1) % 2]);
    RS_ROLLED
    for (int i = 2; i < count; i++) {
        const rs_face piece = {
            rs_snap_cut(target, buffers[0][0]), rs_snap_cut(target, buffers[0][i - 1]),
            rs_snap_cut(target, buffers[0][i]), rs_id_in_view(&target->layout, view, id), false};
        rs_send_face(setup, &piece);
    }
}

#endif
