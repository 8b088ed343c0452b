/* Transparency on the CPU. A thread takes a band of rows, and halves it until a part's fragments
 * fit a small A-buffer. It shades those together, and then sorts and blends each pixel's. */
#include "kernels/rop/blend.h"

#include <stdlib.h>

#include "base/memory.h"
#include "device/cpu/bands.h"
#include "device/cpu/shade.h"
#include "kernels/geometry/lens/assemble.h"

enum {
    CACHED_FRAGMENTS = 1 << 14,
    /* A part of up to so many pixels may hold more, so that each triangle still fills a packet. */
    FEW_PIXELS = 16,
    MOST_FRAGMENTS = 1 << 20, /* unless they are all in one pixel */
    MOST_PIXELS = 64 * RS_BAND,
    INDEX_SHIFT = RS_MAX_SAMPLES /* a sorted fragment carries its index above its mask of samples */
};

typedef struct listed_triangle {
    const rs_triangle *triangle;
    uint64_t key; /* at the centre of the part */
} listed_triangle;

typedef struct a_buffer_node {
    rs_blended_fragment fragment;
    const rs_triangle *triangle;
    uint32_t next; /* the pixel's next node, plus one; or 0 */
} a_buffer_node;

typedef struct band_task {
    const rs_blend_args *blend;
    const rs_target *target;
    uint32_t view;
    RS_LIST(listed_triangle) triangles;
    RS_LIST(a_buffer_node) nodes;
    RS_LIST(rs_shading_point) points; /* of each node */
    RS_LIST(rs_blended_fragment) sorted;
    uint32_t heads[MOST_PIXELS];
} band_task;

static int farthest_first(const void *a, const void *b) {
    const uint64_t left = ((const listed_triangle *)a)->key,
                   right = ((const listed_triangle *)b)->key;
    return (left > right) - (left < right);
}

/* ---- Through a lens, where a queued triangle only names its shape --------------------------- */

RS_BULKY rs_view_shape shape_of(const band_task *task, const rs_triangle *entry) {
    const rs_cull_args *cull = &task->blend->geometry.cull;
    return rs_shape_of_entry(&cull->draw, &cull->state, entry);
}

RS_BULKY rs_blended_fragment fragment_of_shape(const band_task *task, const rs_view_shape *shape,
                                               rs_pixel at, uint32_t wanted) {
    return rs_shape_fragment_at(task->target, shape, at, wanted);
}

RS_BULKY bool shape_may_cover(const band_task *task, const rs_triangle *entry, rs_rect pixels) {
    if (rs_rect_area(pixels) <= FEW_PIXELS) return true;
    const rs_view_shape shape = shape_of(task, entry);
    const rs_silhouette silhouette = rs_silhouette_of(task->target, &shape);
    const int level = rs_rect_area(pixels) > MOST_PIXELS ? RS_CONES_OF_TILES : RS_CONES_OF_REGIONS;
    return rs_meets_pixels(task->target, &silhouette, task->view, level, pixels);
}

/* ---- Either way ----------------------------------------------------------------------------- */

RS_SHARED uint64_t key_in_middle(const band_task *task, const rs_triangle *triangle, rs_rect part) {
    const int32_t x = part.left + part.right, y = part.top + part.bottom;
    if (!rs_has_lens(task->target))
        return rs_triangle_key(task->target, triangle, x * (RS_PIXEL / 2), y * (RS_PIXEL / 2));
    const rs_view_shape shape = shape_of(task, triangle);
    const rs_pixel_ray ray = rs_central_ray(task->target, rs_pixel_at(task->view, x / 2, y / 2));
    return rs_key(&task->target->layout, rs_rough_depth(&shape, ray.center), shape.tag);
}

RS_SHARED rs_blended_fragment fragment_of(const band_task *task, const rs_triangle *triangle,
                                          rs_pixel at, uint32_t wanted) {
    if (!rs_has_lens(task->target))
        return rs_blended_fragment_at(task->target, triangle, at, wanted);
    const rs_view_shape shape = shape_of(task, triangle);
    return fragment_of_shape(task, &shape, at, wanted);
}

