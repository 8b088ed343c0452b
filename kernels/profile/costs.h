/* Work by instance, light and pixel. Like the statistics, these jobs go over a finished run. */
#ifndef RS_PROFILE_COSTS_H
#define RS_PROFILE_COSTS_H

#include "kernels/geometry/lens/assemble.h"
#include "kernels/profile/cost_tables.h"
#include "kernels/profile/shading_cost.h"

enum {
    RS_COST_ITEMS = 1 << 16, /* that share a queue */
    RS_COST_ROW_ITEMS = 32,  /* that share a blended triangle, by rows */
    RS_COST_CLEARED = 1024   /* the words that an item clears */
};

typedef struct rs_cost_args {
    rs_cull_args cull;
    rs_raster_args raster; /* of the blended pass */
    rs_shade_args shade;
    rs_cost_tables tables;
    rs_size blended_queue; /* that holds them all: the CPU has only the medium one */
    bool draws_shadows;    /* the run is of shadow maps, not of the picture */
} rs_cost_args;

/* The tables lie in one block, which starts at `instances` and is a whole number of items long. */
RS_SHARED void rs_clear_costs(const rs_cost_tables *tables, uint32_t item) {
    uint64_t *words = (uint64_t *)tables->instances + (size_t)item * RS_COST_CLEARED;
    for (int i = 0; i < RS_COST_CLEARED; i++) words[i] = 0;
}

/* Columns from `left` up to `right`. */
typedef struct rs_columns {
    int32_t left, right;
} rs_columns;

RS_SHARED void rs_paint(const rs_cost_args *args, rs_columns span, int32_t y, float heat) {
    const rs_target *target = &args->raster.target;
    uint64_t *row =
        args->tables.heat + (size_t)(rs_first_row(target) + y) * ((size_t)target->width + 1);
    rs_atomic_add(row + span.left, (uint64_t)heat);
    rs_atomic_add(row + span.right, 0 - (uint64_t)heat);
}

RS_SHARED void rs_paint_pixel(const rs_cost_args *args, int32_t x, int32_t y, float heat) {
    const rs_columns span = {x, x + 1};
    if (x >= 0 && y >= 0 && rs_in_image(&args->raster.target, x, y)) rs_paint(args, span, y, heat);
}

/* The pixels of the image that a box of screen coordinates touches. */
RS_SHARED rs_rect rs_pixels_touched(const rs_target *target, rs_rect box) {
    const rs_rect pixels = {box.left >> RS_SUBPIXEL_BITS, box.top >> RS_SUBPIXEL_BITS,
                            (box.right >> RS_SUBPIXEL_BITS) + 1,
                            (box.bottom >> RS_SUBPIXEL_BITS) + 1};
    return rs_rect_within(pixels, target->width, target->height);
}

/* The least and greatest x of a triangle between two heights, all in pixels. */
RS_SHARED rs_vec2 rs_extent_between(const rs_triangle *triangle, float top, float bottom) {
    rs_vec2 extent = {1e9F, -1e9F};
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        const float x0 = (float)triangle->x[i] / RS_PIXEL, y0 = (float)triangle->y[i] / RS_PIXEL;
        const float x1 = (float)triangle->x[(i + 1) % 3] / RS_PIXEL,
                    y1 = (float)triangle->y[(i + 1) % 3] / RS_PIXEL;
        const float from = rs_max(rs_min(y0, y1), top), to = rs_min(rs_max(y0, y1), bottom);
        if (y0 == y1 || from > to) continue;
        const float slope = (x1 - x0) / (y1 - y0);
        const float a = x0 + (from - y0) * slope, b = x0 + (to - y0) * slope;
        extent.x = rs_min(extent.x, rs_min(a, b));
        extent.y = rs_max(extent.y, rs_max(a, b));
    }
    return extent;
}

RS_SHARED rs_columns rs_columns_within(const rs_target *target, float left, float right) {
    const rs_columns span = {rs_imax((int32_t)ceilf(left), 0),
                             rs_imin((int32_t)ceilf(right), target->width)};
    return span;
}

/* ---- Geometry and raster -------------------------------------------------------------------- */

/* Returns the number of pixel centres in a triangle, and paints each with `heat`. */
RS_BULKY uint32_t rs_charge_spans(const rs_cost_args *args, const rs_triangle *triangle,
                                  float heat) {
    const rs_target *target = &args->raster.target;
    const rs_rect box = rs_pixels_touched(target, rs_rect_around(triangle->x, triangle->y));
    uint32_t pixels = 0;
    for (int32_t y = box.top; y < box.bottom; y++) {
        const rs_vec2 extent = rs_extent_between(triangle, (float)y + 0.5F, (float)y + 0.5F);
        const rs_columns span = rs_columns_within(target, extent.x - 0.5F, extent.y - 0.5F);
        if (span.left >= span.right) continue;
        pixels += (uint32_t)(span.right - span.left);
        if (heat > 0) rs_paint(args, span, y, heat);
    }
    return pixels;
}

