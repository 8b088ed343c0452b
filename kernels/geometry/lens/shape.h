/* Coverage and depth through a lens: a triangle, line or point in view space, against the ray of a
 * sample. Every path draws through this, so they agree to the bit. */
#ifndef RS_GEOMETRY_LENS_SHAPE_H
#define RS_GEOMETRY_LENS_SHAPE_H

#include "kernels/geometry/lens/bounds.h"
#include "kernels/raster/blended.h"
#include "kernels/raster/small.h"
#include "kernels/scene/tables.h"

typedef struct RS_ALIGNED rs_view_shape {
    rs_rect box; /* on the screen. It is a point's square, and holds any other shape */
    rs_vec3 corners[3];
    float scale; /* of those, by a power of two that keeps their products in range */
    uint64_t tag;
    float reach; /* half a line's width, on the screen */
    uint8_t primitive;
    bool spherical; /* as its optics are */
} rs_view_shape;

/* a.x b.y - a.y b.x, with the right sign (Kahan's difference of products). */
RS_SHARED float rs_exact_area(rs_vec2 a, rs_vec2 b) {
    const float product = a.y * b.x;
    return fmaf(a.x, b.y, -product) + fmaf(-a.y, b.x, product);
}

/* The fill rule: a ray exactly on an edge takes the side of one that is moved a little. */
RS_SHARED float rs_side_of_edge(float area, rs_vec2 from, rs_vec2 to) {
    return area != 0 ? area : from.y != to.y ? from.y - to.y : to.x - from.x;
}

/* A triangle's corners, projected along a ray, and twice the area between the ray and each edge. */
typedef struct rs_ray_view {
    rs_vec2 a, b, c;
    rs_vec3 areas;
} rs_ray_view;

RS_SHARED rs_ray_view rs_view_along(const rs_vec3 corners[3], rs_vec3 ray) {
    const bool level = fabsf(ray.y) < 0.7F;
    const rs_vec3 u = rs_v3(level ? ray.z : 0, level ? 0 : ray.z, level ? -ray.x : -ray.y);
    const rs_vec3 v = rs_fused_cross(ray, u);
    const rs_vec2 a = rs_v2(rs_dot(u, corners[0]), rs_dot(v, corners[0]));
    const rs_vec2 b = rs_v2(rs_dot(u, corners[1]), rs_dot(v, corners[1]));
    const rs_vec2 c = rs_v2(rs_dot(u, corners[2]), rs_dot(v, corners[2]));
    const rs_ray_view view = {
        a, b, c, {rs_exact_area(b, c), rs_exact_area(c, a), rs_exact_area(a, b)}};
    return view;
}

RS_SHARED bool rs_passes_outside(rs_vec3 areas) {
    return (rs_smallest(areas) < 0) & (rs_largest(areas) > 0);
}

RS_SHARED bool rs_is_on_edge(rs_vec3 areas) {
    return rs_smallest(rs_abs(areas)) == 0;
}

RS_SHARED rs_vec3 rs_point_between(const rs_vec3 corners[3], rs_vec3 areas) {
    const rs_vec3 weights = rs_scale(areas, rs_exact_quotient(1, areas.x + areas.y + areas.z));
    return rs_combine(corners[0], corners[1], corners[2], weights);
}

/* Watertight intersection (Woop et al. 2013). Each corner has one projection for all its triangles,
 * and the signs of the areas between them are exact. */
RS_SHARED bool rs_intersect_triangle(const rs_vec3 corners[3], rs_vec3 ray, rs_vec3 *hit) {
    const rs_ray_view view = rs_view_along(corners, ray);
    const rs_vec3 areas = view.areas;
    if (rs_passes_outside(areas)) return false;
    if (rs_is_on_edge(areas)) {
        const rs_vec3 sides = rs_v3(rs_side_of_edge(areas.x, view.b, view.c),
                                    rs_side_of_edge(areas.y, view.c, view.a),
                                    rs_side_of_edge(areas.z, view.a, view.b));
        if (!(rs_smallest(sides) > 0 || rs_largest(sides) < 0)) return false;
    }
    *hit = rs_point_between(corners, areas);
    return rs_dot(*hit, ray) > 0;
}

