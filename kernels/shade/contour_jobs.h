/* Creases, outlines and eye-dome lighting. Each darkens shaded fragments by what the samples
 * around them show. An item is a pixel. */
#ifndef RS_SHADE_CONTOUR_JOBS_H
#define RS_SHADE_CONTOUR_JOBS_H

#include "kernels/core/job.h"
#include "kernels/geometry/point_size.h"
#include "kernels/scene/screen_space.h"
#include "kernels/shade/surface.h"

#define RS_CREASE_COSINE 0.866F /* 30 degrees */
#define RS_INK 0.06F            /* the share of its light that a sample on an edge keeps */

typedef struct rs_contour_args {
    rs_draw draw;
    rs_draw_state state;
    rs_fragment *fragments;
    int32_t edge_width; /* in pixels */
    bool all_points;    /* get eye-dome lighting, and not only those that have no colours */
} rs_contour_args;

/* A pixel past the image's side is the last one before it. */
RS_SHARED rs_pixel rs_pixel_beside(const rs_target *target, rs_pixel at, int32_t dx, int32_t dy) {
    return rs_pixel_at(at.view, rs_imin(rs_imax(at.x + dx, 0), target->width - 1),
                       rs_imin(rs_imax(at.y + dy, 0), target->height - 1));
}

/* ---- Edges ---------------------------------------------------------------------------------- */

typedef struct rs_edge_point {
    rs_vec3 position, normal, face_normal;
    bool on_triangle;
} rs_edge_point;

RS_BULKY rs_edge_point rs_edge_point_at(const rs_draw *draw, rs_pixel at, int32_t sample) {
    const rs_target *target = &draw->target;
    const rs_hit hit = rs_hit_at(draw, *rs_key_slot(target, at, sample),
                                 at.x * RS_PIXEL + rs_sample_x(target, sample),
                                 at.y * RS_PIXEL + rs_sample_y(target, sample));
    const rs_vec3 normal = rs_scale(rs_front_normal(&hit), rs_facing(&hit));
    const rs_vec3 face = rs_face_normal(&hit.source);
    const rs_edge_point point = {rs_hit_from_eye(&hit), normal,
                                 rs_dot(face, normal) < 0 ? rs_scale(face, -1) : face,
                                 hit.source.instance->primitive == RS_PRIMITIVE_TRIANGLE};
    return point;
}

/* Normals part at a crease. At a step, each point lies on one side of the other's plane, by more
 * than `least`; on a curve, both lie under or both over. */
RS_SHARED bool rs_has_edge_between(const rs_edge_point *a, const rs_edge_point *b, float least) {
    if (!a->on_triangle || !b->on_triangle) return false;
    const rs_vec3 step = rs_sub(b->position, a->position);
    const float over_a = rs_dot(a->face_normal, step), under_b = rs_dot(b->face_normal, step);
    return rs_dot(a->normal, b->normal) < RS_CREASE_COSINE || rs_min(over_a, under_b) > least ||
           rs_max(over_a, under_b) < -least;
}

/* Whether an edge passes near a sample along the axis (dx, dy). An outline against the background
 * lies within the surface; any other edge has half of its width on either side. */
RS_SHARED bool rs_is_near_edge(const rs_contour_args *args, rs_pixel at, int32_t sample, int32_t dx,
                               int32_t dy) {
    const rs_target *target = &args->draw.target;
    const rs_key_layout *layout = &target->layout;
    const int32_t width = args->edge_width, ahead = (width + 1) / 2, behind = width - ahead;
    const uint64_t own = *rs_key_slot(target, at, sample);
    const uint64_t next =
        *rs_key_slot(target, rs_pixel_beside(target, at, dx * width, dy * width), sample);
    const uint64_t last =
        *rs_key_slot(target, rs_pixel_beside(target, at, -dx * width, -dy * width), sample);
    if (!rs_key_id(layout, next) || !rs_key_id(layout, last))
        return args->draw.scene
                   .instances[rs_instance_with_id(&args->draw.scene, rs_key_id(layout, own))]
                   .primitive == RS_PRIMITIVE_TRIANGLE;

    /* Depth is linear over a plane, which rules out most samples without their triangles. */
    const float depth = rs_key_depth(layout, own),
                per_pixel = rs_depth_per_pixel(&args->draw, at, depth);
    const float bend = rs_key_depth(layout, next) + rs_key_depth(layout, last) - 2 * depth;
    if (fabsf(bend) < 0.03F * per_pixel * (float)width) return false;

    const rs_pixel from = rs_pixel_beside(target, at, -dx * behind, -dy * behind);
    const rs_pixel to = rs_pixel_beside(target, at, dx * ahead, dy * ahead);
    const uint64_t first = rs_key_id(layout, *rs_key_slot(target, from, sample));
    const uint64_t second = rs_key_id(layout, *rs_key_slot(target, to, sample));
    if (!first || !second || first == second) return false;
    const float d_per_pixel = target->perspective ? per_pixel / depth / depth : per_pixel;
    const rs_edge_point a = rs_edge_point_at(&args->draw, from, sample),
                        b = rs_edge_point_at(&args->draw, to, sample);
    return rs_has_edge_between(
        &a, &b, 0.5F * d_per_pixel * rs_camera_of(&args->draw, at.view)->distance_per_d);
}

