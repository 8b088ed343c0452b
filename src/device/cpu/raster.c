/* The raster stage on the CPU. A thread owns a band of rows, so it draws without atomics. */
#include "device/cpu/bands.h"
#include "device/cpu/steps.h"
#include "kernels/raster/small.h"
#include "kernels/raster/veil.h"

_Static_assert((int)RS_BAND <= (int)RS_TILE, "a patch is right over one tile at most");

RS_CPU_HOT static void clear_row(const rs_frame *frame, rs_pixel start) {
    const uint64_t empty = rs_empty_key(frame, start.view);
    const int32_t width = frame->width;
    for (int32_t sample = 0; sample < frame->samples; sample++) {
        uint64_t *keys = &frame->keys[rs_sample_index(frame, start, sample)];
        for (int32_t x = 0; x < width; x++) keys[x] = empty;
    }
    if (frame->first_veils)
        memset(&frame->first_veils[rs_pixel_index(frame, start)], 0,
               (size_t)width * sizeof(uint32_t));
}

void rs_cpu_clear(const void *run, uint32_t first, uint32_t end) {
    const rs_frame *frame = ((const rs_cpu_run *)run)->frame;
    for (uint32_t row = first; row < end; row++) clear_row(frame, rs_cpu_row_start(frame, row));
}

/* Some strips of RS_LANES columns, from a patch's top-left pixel, which `keys` points to. The keys
 * are chosen by masks, as a condition would become a slow masked store. */
RS_BULKY void draw_strips(const rs_frame *frame, const rs_edges *restrict edges, int32_t width,
                          int32_t height, uint64_t *restrict keys) {
    for (int32_t first = 0; first < width; first += RS_LANES) {
        if (!rs_edges_may_cover(edges, (rs_rect){first, 0, first + RS_LANES, height})) continue;
        for (int32_t row = 0; row < height; row++) {
            uint64_t *own = keys + (ptrdiff_t)row * frame->width + first;
            RS_IN_LANES
            for (int32_t lane = 0; lane < RS_LANES; lane++) {
                const int32_t covered = -(int32_t)rs_edges_cover(edges, first + lane, row);
                const uint64_t key = rs_key_at(frame, edges, first + lane, row) & (uint64_t)covered;
                const uint64_t held = own[lane], wins = key > held ? UINT64_MAX : 0;
                own[lane] = (key & wins) | (held & ~wins);
            }
        }
    }
}

/* `block` is within the triangle's box, and no larger than a tile. */
RS_SHARED void draw_block(const rs_frame *frame, rs_render_pass pass, const rs_triangle *triangle,
                          const rs_mask *mask, rs_rect block, int32_t sample) {
    const rs_edges edges = rs_edges_at(frame, triangle, block.left, block.top, sample, false);
    const int32_t width = block.right - block.left, height = block.bottom - block.top;
    const rs_pixel corner = {block.left, block.top, rs_view_of(frame, triangle->tag)};
    uint64_t *keys = &frame->keys[rs_sample_index(frame, corner, sample)];
    /* A strip may pass the box, where it covers nothing, but not the end of the row. */
    const int32_t room = (frame->width - block.left) / RS_LANES * RS_LANES;
    const int32_t done = pass == RS_PASS_MASKED ? 0 : rs_imin(width, room);
    if (done) draw_strips(frame, &edges, done, height, keys);
    for (int32_t row = 0; done < width && row < height; row++) {
        if (!rs_edges_may_cover(&edges, (rs_rect){done, row, width, row + 1})) continue;
        for (int32_t column = done; column < width; column++)
            rs_draw_own_sample(frame, pass, &edges, mask, block.left, block.top, sample, column,
                               row, &keys[row * frame->width + column]);
    }
}

RS_SHARED rs_rect first_block(rs_rect box) {
    box.right = rs_imin(box.right, box.left + RS_TILE);
    return box;
}

RS_SHARED void draw_keys(const rs_frame *frame, rs_render_pass pass, const rs_triangle *triangle,
                         rs_rect band) {
    if (rs_rect_is_empty(rs_rect_overlap(rs_pixel_box(frame, triangle), band))) return;
    rs_mask mask;
    rs_mask_load(frame, pass, triangle->tag, &mask);
    for (int32_t sample = 0; sample < frame->samples; sample++)
        for (rs_rect box = rs_rect_overlap(rs_sample_box(frame, triangle, sample), band);
             !rs_rect_is_empty(box); box.left += RS_TILE)
            draw_block(frame, pass, triangle, &mask, first_block(box), sample);
}

/* The veils of a block claim their places together, as all threads share that counter. */
RS_SHARED void draw_veil_block(const rs_frame *frame, const rs_triangle *triangle, uint32_t name,
                               rs_rect block) {
    rs_veil veils[RS_TILE * RS_BAND];
    uint32_t count = 0;
    for (int32_t y = block.top; y < block.bottom; y++) {
        if (!rs_may_cover(triangle, (rs_rect){block.left, y, block.right, y + 1})) continue;
        for (int32_t x = block.left; x < block.right; x++) {
            veils[count] =
                (rs_veil){rs_pack_pixel(x, y), name, rs_visible_samples(frame, triangle, x, y), 0};
            count += veils[count].samples != 0;
        }
    }
    if (count == 0) return;
    uint64_t place = __atomic_fetch_add(&frame->counters->lengths[RS_PASS_BLENDED][RS_QUEUE_VEILS],
                                        count, __ATOMIC_RELAXED);
    if (place + count > frame->capacities[RS_QUEUE_VEILS]) return; /* the run will be done again */
    for (rs_veil *veil = veils; veil < veils + count; veil++) {
        const rs_pixel at = {(int32_t)(veil->pixel & 0xFFFF), (int32_t)(veil->pixel >> 16),
                             rs_view_of(frame, triangle->tag)};
        uint32_t *head = &frame->first_veils[rs_pixel_index(frame, at)];
        veil->next = *head;
        frame->veils[place] = *veil;
        *head = (uint32_t)++place;
    }
}

RS_SHARED void draw_list(const rs_frame *frame, rs_render_pass pass, uint32_t link, rs_rect band) {
    for (; link; link = frame->band_links[link]) {
        const uint32_t name = rs_triangle_handle(RS_QUEUE_MEDIUM, rs_linked_place(link));
        const rs_triangle triangle = *rs_triangle_at(frame, name);
        if (pass != RS_PASS_BLENDED) {
            draw_keys(frame, pass, &triangle, band);
            continue;
        }
        for (rs_rect box = rs_rect_overlap(rs_pixel_box(frame, &triangle), band);
             !rs_rect_is_empty(box); box.left += RS_TILE)
            draw_veil_block(frame, &triangle, name, first_block(box));
    }
}

RS_CPU_HOT static void draw_band(const rs_cpu_run *run, uint32_t index) {
    const rs_frame frame = *run->frame; /* a copy, which writes to the keys cannot alias */
    const uint32_t view = index / rs_bands_down(&frame), band = index % rs_bands_down(&frame);
    const rs_rect pixels = {0, (int32_t)band * RS_BAND, frame.width, (int32_t)(band + 1) * RS_BAND};
    const rs_render_pass pass = run->pass == RS_PASS_LATE ? RS_PASS_OPAQUE : run->pass;
    for (uint32_t level = 0; level < RS_BAND_LEVELS; level++)
        RS_CALL_IN_LAYER(draw_list, &frame, pass,
                         frame.band_heads[rs_band_list(&frame, view, band, level)], pixels);
}

void rs_cpu_bands(const void *run, uint32_t first, uint32_t end) {
    for (uint32_t band = first; band < end; band++) draw_band(run, band);
}