/* The same for all the pieces of a slot, through a pinhole. */
RS_BULKY uint32_t rs_charge_triangle(const rs_cost_args *args, const rs_view_instance *instance,
                                     const rs_vec3 corners[3], float heat) {
    const rs_target *target = &args->raster.target;
    rs_vertex v[3];
    RS_UNROLL
    for (int i = 0; i < 3; i++) v[i] = rs_snap_vertex(target, corners[i]);
    const bool whole = v[0].inside && v[1].inside && v[2].inside;
    rs_polygon polygon;
    rs_vec3 reordered[3] = {corners[0], corners[1], corners[2]};
    if (!whole) rs_clip_triangle(target, reordered, instance->mirrored, &polygon);
    uint32_t pixels = 0;
    RS_ROLLED
    for (int i = 2; i < (whole ? 3 : polygon.count); i++) {
        rs_face face = {v[0], v[1], v[2], 0, instance->mirrored};
        if (!whole) face = rs_fan_face(&polygon, i, 0);
        rs_triangle piece;
        rs_size size;
        if (rs_set_up(&args->raster, &face, instance->two_sided, &piece, &size) == RS_VISIBLE)
            pixels += rs_charge_spans(args, &piece, heat);
    }
    return pixels;
}

RS_BULKY void rs_paint_vertex(const rs_cost_args *args, rs_vec3 projected, float heat) {
    const rs_target *target = &args->raster.target;
    if (rs_has_lens(target)) {
        const rs_rect square = rs_square_of_point(target, rs_optics_in(target, 0), projected, 1);
        if (!rs_rect_is_empty(square))
            rs_paint_pixel(args, square.left / RS_PIXEL, square.top / RS_PIXEL, heat);
        return;
    }
    const rs_vertex vertex = rs_snap_vertex(target, projected);
    if (vertex.inside)
        rs_paint_pixel(args, vertex.x >> RS_SUBPIXEL_BITS, vertex.y >> RS_SUBPIXEL_BITS, heat);
}

/* Strokes, and triangles through a lens, have no spans. Only their visible fragments count. */
RS_SHARED bool rs_has_spans(const rs_target *target, uint8_t primitive) {
    return primitive == RS_PRIMITIVE_TRIANGLE && !rs_has_lens(target);
}

RS_SHARED void rs_charge_cluster(const rs_cost_args *args, rs_cluster_ref ref) {
    const rs_draw *draw = &args->cull.draw;
    const rs_view_instance *instance = &draw->view_instances[ref.view_instance];
    const uint32_t index = ref.view_instance % draw->scene.instance_count;
    const rs_cluster_bvh *bvh = &draw->scene.instances[index].mesh->bvh;
    const uint32_t slots = rs_triangles_in_cluster(bvh, ref.cluster);
    const float *rates = args->tables.rates[instance->pass];
    uint64_t covered = 0;
    RS_ROLLED
    for (uint32_t slot = 0; slot < slots; slot++) {
        rs_vec3 corners[3];
        RS_UNROLL
        for (int i = 0; i < 3; i++) corners[i] = rs_project_corner(instance, ref.cluster, slot, i);
        const uint32_t pixels = rs_has_spans(&draw->target, instance->primitive)
                                    ? rs_charge_triangle(args, instance, corners, 0)
                                    : 0;
        covered += pixels;
        if (!args->tables.paints) continue;
        if (pixels)
            rs_charge_triangle(args, instance, corners,
                               rates[RS_UNIT_RASTER] + rates[RS_UNIT_GEOMETRY] / (float)pixels);
        else
            rs_paint_vertex(args, corners[0], rates[RS_UNIT_GEOMETRY]);
    }
    if (args->tables.paints) return;
    rs_instance_counts *counts = &args->tables.instances[index];
    const bool shadows = args->draws_shadows;
    rs_atomic_add(&counts->units[shadows ? RS_UNIT_SHADOW_GEOMETRY : RS_UNIT_GEOMETRY], slots);
    rs_atomic_add(&counts->units[shadows ? RS_UNIT_SHADOW_RASTER : RS_UNIT_RASTER], covered);
    if (!shadows) rs_atomic_max32(&counts->pass, instance->pass);
}

RS_SHARED void rs_charge_clusters(const rs_cost_args *args, uint32_t item) {
    RS_ROLLED
    for (int i = 0; i < 2 * RS_RENDER_PASSES; i++) {
        const rs_queue *queue = i % 2 ? &args->cull.strokes[i / 2] : &args->cull.clusters[i / 2];
        const uint32_t length = rs_queue_length(queue);
        for (uint32_t index = item; index < length; index += RS_COST_ITEMS)
            rs_charge_cluster(args, ((const rs_cluster_ref *)queue->entries)[index]);
    }
}

/* ---- Shading -------------------------------------------------------------------------------- */