RS_SHARED void rs_draw_edges(const rs_contour_args *args, uint32_t item) {
    const rs_target *target = &args->draw.target;
    const rs_pixel at = rs_nth_pixel(target, item);
    for (int32_t nth = 0;; nth++) {
        rs_fragment *fragment = &args->fragments[rs_sample_index(target, at, nth)];
        int32_t inked = 0;
        for (uint32_t samples = fragment->samples; samples; samples &= samples - 1) {
            bool near = false;
            RS_ROLLED
            for (int32_t axis = 0; axis < 2 && !near; axis++)
                near = rs_is_near_edge(args, at, rs_lowest_bit(samples), 1 - axis, axis);
            inked += near;
        }
        if (inked) {
            /* Samples are averaged after encoding, which is about a square root. */
            const float kept =
                rs_mix(1, sqrtf(RS_INK), (float)inked / (float)rs_bit_count(fragment->samples));
            fragment->light = rs_scale(fragment->light, kept * kept);
        }
        if (!fragment->later_samples) return;
    }
}

/* ---- Eye-dome lighting ---------------------------------------------------------------------- */

/* Boucheny, Interactive Scientific Visualization of Large Datasets, 2009: a point is darker by how
 * steeply its neighbours rise towards the eye. Those at the upper left weigh more, as if the light
 * came from there. `size` is the point's, in pixels. */
RS_SHARED float rs_eye_dome_shade(const rs_draw *draw, rs_pixel at, int32_t sample, float size) {
    const rs_target *target = &draw->target;
    const float depth = rs_key_depth(&target->layout, *rs_key_slot(target, at, sample));
    const float per_pixel = rs_depth_per_pixel(draw, at, depth), diagonal = 0.7071F;
    float response = 0;
    RS_ROLLED
    for (int ring = 1; ring <= RS_EYE_DOME_RINGS; ring++) {
        const float radius = (float)ring * size;
        const int32_t straight = (int32_t)(radius + 0.5F),
                      slant = (int32_t)fmaf(radius, diagonal, 0.5F);
        const float to_slope = 1 / (per_pixel * radius);
        RS_UNROLL
        for (int i = 0; i < 9; i++) {
            const int32_t x = i % 3 - 1, y = i / 3 - 1, reach = x && y ? slant : straight;
            if (!x && !y) continue;
            const uint64_t key =
                *rs_key_slot(target, rs_pixel_beside(target, at, x * reach, y * reach), sample);
            const float slope = (rs_key_depth(&target->layout, key) - depth) * to_slope;
            const float weight = 1 - 0.4F * (float)(x + y) * (x && y ? diagonal : 1);
            if (rs_key_id(&target->layout, key))
                response = fmaf(weight, rs_clamp(slope, 0, 4), response);
        }
    }
    const float mean = response * (1.0F / (8 * RS_EYE_DOME_RINGS));
    return 1 / fmaf(mean, fmaf(mean, 3, 2.5F), 1);
}

RS_SHARED void rs_eye_dome(const rs_contour_args *args, uint32_t item) {
    const rs_target *target = &args->draw.target;
    const rs_pixel at = rs_nth_pixel(target, item);
    for (int32_t nth = 0;; nth++) {
        rs_fragment *fragment = &args->fragments[rs_sample_index(target, at, nth)];
        if (!fragment->samples) return;
        const int32_t sample = rs_lowest_bit(fragment->samples);
        const rs_source source = rs_source_of(&args->draw, *rs_key_slot(target, at, sample));
        if (source.instance->primitive == RS_PRIMITIVE_POINT &&
            (args->all_points || rs_is_featureless(source.mesh->colors || source.mesh->normals,
                                                   source.instance->material))) {
            const int32_t reach =
                rs_point_reach(target, &args->state, source.view_instance,
                               rs_project(source.view_instance, source.positions[0]));
            const float size = rs_max((float)reach * (2.0F / RS_PIXEL), 1);
            fragment->light =
                rs_scale(fragment->light, rs_eye_dome_shade(&args->draw, at, sample, size));
        }
        if (!fragment->later_samples) return;
    }
}

RS_JOB(draw_edges, rs_contour_args)
RS_JOB(eye_dome, rs_contour_args)

#endif
