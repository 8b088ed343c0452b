#include "render/workspace.h"

#include "device/cpu/bands.h"
#include "kernels/profile/statistics.h"
#include "render/arguments.h"

enum {
    MAX_QUEUE_LENGTH = 1 << 28,
    FIRST_TRIANGLES = 1 << 17,
    FIRST_CLUSTERS = 1 << 20,
    FIRST_VIEW_TRIANGLES = 256, /* where there are so many views that this is more */
    FIRST_VIEW_CLUSTERS = 1024, /* likewise */
    LIMIT_PER_ENTRY = 2048,     /* so that queues start with under a tenth of a memory limit */
    FIRST_BIN = 256,
    FEW_TILES = 8, /* so few blocks would be slower at medium triangles than atomics are */
    /* A tile whose bin overflows reads the whole large queue instead. That is slower but right,
     * so bins need not grow without bound. */
    MAX_BIN_ENTRIES = 1 << 27,
    MAX_BLENDED_BIN_ENTRIES = 1 << 25,
    MAX_A_BUFFER =
        1 << 23 /* 128 MB: about 50 fragments for each thread of an H100, and as many to claim */
};

static uint32_t at_most(uint64_t value, uint32_t limit) {
    return value < limit ? (uint32_t)value : limit;
}

/* With room to spare, so that a moving camera does not grow a queue every frame. */
static void grow(uint32_t *capacity, uint64_t *reported, uint32_t limit) {
    if (rs_atomic_load(reported) == 0) return;
    const uint64_t length = __atomic_exchange_n(reported, 0, __ATOMIC_RELAXED);
    if (length > *capacity) *capacity = at_most(length + length / 2, limit);
}

static void learn(rs_workspace *space, rs_feedback *feedback) {
    for (int pass = 0; pass < RS_RENDER_PASSES; pass++)
        for (int kind = 0; kind < RS_QUEUE_KINDS; kind++)
            grow(&space->capacities[kind], &feedback->lengths[pass][kind], MAX_QUEUE_LENGTH);
    grow(&space->bin_capacity, &feedback->longest_bin, MAX_BIN_ENTRIES);
}

/* A pixel has no more fragments than there are triangles, or halves of strokes. */
static uint32_t a_buffer_capacity(const rs_allocator *allocator, const rs_frame *frame) {
    const uint64_t pixels = (uint64_t)rs_tile_count(&frame->draw.target) * RS_TILE * RS_TILE;
    const uint64_t enough = 4 * pixels * at_most(frame->draw.scene.last_id, MAX_A_BUFFER);
    const uint64_t allowed =
        allocator->limit ? allocator->limit / 16 / sizeof(rs_blended_fragment) : enough;
    return rs_umax(at_most(enough, at_most(allowed, MAX_A_BUFFER)), RS_SMALLEST_A_BUFFER);
}

static void choose_capacities(const rs_workspace *space, const rs_allocator *allocator,
                              const rs_resident *resident, rs_frame *frame) {
    rs_frame_buffers *buffers = &frame->buffers;
    const uint32_t views = frame->draw.target.views;
    const uint64_t clusters = resident->clusters * views;
    for (int kind = 0; kind < RS_QUEUE_KINDS; kind++) {
        uint32_t first =
            kind >= RS_QUEUE_CLUSTERS
                ? at_most(clusters, rs_umax(FIRST_CLUSTERS, views * FIRST_VIEW_CLUSTERS))
                : at_most(clusters * 2 * RS_CLUSTER_TRIANGLES,
                          rs_umax(FIRST_TRIANGLES, views * FIRST_VIEW_TRIANGLES));
        if (allocator->limit) first = at_most(allocator->limit / LIMIT_PER_ENTRY + 1, first);
        if (allocator->queue_capacity) first = at_most(allocator->queue_capacity, MAX_QUEUE_LENGTH);
        buffers->capacities[kind] = rs_umax(first, space->capacities[kind]);
    }
    /* Without the clip pass, a triangle that needs it after all counts as an overflow. */
    frame->may_clip |= space->capacities[RS_QUEUE_CLIP] > 0;
    if (!frame->may_clip) buffers->capacities[RS_QUEUE_CLIP] = 0;

    const bool blends = rs_draws_in(frame, RS_PASS_BLENDED);
    const uint32_t first = allocator->queue_capacity ? allocator->queue_capacity : FIRST_BIN;
    const uint32_t entries = blends ? MAX_BLENDED_BIN_ENTRIES : MAX_BIN_ENTRIES;
    buffers->in_turn.bins.capacity =
        at_most(rs_umax(first, space->bin_capacity), entries / rs_tile_count(&frame->draw.target));
    buffers->a_buffer.capacity = blends ? a_buffer_capacity(allocator, frame) : 0;
}