/* A line is a band of its width, with square ends, as the pinhole around the ray shows it. */
RS_SHARED bool rs_intersect_line(const rs_view_shape *line, const rs_pixel_ray *pixel, rs_vec3 ray,
                                 rs_vec3 *hit) {
    const rs_local_pinhole pinhole = rs_pinhole_around(pixel, ray);
    const rs_vec3 from = line->corners[0], step = rs_sub(line->corners[1], from);
    const rs_vec3 a =
        rs_v3(rs_dot(pinhole.x, from), rs_dot(pinhole.y, from), rs_dot(pinhole.w, from));
    const rs_vec3 d =
        rs_v3(rs_dot(pinhole.x, step), rs_dot(pinhole.y, step), rs_dot(pinhole.w, step));
    const rs_vec3 edge = rs_fused_cross(a, d);
    const float squared = fmaf(edge.x, edge.x, edge.y * edge.y);
    if (!(edge.z * edge.z < line->reach * line->reach * squared)) return false;
    const float along =
        rs_exact_quotient(fmaf(a.y, edge.x, -(a.x * edge.y)), fmaf(d.x, edge.y, -(d.y * edge.x)));
    *hit = rs_add_scaled(from, step, along);
    return along >= 0 && along < 1 && fmaf(d.z, along, a.z) > 0 && rs_dot(*hit, ray) > 0;
}

/* The rays that a shape needs of a pixel. */
RS_SHARED rs_pixel_ray rs_ray_for(const rs_target *target, const rs_view_shape *shape,
                                  rs_pixel at) {
    const bool steps = shape->primitive == RS_PRIMITIVE_LINE ||
                       (shape->primitive == RS_PRIMITIVE_TRIANGLE && target->samples > 1);
    return steps ? rs_ray_of_pixel(target, at) : rs_central_ray(target, at);
}

/* As keys hold it; 0 before the near plane. */
RS_SHARED float rs_depth_of_hit(float scale, bool spherical, rs_vec3 hit) {
    const float distance = spherical ? rs_exact_sqrt(rs_dot(hit, hit)) : hit.z;
    const float depth = rs_exact_quotient(scale, distance);
    return distance >= scale ? depth : 0;
}

RS_SHARED bool rs_box_holds(rs_rect box, int32_t x, int32_t y) {
    return (x >= box.left) & (x < box.right) & (y >= box.top) & (y < box.bottom);
}

/* 0 unless it covers the sample, beyond the near plane. */
RS_SHARED uint64_t rs_shape_key(const rs_target *target, const rs_view_shape *shape,
                                const rs_pixel_ray *pixel, rs_pixel at, int32_t sample) {
    const int32_t dx = rs_sample_x(target, sample), dy = rs_sample_y(target, sample);
    if (!(pixel->exists & rs_box_holds(shape->box, at.x * RS_PIXEL + dx, at.y * RS_PIXEL + dy)))
        return 0;
    const rs_vec3 ray = rs_ray_within(pixel, dx, dy);
    rs_vec3 hit = shape->corners[0];
    if (shape->primitive == RS_PRIMITIVE_TRIANGLE) {
        if (!rs_intersect_triangle(shape->corners, ray, &hit)) return 0;
    } else if (shape->primitive == RS_PRIMITIVE_LINE) {
        if (!rs_intersect_line(shape, pixel, ray, &hit)) return 0;
    }
    const float depth = rs_depth_of_hit(shape->scale, shape->spherical, hit);
    return depth > 0 ? rs_key(&target->layout, depth, shape->tag) : 0;
}

RS_SHARED rs_silhouette rs_silhouette_of(const rs_target *target, const rs_view_shape *shape) {
    if (shape->primitive == RS_PRIMITIVE_POINT)
        return rs_round_silhouette(rs_splat(0), RS_EVERY_DIRECTION, 0);
    const uint32_t view = rs_view_of(&target->layout, shape->tag);
    return rs_silhouette_between(shape->corners, rs_growth_for(target, view, shape->reach));
}