/* Returns the units of all punctual lights. */
RS_SHARED uint32_t rs_charge_lights(const rs_cost_args *args, const rs_hit *hit, bool blended) {
    const rs_shade_args *shade = &args->shade;
    const rs_material_record *material = hit->source.instance->material;
    const rs_vec3 normal = rs_face_normal(&hit->source);
    rs_surface surface;
    memset(&surface, 0, sizeof surface);
    surface.position = rs_hit_from_eye(hit);
    const rs_vec3 to_eye = shade->draw.target.perspective ? rs_scale(surface.position, -1)
                                                          : rs_camera_of(&shade->draw, 0)->backward;
    surface.normal = rs_scale(normal, rs_dot(normal, to_eye) < 0 ? -1.0F : 1.0F);
    const uint32_t each = rs_light_cost(shade, material);
    const rs_light_cell cell = rs_light_cell_of(shade, &surface);
    uint32_t units = 0;
    RS_EACH_LIGHT(i, shade, cell) {
        units += RS_COST_LIGHT_TEST;
        if (!rs_light_is_evaluated(shade, material, &surface, i)) continue;
        units += each;
        if (args->tables.paints) continue;
        rs_light_counts *counts = &args->tables.lights[i];
        rs_atomic_add(blended ? &counts->blended_units : &counts->opaque_units,
                      RS_COST_LIGHT_TEST + each);
        rs_atomic_add(&counts->fragments, 1);
    }
    return units;
}

RS_BULKY void rs_charge_fragment(const rs_cost_args *args, uint64_t key, rs_pixel at,
                                 uint32_t samples) {
    const rs_draw *draw = &args->shade.draw;
    const rs_hit hit = rs_fragment_hit(draw, key, at.x, at.y, samples);
    const rs_instance_record *instance = hit.source.instance;
    const uint8_t pass = hit.source.view_instance->pass;
    const bool lit = rs_is_lit(&args->shade, instance);
    const bool transmits = lit && instance->material->transmits;
    const bool covers = !rs_has_spans(&draw->target, instance->primitive);
    const uint32_t units = rs_material_cost(instance->material, lit) +
                           (lit ? rs_charge_lights(args, &hit, pass == RS_PASS_BLENDED) : 0);
    if (args->tables.paints) {
        const float *rates = args->tables.rates[pass];
        rs_paint_pixel(args, at.x, at.y,
                       (float)units * rates[RS_UNIT_SHADE] + (covers ? rates[RS_UNIT_RASTER] : 0) +
                           (transmits ? rates[RS_UNIT_TRANSMISSION] : 0));
        return;
    }
    rs_instance_counts *counts = &args->tables.instances[hit.source.instance_index];
    rs_atomic_add(&counts->fragments, 1);
    rs_atomic_add(&counts->units[RS_UNIT_SHADE], units);
    if (covers) rs_atomic_add(&counts->units[RS_UNIT_RASTER], 1);
    if (transmits) rs_atomic_add(&counts->units[RS_UNIT_TRANSMISSION], 1);
}

RS_SHARED void rs_charge_pixel(const rs_cost_args *args, uint32_t item) {
    const rs_target *target = &args->raster.target;
    const rs_pixel at = rs_nth_pixel(target, item);
    rs_pixel_ids pixel = rs_load_pixel_ids(target, at);
    for (uint32_t samples; (samples = rs_take_fragment(&pixel)) != 0;)
        rs_charge_fragment(args, *rs_key_slot(target, at, rs_lowest_bit(samples)), at, samples);
}

/* The blended pass is the last, so its triangles are still queued. */
RS_SHARED void rs_charge_blended(const rs_cost_args *args, uint32_t item) {
    const rs_target *target = &args->raster.target;
    const uint32_t length = rs_queue_length(&args->raster.triangles[args->blended_queue]);
    const uint32_t all = (1U << target->samples) - 1;
    const bool lens = rs_has_lens(target);
    for (uint32_t index = item / RS_COST_ROW_ITEMS; index < length;
         index += RS_COST_ITEMS / RS_COST_ROW_ITEMS) {
        const rs_triangle *triangle =
            rs_queued_triangles(&args->raster, args->blended_queue) + index;
        rs_view_shape shape;
        memset(&shape, 0, sizeof shape);
        if (lens) shape = rs_shape_of_entry(&args->cull.draw, &args->cull.state, triangle);
        const rs_rect box =
            rs_pixels_touched(target, lens ? shape.box : rs_rect_around(triangle->x, triangle->y));
        for (int32_t y = box.top + (int32_t)(item % RS_COST_ROW_ITEMS); y < box.bottom;
             y += RS_COST_ROW_ITEMS) {
            rs_columns span = {box.left, box.right};
            if (!lens) { /* with a pixel to spare on each side, for rounding */
                const rs_vec2 extent = rs_extent_between(triangle, (float)y, (float)y + 1);
                span = rs_columns_within(target, extent.x - 2, extent.y + 1);
            }
            for (int32_t x = span.left; x < span.right; x++) {
                const rs_pixel at = rs_pixel_at(0, x, y);
                const rs_blended_fragment fragment =
                    lens ? rs_shape_fragment_at(target, &shape, at, all)
                         : rs_blended_fragment_at(target, triangle, at, all);
                if (fragment.samples)
                    rs_charge_fragment(args, fragment.nearest, at, fragment.samples);
            }
        }
    }
}

#endif