/* A buffer that is not `wanted` is NULL. */
#define TAKE(array, count, wanted)                                                                 \
    ((array) = (wanted) ? rs_arena_take(arena, count, sizeof *(array)) : NULL)

static void lay_out_bins(rs_arena *arena, rs_frame *frame) {
    rs_frame_buffers *buffers = &frame->buffers;
    const rs_target *target = &frame->draw.target;
    const size_t tiles = rs_tile_count(target), entries = tiles * buffers->in_turn.bins.capacity;
    const uint32_t many = rs_pixel_count(target) / RS_PIXELS_PER_BINNED;
    TAKE(buffers->in_turn.bins.lengths, tiles * RS_BIN_LENGTHS_STRIDE, true);
    if (rs_draws_in(frame, RS_PASS_BLENDED)) {
        TAKE(buffers->in_turn.bins.blended, entries, true);
    } else {
        TAKE(buffers->in_turn.bins.large, entries, true);
    }
    TAKE(buffers->in_turn.bins.medium, tiles * RS_MEDIUM_BIN,
         !frame->schedule.tiles_clear && !frame->lenses.used && tiles > FEW_TILES &&
             buffers->capacities[RS_SIZE_MEDIUM] >= many &&
             frame->draw.scene.last_id * target->views >= many);
    TAKE(buffers->farthest_in_parts, tiles * RS_MOST_PARTS, frame->schedule.tiles_clear);
    buffers->in_turn.bins.longest = buffers->counters ? &buffers->counters->longest_bin : NULL;
    TAKE(buffers->a_buffer.fragments, buffers->a_buffer.capacity, buffers->a_buffer.capacity);
}

static void lay_out_masked(rs_arena *arena, rs_frame *frame) {
    const uint32_t *capacities = frame->buffers.capacities;
    rs_triangle_buffers *masked = &frame->buffers.masked;
    *masked = frame->buffers.in_turn;
    TAKE(masked->to_clip, capacities[RS_QUEUE_CLIP], true);
    for (int size = 0; size < RS_TRIANGLE_QUEUES; size++)
        TAKE(masked->triangles[size], capacities[size], true);
    TAKE(masked->bins.large, (size_t)rs_tile_count(&frame->draw.target) * masked->bins.capacity,
         true);
}

/* The shaders that inspect, or that have the environment's shadows, have no plain variant. */
static bool mixes_material_classes(const rs_frame *frame) {
    return frame->draw.scene.has_plain && frame->draw.scene.has_extended && rs_has_color(frame) &&
           frame->mode <= RS_MODE_UNLIT && !frame->lighting.sky_shadows.count;
}

/* A GPU's plain shader can resolve as it goes, unless a later pass reads the fragments, or a mesh
 * is packed. Two kernels may round differently, so any mesh that could be packed counts. */
static bool keeps_fragments(const rs_frame *frame, bool on_gpu) {
    const rs_shade_args shade = rs_shade_args_of(frame);
    return !on_gpu || rs_shader_of(&shade) != RS_SHADER_PLAIN ||
           frame->draw.scene.has_large_meshes || rs_draws_in(frame, RS_PASS_BLENDED) ||
           frame->draw.scene.splats.instance_count || frame->contours.eye_dome ||
           frame->contours.edge_width;
}