/* Farthest first, so that each pixel's list mostly comes out nearest first. */
RS_CPU_HOT static void rasterize(band_task *task, rs_rect part, size_t triangles) {
    const rs_target target = *task->target;
    listed_triangle *listed = task->triangles.items;
    for (size_t i = 0; i < triangles; i++)
        listed[i].key = key_in_middle(task, listed[i].triangle, part);
    qsort(listed, triangles, sizeof *listed, farthest_first);
    memset(task->heads, 0, (size_t)rs_rect_area(part) * sizeof *task->heads);
    const bool lens = rs_has_lens(&target);
    rs_view_shape shape = {0};
    uint32_t count = 0;
    for (size_t i = 0; i < triangles; i++) {
        const rs_triangle triangle = *listed[i].triangle;
        const rs_rect box = rs_rect_overlap(rs_pixel_box(&target, &triangle), part);
        if (lens) shape = shape_of(task, listed[i].triangle);
        for (int32_t y = box.top; y < box.bottom; y++) {
            if (!lens && !rs_may_cover(&triangle, (rs_rect){box.left, y, box.right, y + 1}))
                continue;
            for (int32_t x = box.left; x < box.right; x++) {
                const rs_pixel at = rs_pixel_at(task->view, x, y);
                const rs_blended_fragment fragment =
                    lens ? fragment_of_shape(task, &shape, at, UINT32_MAX)
                         : rs_blended_fragment_at(&target, &triangle, at, UINT32_MAX);
                if (!fragment.samples) continue;
                uint32_t *head =
                    &task->heads[(y - part.top) * (part.right - part.left) + x - part.left];
                task->nodes.items[count] = (a_buffer_node){fragment, listed[i].triangle, *head};
                task->points.items[count].key = triangle.tag;
                task->points.items[count].at = rs_centroid(&target, x, y, fragment.samples);
                *head = ++count;
            }
        }
    }
    task->points.count = count;
}

/* Sorts a pixel's fragments for the `wanted` samples, and blends them. Returns the samples at which
 * the order is in doubt. */
RS_SHARED uint32_t blend_samples(const band_task *task, uint32_t head, rs_pixel at, uint32_t wanted,
                                 const rs_accumulator *blended, uint32_t *count) {
    const bool all = wanted == (1U << task->target->samples) - 1;
    rs_fragment_list list = {task->sorted.items, 1, 0};
    for (uint32_t link = head; link; link = task->nodes.items[link - 1].next) {
        const a_buffer_node *node = &task->nodes.items[link - 1];
        if (!(node->fragment.samples & wanted)) continue;
        rs_blended_fragment *fragment = &list.items[list.count++];
        *fragment = all ? node->fragment : fragment_of(task, node->triangle, at, wanted);
        fragment->samples |= (link - 1) << INDEX_SHIFT;
    }
    rs_sort_fragments(&list);
    rs_keep_nearest(task->blend, at, &list);
    rs_clear_samples(blended, wanted);
    uint32_t unordered = 0;
    for (uint32_t i = 0; i < list.count; i++)
        unordered |=
            rs_blend_under(blended, list.items[i],
                           task->points.items[list.items[i].samples >> INDEX_SHIFT].color, wanted);
    if (all) *count = list.count;
    return unordered;
}

RS_CPU_HOT static void blend_pixels(const band_task *task, rs_rect part) {
    rs_vec4 colors[RS_MAX_SAMPLES];
    uint64_t last_keys[RS_MAX_SAMPLES];
    const rs_accumulator blended = {colors, last_keys, 1};
    const uint32_t all = (1U << task->target->samples) - 1, *head = task->heads;
    for (rs_pixel at = {0, part.top, task->view}; at.y < part.bottom; at.y++) {
        for (at.x = part.left; at.x < part.right; at.x++, head++) {
            if (!*head) continue;
            uint32_t count = 0;
            for (uint32_t unordered = blend_samples(task, *head, at, all, &blended, &count);
                 unordered; unordered &= unordered - 1)
                (void)blend_samples(task, *head, at, unordered & -unordered, &blended, &count);
            rs_resolve_blended(&task->blend->resolve, true, &blended, at);
            rs_keep_blended(task->blend, &blended, at);
            rs_count_blended(task->blend, at, count);
        }
    }
}

