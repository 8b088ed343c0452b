#include "render/workspace.h"

#include "device/cpu/bands.h"
#include "kernels/profile/statistics.h"

enum {
    MAX_QUEUE_LENGTH = 1 << 28, /* times the samples, it fits 32 bits */
    MAX_VEILS = INT32_MAX,
    FIRST_TRIANGLES = 1 << 17,
    FIRST_CLUSTERS = 1 << 20,
    FIRST_BIN = 256,
    /* A tile whose bin overflows reads the whole large queue instead. That is slower but right,
     * so bins need not grow without bound. */
    MAX_BIN_ENTRIES = 1 << 27
};

static uint32_t larger(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static uint32_t at_most(uint64_t value, uint32_t limit) {
    return value < limit ? (uint32_t)value : limit;
}

static uint32_t largest_bin(const rs_frame *frame) {
    return MAX_BIN_ENTRIES / rs_tile_count(frame);
}

static void choose_capacities(const rs_workspace *space, const rs_heap *heap,
                              const rs_resident *resident, rs_frame *frame) {
    const uint64_t clusters = resident->clusters * frame->views;
    for (int queue = 0; queue < RS_QUEUE_COUNT; queue++) {
        uint32_t first = queue == RS_QUEUE_VEILS ? rs_pixel_count(frame)
                         : queue >= RS_QUEUE_CLUSTERS
                             ? at_most(clusters, FIRST_CLUSTERS)
                             : at_most(clusters * RS_CLUSTER_TRIANGLES, FIRST_TRIANGLES);
        if (heap->queue_capacity) first = at_most(heap->queue_capacity, MAX_QUEUE_LENGTH);
        frame->capacities[queue] = larger(first, space->capacities[queue]);
    }
    const uint32_t first = heap->queue_capacity ? heap->queue_capacity : FIRST_BIN;
    frame->bin_capacity = at_most(larger(first, space->bin_capacity), largest_bin(frame));
}

#define TAKE(array, count) ((array) = rs_pool_take(pool, count, sizeof *(array)))

static void lay_out(rs_pool *pool, bool bins_tiles, rs_frame *frame) {
    const size_t pixels = rs_pixel_count(frame), samples = pixels * (size_t)frame->samples;
    const size_t tiles = rs_tile_count(frame), views = frame->views;
    pool->used = 0;
    /* The frame may be a copy of another, and a buffer that it does not get must read as absent. */
    memset(&frame->counters, 0, sizeof *frame - offsetof(rs_frame, counters));
    TAKE(frame->keys, samples + 1); /* they are cleared in pairs */
    if (rs_has_color(frame)) TAKE(frame->fragments, samples);
    if (frame->guess) TAKE(frame->pyramid, tiles * RS_HIZ_TEXELS);
    TAKE(frame->counters, 1);
    TAKE(frame->statistics, 1);
    if (views > 1) TAKE(frame->cameras, views);
    TAKE(frame->view_instances, views * frame->scene.instance_count);
    TAKE(frame->light_positions, views * frame->scene.light_count);
    for (int queue = RS_QUEUE_MEDIUM; queue <= RS_QUEUE_HUGE; queue++)
        TAKE(frame->triangles[queue], frame->capacities[queue]);
    if (frame->scene.group_count)
        TAKE(frame->roots[RS_PASS_OPAQUE], frame->capacities[RS_QUEUE_ROOTS]);
    if (frame->guess) TAKE(frame->roots[RS_PASS_LATE], frame->capacities[RS_QUEUE_ROOTS]);
    TAKE(frame->to_clip, frame->capacities[RS_QUEUE_CLIP]);
    for (rs_render_pass pass = 0; pass < RS_RENDER_PASSES; pass++) {
        if (rs_draws_in(frame, frame->scene.passes, pass))
            TAKE(frame->clusters[pass], frame->capacities[RS_QUEUE_CLUSTERS]);
        if (rs_draws_in(frame, frame->scene.stroke_passes, pass))
            TAKE(frame->strokes[pass], frame->capacities[RS_QUEUE_STROKES]);
    }
    if (rs_draws_in(frame, frame->scene.passes, RS_PASS_BLENDED)) {
        TAKE(frame->first_veils, pixels);
        TAKE(frame->veils, frame->capacities[RS_QUEUE_VEILS]);
        TAKE(frame->veil_colors, frame->capacities[RS_QUEUE_VEILS]);
    }
    if (bins_tiles) {
        TAKE(frame->bin_lengths, tiles);
        TAKE(frame->bins, tiles * frame->bin_capacity);
        if (frame->capacities[RS_QUEUE_MEDIUM] >= pixels / RS_PIXELS_PER_BINNED &&
            frame->scene.last_id * views >= pixels / RS_PIXELS_PER_BINNED)
            TAKE(frame->medium_bins, tiles * RS_MEDIUM_BIN);
    } else {
        TAKE(frame->band_heads, (size_t)rs_band_count(frame) * RS_BAND_LEVELS);
        TAKE(frame->band_links, rs_first_link(frame->capacities[RS_QUEUE_MEDIUM]));
    }
}

bool rs_workspace_attach(rs_workspace *space, rs_heap *heap, const rs_resident *resident,
                         rs_frame *frame, rs_error *err) {
    const bool bins_tiles = heap->device->backend == RS_BACKEND_CUDA;
    choose_capacities(space, heap, resident, frame);
    lay_out(&space->pool, bins_tiles, frame);
    if (!rs_pool_fit(&space->pool, heap, err)) {
        /* What this frame called for must not weigh on a smaller one. */
        *space = (rs_workspace){.pool = space->pool};
        return rs_fail_in(err, "cannot hold a frame of %dx%d with %d sample%s", frame->width,
                          frame->height, frame->samples, frame->samples == 1 ? "" : "s");
    }
    lay_out(&space->pool, bins_tiles, frame);
    return true;
}

/* With room to spare, so that a moving camera does not grow a queue every frame. */
static uint32_t roomy(uint64_t length, uint32_t limit) {
    return at_most(length + length / 2, limit);
}

bool rs_workspace_learn(rs_workspace *space, const rs_frame *frame, const rs_counters *counters,
                        bool *overflowed, rs_error *err) {
    for (int pass = 0; pass < RS_RENDER_PASSES; pass++)
        for (int queue = 0; queue < RS_QUEUE_COUNT; queue++) {
            const uint64_t length = counters->lengths[pass][queue];
            if (length <= frame->capacities[queue]) continue;
            const uint32_t limit = queue == RS_QUEUE_VEILS ? MAX_VEILS : MAX_QUEUE_LENGTH;
            if (length > limit)
                return rs_fail(err, RS_ERR_LIMIT, "%.3g %s are in view; the limit is %u",
                               (double)length,
                               queue == RS_QUEUE_VEILS      ? "blended fragments"
                               : queue >= RS_QUEUE_CLUSTERS ? "clusters"
                                                            : "queued triangles",
                               limit);
            space->capacities[queue] = larger(space->capacities[queue], roomy(length, limit));
            *overflowed = true;
        }
    /* Nothing was lost, but growing now keeps the allocation out of the frames that follow. */
    *overflowed |= counters->longest_bin && frame->bin_capacity < largest_bin(frame);
    space->bin_capacity =
        larger(space->bin_capacity, roomy(counters->longest_bin, MAX_BIN_ENTRIES));
    return true;
}
