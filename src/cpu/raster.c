/* The raster stage on the CPU. A thread owns a row of tiles, so large triangles need neither bins
 * nor atomics. */
#include "cpu/steps.h"
#include "raster/small.h"
#include "raster/veil.h"

RS_SHARED void draw_veils(const rs_frame *frame, uint32_t name, rs_rect pixels) {
    const rs_triangle triangle = *rs_named_triangle(frame, name);
    const rs_rect box = rs_rect_overlap(rs_pixel_box(frame, &triangle), pixels);
    for (int32_t y = box.top; y < box.bottom; y++) {
        if (!rs_may_cover(&triangle, (rs_rect){box.left, y, box.right, y + 1})) continue;
        for (int32_t x = box.left; x < box.right; x++) rs_draw_veil(frame, &triangle, name, x, y);
    }
}

RS_CPU_HOT static void draw_medium(const rs_cpu_run *run, size_t batch) {
    const rs_frame frame = *run->frame; /* a copy, which writes to the keys cannot alias */
    for (size_t i = batch * RS_CPU_BATCH; i < rs_cpu_batch_end(run, batch); i++) {
        const rs_triangle *triangle = &frame.triangles[RS_QUEUE_MEDIUM][i];
        if (rs_is_opaque(run->layer)) {
            rs_draw_small(&frame, RS_LAYER_OPAQUE, triangle);
        } else if (run->layer == RS_LAYER_MASKED) {
            rs_draw_small(&frame, RS_LAYER_MASKED, triangle);
        } else {
            draw_veils(&frame, rs_triangle_name(RS_QUEUE_MEDIUM, (uint32_t)i),
                       (rs_rect){0, 0, frame.width, frame.height});
        }
    }
}

void rs_cpu_medium(void *run, size_t batch) {
    draw_medium(run, batch);
}

/* `block` is the part of one tile that is in the triangle's box. */
RS_SHARED void draw_block(const rs_frame *frame, rs_layer layer, const rs_triangle *triangle,
                          const rs_mask *mask, rs_rect block, int32_t sample) {
    const rs_patch patch = rs_patch_at(frame, triangle, block.left, block.top, sample, false);
    const int32_t width = block.right - block.left;
    for (int32_t row = 0; row < block.bottom - block.top; row++) {
        if (!rs_patch_may_cover(&patch, (rs_rect){0, row, width, row + 1})) continue;
        const rs_pixel first = {block.left, block.top + row, rs_view_of(frame, triangle->tag)};
        uint64_t *keys = &frame->keys[rs_sample_index(frame, first, sample)];
        for (int32_t column = 0; column < width; column++)
            rs_draw_own_sample(frame, layer, &patch, mask, block.left, block.top, sample, column,
                               row, &keys[column]);
    }
}

RS_SHARED void draw_in_row(const rs_frame *frame, rs_layer layer, uint32_t name, uint32_t view,
                           int32_t tile_y) {
    const rs_triangle *triangle = rs_named_triangle(frame, name);
    if (rs_view_of(frame, triangle->tag) != view) return;
    const rs_rect tiles = rs_tile_box(frame, triangle);
    if (tile_y < tiles.top || tile_y >= tiles.bottom) return;
    rs_mask mask;
    rs_mask_load(frame, layer, triangle->tag, &mask);
    for (int32_t tile_x = tiles.left; tile_x < tiles.right; tile_x++) {
        const rs_rect tile = rs_tile_rect(tile_x, tile_y);
        if (!rs_may_cover(triangle, tile)) continue;
        if (layer == RS_LAYER_BLENDED) {
            draw_veils(frame, name, tile);
            continue;
        }
        for (int32_t sample = 0; sample < frame->samples; sample++) {
            const rs_rect block = rs_rect_overlap(rs_sample_box(frame, triangle, sample), tile);
            if (!rs_rect_is_empty(block)) draw_block(frame, layer, triangle, &mask, block, sample);
        }
    }
}

RS_CPU_HOT static void draw_tile_row(const rs_cpu_run *run, uint32_t row) {
    const rs_frame frame = *run->frame;
    const uint32_t view = row / (uint32_t)frame.tiles_y;
    const int32_t tile_y = (int32_t)row % frame.tiles_y;
    for (rs_queue queue = RS_QUEUE_LARGE; queue <= RS_QUEUE_HUGE; queue++) {
        const uint32_t length = rs_queue_length(&frame, run->layer, queue);
        for (uint32_t i = 0; i < length; i++)
            RS_CALL_IN_LAYER(draw_in_row, &frame, run->layer, rs_triangle_name(queue, i), view,
                             tile_y);
    }
}

void rs_cpu_tile_row(void *run, size_t row) {
    draw_tile_row(run, (uint32_t)row);
}
