/* The raster stage on the CPU. A thread owns a band of rows, so it draws without atomics. */
#include "device/cpu/bands.h"
#include "device/cpu/passes.h"
#include "kernels/material/alpha_test.h"
#include "kernels/raster/edges.h"

_Static_assert((int)RS_BAND <= (int)RS_TILE, "edge equations are right over one tile at most");

/* Some strips of RS_LANES columns, from a block's top-left pixel, which `keys` points to. The keys
 * are chosen by masks, as a condition would become a slow masked store. */
RS_BULKY void draw_strips(const rs_target *target, const rs_edges *restrict edges, int32_t width,
                          int32_t height, uint64_t *restrict keys) {
    for (int32_t first = 0; first < width; first += RS_LANES) {
        if (!rs_edges_may_cover(edges, (rs_rect){first, 0, first + RS_LANES, height})) continue;
        for (int32_t row = 0; row < height; row++) {
            uint64_t *own = keys + (ptrdiff_t)row * target->width + first;
            RS_IN_LANES
            for (int32_t lane = 0; lane < RS_LANES; lane++) {
                const int32_t covered = -(int32_t)rs_edges_cover(edges, first + lane, row);
                const uint64_t key =
                    rs_key_at(target, edges, first + lane, row) & (uint64_t)covered;
                const uint64_t held = own[lane], wins = key > held ? UINT64_MAX : 0;
                own[lane] = (key & wins) | (held & ~wins);
            }
        }
    }
}

/* `block` is within the triangle's box, and no larger than a tile. `mask` is NULL if it is opaque.
 */
RS_SHARED void draw_block(const rs_raster_args *raster, const rs_triangle *triangle,
                          const rs_mask *mask, rs_rect block, int32_t sample) {
    const rs_target *target = &raster->target;
    const rs_edges edges = rs_edges_at(target, triangle, block.left, block.top, sample, false);
    const int32_t width = block.right - block.left, height = block.bottom - block.top;
    const rs_pixel corner = {block.left, block.top, rs_view_of(&target->layout, triangle->tag)};
    uint64_t *keys = rs_key_slot(target, corner, sample);
    /* A strip may pass the box, where it covers nothing, but not the end of the row. */
    const int32_t room = (target->width - block.left) / RS_LANES * RS_LANES;
    const int32_t done = mask ? 0 : rs_imin(width, room);
    if (done) draw_strips(target, &edges, done, height, keys);
    for (int32_t row = 0; done < width && row < height; row++) {
        if (!rs_edges_may_cover(&edges, (rs_rect){done, row, width, row + 1})) continue;
        for (int32_t column = done; column < width; column++) {
            uint64_t *own = &keys[row * target->width + column];
            const bool covered = rs_edges_cover(&edges, column, row);
            const uint64_t key = rs_key_at(target, &edges, column, row);
            if (mask && raster->counts_hits) {
                *own += covered;
            } else if (covered & (key > *own) &&
                       (!mask || rs_mask_keeps(target, mask, block.left + column, block.top + row,
                                               sample, key))) {
                *own = key;
            }
        }
    }
}

/* `draw` is NULL for opaque triangles. */
RS_SHARED void draw_triangle(const rs_raster_args *raster, const rs_draw *draw,
                             const rs_triangle *triangle, rs_rect band) {
    const rs_target *target = &raster->target;
    if (rs_rect_is_empty(rs_rect_overlap(rs_pixel_box(target, triangle), band))) return;
    rs_mask mask;
    if (draw) rs_mask_load(draw, triangle->tag, &mask);
    for (int32_t sample = 0; sample < target->positions; sample++) {
        for (rs_rect box = rs_rect_overlap(rs_sample_box(target, triangle, sample), band);
             !rs_rect_is_empty(box); box.left += RS_TILE) {
            const rs_rect block = {box.left, box.top, rs_imin(box.right, box.left + RS_TILE),
                                   box.bottom};
            draw_block(raster, triangle, draw ? &mask : NULL, block, sample);
        }
    }
}

RS_SHARED void draw_band(const rs_raster_args *shared, const rs_draw *draw, uint32_t band) {
    const rs_raster_args raster = *shared; /* a copy, which writes to the keys cannot alias */
    const rs_rect pixels = rs_band_pixels(&raster.target, band);
    rs_band_cursor cursor = {band, 0, 0};
    for (const rs_triangle *listed; (listed = rs_next_in_band(&raster, &cursor));) {
        const rs_triangle triangle = *listed;
        draw_triangle(&raster, draw, &triangle, pixels);
    }
}

RS_CPU_HOT static void draw_opaque(const void *raster, uint32_t first, uint32_t end) {
    for (uint32_t band = first; band < end; band++) draw_band(raster, NULL, band);
}

RS_CPU_HOT static void draw_masked(const void *arguments, uint32_t first, uint32_t end) {
    const rs_masked_args *masked = arguments;
    for (uint32_t band = first; band < end; band++) draw_band(&masked->raster, &masked->draw, band);
}

void rs_cpu_bands(rs_cpu_threads *threads, const void *arguments) {
    rs_cpu_for(threads, draw_opaque, arguments, rs_bands_to_draw(arguments), 1);
}

void rs_cpu_masked_bands(rs_cpu_threads *threads, const void *arguments) {
    const rs_masked_args *masked = arguments;
    rs_cpu_for(threads, draw_masked, masked, rs_bands_to_draw(&masked->raster), 1);
}