/* Moves those of the first `*count` triangles that touch a part to the front, and counts them.
 * Returns a bound on their fragments. */
static size_t select_triangles(band_task *task, rs_rect part, size_t *count) {
    listed_triangle *listed = task->triangles.items;
    size_t selected = 0, fragments = 0;
    for (size_t i = 0; i < *count; i++) {
        const listed_triangle one = listed[i];
        const rs_rect box = rs_rect_overlap(rs_pixel_box(task->target, one.triangle), part);
        if (rs_rect_is_empty(box) ||
            !(rs_has_lens(task->target) ? shape_may_cover(task, one.triangle, box)
                                        : rs_may_cover(one.triangle, box)))
            continue;
        fragments += (size_t)rs_rect_area(box);
        listed[i] = listed[selected];
        listed[selected++] = one;
    }
    *count = selected;
    return fragments;
}

/* False if memory runs out. */
// NOLINTNEXTLINE(misc-no-recursion): each call halves the part
static bool blend_part(band_task *task, rs_rect part, size_t triangles) {
    const size_t fragments = select_triangles(task, part, &triangles);
    const int64_t pixels = rs_rect_area(part);
    if (fragments == 0) return true;
    const size_t room = pixels > FEW_PIXELS ? CACHED_FRAGMENTS : MOST_FRAGMENTS;
    if (pixels > MOST_PIXELS || (pixels > 1 && fragments > room)) {
        rs_rect first = part, second = part;
        if (part.right - part.left >= part.bottom - part.top) {
            first.right = second.left = (part.left + part.right) / 2;
        } else {
            first.bottom = second.top = (part.top + part.bottom) / 2;
        }
        return blend_part(task, first, triangles) && blend_part(task, second, triangles);
    }
    if (fragments > UINT32_MAX >> INDEX_SHIFT || !RS_LIST_RESERVE(&task->nodes, fragments, NULL) ||
        !RS_LIST_RESERVE(&task->points, fragments, NULL) ||
        !RS_LIST_RESERVE(&task->sorted, triangles, NULL))
        return false;
    rasterize(task, part, triangles);
    rs_shade_points(&task->blend->shade, task->points.items, task->points.count);
    blend_pixels(task, part);
    return true;
}

static bool blend_band(band_task *task, uint32_t band) {
    const rs_raster_args *raster = &task->blend->geometry.raster;
    rs_band_cursor cursor = {band, 0, 0};
    size_t count = 0;
    for (const rs_triangle *triangle; (triangle = rs_next_in_band(raster, &cursor));) {
        if (!RS_LIST_RESERVE(&task->triangles, count + 1, NULL)) return false;
        task->triangles.items[count++].triangle = triangle;
    }
    task->view = band / rs_bands_down(task->target);
    return blend_part(task, rs_band_pixels(task->target, band), count);
}

typedef struct blend_loop {
    const rs_blend_args *blend;
    atomic_bool *out_of_memory;
} blend_loop;

static void blend_bands(const void *arguments, uint32_t first, uint32_t end) {
    const blend_loop *loop = arguments;
    band_task task = {.blend = loop->blend, .target = &loop->blend->geometry.raster.target};
    for (uint32_t band = first; band < end; band++)
        if (!blend_band(&task, band)) atomic_store(loop->out_of_memory, true);
    free(task.triangles.items);
    free(task.nodes.items);
    free(task.points.items);
    free(task.sorted.items);
}

void rs_cpu_blend(rs_cpu_threads *threads, const void *arguments) {
    const blend_loop loop = {arguments, &threads->out_of_memory};
    rs_cpu_for(threads, blend_bands, &loop, rs_bands_to_draw(&loop.blend->geometry.raster), 1);
}