/* Roughly its depth along a direction, by which blended shapes are put in order at first. */
RS_SHARED float rs_rough_depth(const rs_view_shape *shape, rs_vec3 direction) {
    const rs_vec3 *corners = shape->corners;
    const rs_vec3 normal =
        shape->primitive == RS_PRIMITIVE_TRIANGLE
            ? rs_cross(rs_sub(corners[1], corners[0]), rs_sub(corners[2], corners[0]))
            : direction;
    return rs_saturate(shape->scale * rs_dot(normal, direction) / rs_dot(normal, corners[0]));
}

/* As rs_draw_sample. */
RS_SHARED void rs_draw_shape_sample(const rs_raster_args *raster, rs_alpha_test *test,
                                    const void *mask, const rs_view_shape *shape,
                                    const rs_pixel_ray *ray, rs_pixel at, int32_t sample) {
    const rs_target *target = &raster->target;
    const uint64_t key = rs_shape_key(target, shape, ray, at, sample);
    if (!key) return;
    uint64_t *slot = rs_key_slot(target, at, sample);
    if (test && raster->counts_hits) {
        rs_atomic_add(slot, 1);
    } else if (!test ||
               (key > rs_atomic_load(slot) && test(target, mask, at.x, at.y, sample, key))) {
        rs_atomic_max(slot, key);
    }
}

/* The part of a shape that lies in `pixels`, which is at most some thousands of them. `lanes`
 * threads share it. */
RS_SHARED void rs_draw_shape(const rs_raster_args *raster, rs_alpha_test *test, const void *mask,
                             const rs_view_shape *shape, rs_rect pixels, int32_t lane,
                             int32_t lanes) {
    const rs_target *target = &raster->target;
    const uint32_t view = rs_view_of(&target->layout, shape->tag);
    const rs_rect touched = {shape->box.left / RS_PIXEL, shape->box.top / RS_PIXEL,
                             (shape->box.right + RS_PIXEL - 1) / RS_PIXEL,
                             (shape->box.bottom + RS_PIXEL - 1) / RS_PIXEL};
    const rs_rect box = rs_rect_overlap(
        target->samples == 1 ? rs_samples_within(target, shape->box, 0) : touched, pixels);
    if (rs_rect_is_empty(box)) return;
    /* An alpha test waits for memory, so lanes take one sample each. Others take a whole pixel. */
    const int32_t split_bits = test && lanes > 1 ? target->lattice_bits : 0;
    const int32_t width = box.right - box.left, count = width * (box.bottom - box.top);
    const float per_width = rs_reciprocal((float)width);
    RS_ROLLED
    for (int32_t item = lane; item < count << split_bits; item += lanes) {
        const int32_t i = item >> split_bits, row = (int32_t)(((float)i + 0.5F) * per_width);
        const rs_pixel at = rs_pixel_at(view, box.left + i - row * width, box.top + row);
        const rs_pixel_ray ray = rs_ray_for(target, shape, at);
        RS_ROLLED
        for (int32_t sample = item - (i << split_bits); sample < target->samples;
             sample += 1 << split_bits)
            rs_draw_shape_sample(raster, test, mask, shape, &ray, at, sample);
    }
}

/* As rs_blended_fragment_at. */
RS_SHARED rs_blended_fragment rs_shape_fragment_at(const rs_target *target,
                                                   const rs_view_shape *shape, rs_pixel at,
                                                   uint32_t wanted) {
    const rs_pixel_ray ray = rs_ray_for(target, shape, at);
    uint32_t samples = 0, nearest = 0, farthest = UINT32_MAX;
    RS_ROLLED
    for (int32_t i = 0; i < target->samples; i++) {
        const uint64_t key = rs_shape_key(target, shape, &ray, at, i);
        if (!key || key <= *rs_key_slot(target, at, i)) continue;
        samples |= 1U << i;
        if (!(wanted >> i & 1)) continue;
        nearest = rs_umax(nearest, rs_key_high(key));
        farthest = rs_umin(farthest, rs_key_high(key));
    }
    const rs_blended_fragment fragment = {rs_key_with_high(shape->tag, nearest), farthest, samples};
    return fragment;
}

#endif