static void lay_out(rs_arena *arena, bool on_gpu, rs_frame *frame) {
    rs_draw *draw = &frame->draw;
    rs_frame_buffers *buffers = &frame->buffers;
    const uint32_t *capacities = buffers->capacities;
    const size_t pixels = rs_pixel_count(&draw->target), views = draw->target.views;
    const bool predicts = frame->occlusion.predictor;
    arena->used = 0;
    /* Keys are cleared in pairs. */
    TAKE(draw->target.keys, pixels * (size_t)draw->target.positions + 1, true);
    TAKE(buffers->fragments, pixels * (size_t)draw->target.samples,
         rs_has_color(frame) && keeps_fragments(frame, on_gpu));
    TAKE(buffers->extended_blocks,
         (size_t)rs_tile_count(&draw->target) * (RS_TILE / RS_SHADE_WIDTH) *
             (RS_TILE / RS_SHADE_HEIGHT),
         on_gpu && mixes_material_classes(frame));
    TAKE(frame->display.ground_shadow, rs_pixel_count(&draw->target),
         frame->ground.worlds && rs_has_color(frame));
    TAKE(frame->occlusion.hiz, (size_t)rs_tile_count(&draw->target) * RS_HIZ_TEXELS, predicts);
    TAKE(buffers->counters, 1, true);
    TAKE(buffers->statistics, 1, true);
    if (!frame->device_cameras) TAKE(draw->cameras, views, views > 1);
    TAKE(draw->view_instances, views * draw->scene.instance_count, true);
    TAKE(frame->lighting.light_positions, views * draw->scene.light_count, true);
    TAKE(buffers->group_bounds, views * draw->scene.group_count, true);
    for (int size = 0; size < RS_TRIANGLE_QUEUES; size++) /* the CPU puts all sizes in the first */
        TAKE(buffers->in_turn.triangles[size], capacities[size], on_gpu || size == RS_SIZE_MEDIUM);
    TAKE(buffers->roots[RS_PASS_OPAQUE], capacities[RS_QUEUE_ROOTS], draw->scene.group_count);
    TAKE(buffers->roots[RS_PASS_LATE], capacities[RS_QUEUE_ROOTS], predicts);
    TAKE(buffers->in_turn.to_clip, capacities[RS_QUEUE_CLIP], true);
    for (rs_render_pass pass = 0; pass < RS_RENDER_PASSES; pass++) {
        TAKE(buffers->clusters[pass], capacities[RS_QUEUE_CLUSTERS], rs_draws_in(frame, pass));
        TAKE(buffers->strokes[pass], capacities[RS_QUEUE_STROKES],
             rs_draws_strokes_in(frame, pass));
    }
    if (on_gpu) lay_out_bins(arena, frame);
    if (frame->schedule.masks_beside) lay_out_masked(arena, frame);
    TAKE(buffers->bands.heads, RS_RENDER_PASSES * rs_band_list_count(&draw->target), !on_gpu);
    TAKE(buffers->bands.links, rs_first_link(capacities[RS_SIZE_MEDIUM]), !on_gpu);
}

/* Returns the bytes that the frame needs with the workspace's capacities. */
static size_t measure(rs_workspace *space, const rs_allocator *allocator,
                      const rs_resident *resident, rs_frame *frame) {
    choose_capacities(space, allocator, resident, frame);
    lay_out(&space->arena, allocator->device->backend == RS_BACKEND_CUDA, frame);
    return space->arena.used;
}

static void forget_capacities(rs_workspace *space) {
    memset(space->capacities, 0, sizeof space->capacities);
    space->bin_capacity = 0;
}

bool rs_workspace_attach(rs_workspace *space, rs_allocator *allocator, const rs_resident *resident,
                         rs_feedback *feedback, bool must_grow, rs_frame *frame, rs_error *err) {
    learn(space, feedback);
    frame->buffers.feedback = feedback;
    const size_t bytes = measure(space, allocator, resident, frame);
    const bool refused = !must_grow && space->refused_bytes && bytes >= space->refused_bytes;
    if (refused || !rs_arena_fit(&space->arena, allocator, err)) {
        /* What this frame called for must not weigh on a smaller one. */
        forget_capacities(space);
        if (!refused) space->refused_bytes = bytes;
        (void)measure(space, allocator, resident, frame);
        const rs_target *target = &frame->draw.target;
        if (must_grow || !rs_arena_fit(&space->arena, allocator, err))
            return rs_fail_in(err, "cannot hold a frame of %dx%d with %d sample%s", target->width,
                              target->height, target->samples, target->samples == 1 ? "" : "s");
    }
    lay_out(&space->arena, allocator->device->backend == RS_BACKEND_CUDA, frame);
    return true;
}

bool rs_workspace_check(const rs_frame *frame, bool *overflowed, rs_error *err) {
    const rs_frame_buffers *buffers = &frame->buffers;
    for (int pass = 0; pass < RS_RENDER_PASSES; pass++)
        for (int kind = 0; kind < RS_QUEUE_KINDS; kind++) {
            const uint64_t length = buffers->feedback->lengths[pass][kind];
            *overflowed |= length > buffers->capacities[kind];
            if (length > MAX_QUEUE_LENGTH)
                return rs_fail(
                    err, RS_ERR_LIMIT, "%.3g %s are in view; the limit is %d", (double)length,
                    kind >= RS_QUEUE_CLUSTERS ? "clusters" : "queued triangles", MAX_QUEUE_LENGTH);
        }
    return true;
}
