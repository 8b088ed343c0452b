#include "render/splats/splats.h"

#include "device/cpu/passes.h"
#include "kernels/splat/setup_jobs.h"
#include "render/arguments.h"

enum {
    /* A first frame has room for an entry and a half to a splat, and so many more to a tile. */
    FIRST_ENTRIES_PER_TILE = 1024,
    FIRST_TILES_PER_SPLAT = 1024, /* at most */
    /* Lists grow no further than this, or two entries to a splat. Beyond, tiles do without. */
    MOST_ENTRIES = 1 << 27,
    FEWEST_ENTRIES = 1 << 10,
    MOST_LARGE_SPLATS = 1 << 19,
    LIMIT_PER_ENTRY = 128 /* so that lists take under a fifth of a memory limit */
};

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t greatest(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

/* Overdraw counts triangles, in place of the keys. */
static bool draws_colors(const rs_frame *frame) {
    return rs_has_color(frame) && frame->mode != RS_MODE_OVERDRAW;
}

static bool draws_surfaces(const rs_frame *frame) {
    return frame->attributes.level != RS_ATTRIBUTES_NONE || frame->attributes.flow;
}

static bool draws_splats(const rs_frame *frame) {
    return frame->draw.scene.splats.instance_count &&
           (draws_colors(frame) || draws_surfaces(frame));
}

bool rs_splats_suffice(const rs_frame *frame) {
    return draws_splats(frame) && !frame->draw.scene.last_id && !draws_surfaces(frame) &&
           !frame->counts_work && !frame->draw.scene.has_transmission;
}

/* ---- Memory --------------------------------------------------------------------------------- */

static uint32_t choose_capacity(const rs_splat_workspace *space, const rs_allocator *allocator) {
    const rs_splat_args *args = &space->args;
    const uint64_t splats = (uint64_t)rs_placed_cluster_count(args) * RS_CLUSTER_SPLATS;
    const uint64_t tiles_per_view = (uint64_t)args->tiles_x * (uint64_t)args->tiles_y;
    const uint64_t usual =
        least(splats * 3 / 2 + (uint64_t)FIRST_ENTRIES_PER_TILE * rs_splat_tile_count(args),
              splats * FIRST_TILES_PER_SPLAT);
    const uint64_t first = allocator->queue_capacity ? allocator->queue_capacity : usual;
    uint64_t most =
        least(least(greatest(MOST_ENTRIES, 2 * splats), splats * tiles_per_view), INT32_MAX);
    if (allocator->limit) most = least(most, allocator->limit / LIMIT_PER_ENTRY + 1);
    return (uint32_t)least(greatest(first, space->called_for), most);
}

#define TAKE(array, count) ((array) = rs_arena_take(arena, count, sizeof *(array)))

static void lay_out(rs_splat_workspace *space, bool on_gpu, rs_frame *frame) {
    rs_arena *arena = &space->arena;
    rs_splat_args *args = &space->args;
    const size_t tiles = rs_splat_tile_count(args), clusters = rs_placed_cluster_count(args);
    const uint64_t large =
        least(clusters * RS_CLUSTER_SPLATS, args->capacity / RS_LARGE_SPLAT_TILES);
    args->large_capacity = on_gpu ? (uint32_t)least(large, MOST_LARGE_SPLATS) : 0;
    arena->used = 0;
    TAKE(args->counters, 1);
    TAKE(space->camera, 1);
    TAKE(args->placements,
         (size_t)args->draw.scene.splats.instance_count * args->draw.target.views);
    TAKE(args->clusters, clusters);
    TAKE(args->starts, tiles);
    TAKE(args->cursors, tiles);
    TAKE(args->classes, tiles * RS_TILE_CLASSES);
    TAKE(args->large, args->large_capacity);
    TAKE(args->entries, args->capacity);
    TAKE(args->refs, on_gpu ? args->capacity : 0);
    if (!draws_colors(frame) || !rs_draws_in(frame, RS_PASS_BLENDED)) return;
    TAKE(frame->buffers.layer.colors, rs_sample_count(frame));
    TAKE(frame->buffers.layer.nearest, rs_pixel_count(&frame->draw.target));
}

/* Where memory is short the lists are too, which is slower but right. */
static bool fit(rs_splat_workspace *space, rs_allocator *allocator, rs_frame *frame,
                rs_error *err) {
    const bool on_gpu = allocator->device->backend == RS_BACKEND_CUDA;
    for (;; space->args.capacity /= 2) {
        lay_out(space, on_gpu, frame);
        const size_t bytes = space->arena.used;
        const bool last_try = space->args.capacity <= FEWEST_ENTRIES;
        if (!last_try && space->refused_bytes && bytes >= space->refused_bytes) continue;
        if (rs_arena_fit(&space->arena, allocator, err)) break;
        if (last_try) return rs_fail_in(err, "cannot hold the lists of splats");
        space->refused_bytes = bytes;
    }
    lay_out(space, on_gpu, frame);
    return true;
}

static rs_splat_args describe(const rs_frame *frame) {
    const rs_target *target = &frame->draw.target;
    const int32_t top = rs_first_row(target), bits = RS_SPLAT_TILE_BITS;
    return (rs_splat_args){.draw = frame->draw,
                           .mode = frame->mode,
                           .first_row = top,
                           .tiles_x = ((target->width - 1) >> bits) + 1,
                           .tiles_y = ((top + target->height - 1) >> bits) + 1 - (top >> bits)};
}

/* With room to spare, so that a moving camera does not grow the lists every frame. */
static void learn(rs_splat_workspace *space) {
    const uint64_t reported = __atomic_exchange_n(space->args.feedback, 0, __ATOMIC_RELAXED);
    space->called_for = greatest(space->called_for, reported + reported / 2);
}

/* ---- Passes --------------------------------------------------------------------------------- */

typedef struct row {
    const char *name;
    rs_stage stage;
    rs_launch (*on_gpu[2])(const void *arguments); /* for pinholes, and for lenses */
    rs_cpu_pass *on_cpu;
} row;

// clang-format off
#ifdef RS_WITH_CUDA
#define GPU(name)      {rs_##name##_launch, rs_##name##_launch}
#define VARIANTS(name) {rs_##name##_launch, rs_lens_##name##_launch}
#else
#define GPU(name)      {NULL, NULL}
#define VARIANTS(name) {NULL, NULL}
#endif

static const row BINNING[] = {
    {"splat count",       RS_STAGE_GEOMETRY, VARIANTS(splat_count),       rs_cpu_splat_count},
    {"splat count large", RS_STAGE_RASTER,   VARIANTS(splat_count_large), NULL},
    {"splat allot",       RS_STAGE_RASTER,   GPU(splat_allot),            rs_cpu_splat_allot},
    {"splat list",        RS_STAGE_RASTER,   VARIANTS(splat_list),        rs_cpu_splat_list},
    {"splat list large",  RS_STAGE_RASTER,   VARIANTS(splat_list_large),  NULL}};

static const row COLORS =   {"splat blend",   RS_STAGE_ROP, VARIANTS(splat_blend), rs_cpu_splat_blend};
static const row SURFACES = {"splat surface", RS_STAGE_ROP, VARIANTS(splat_blend), rs_cpu_splat_blend};
// clang-format on

static bool enqueue_row(rs_device *device, const rs_frame *frame, const row *step,
                        const void *arguments, size_t bytes, rs_error *err) {
    const rs_compute_pass pass = {step->name, step->stage, step->on_gpu[frame->lenses.used],
                                  step->on_cpu, RS_TRUNK};
    return device->enqueue(device, &pass, arguments, bytes, err);
}

static bool bin(rs_splat_workspace *space, rs_allocator *allocator, uint32_t capacity,
                rs_frame *frame, rs_error *err) {
    rs_device *device = allocator->device;
    const rs_splat_args *args = &space->args;
    space->args.capacity = capacity;
    bool ok = fit(space, allocator, frame, err) &&
              device->enqueue_job(device, &rs_splat_begin_job, args, rs_splat_begin_items(args),
                                  RS_STAGE_GEOMETRY, err) &&
              device->enqueue_job(device, &rs_splat_cull_job, args, rs_placed_cluster_count(args),
                                  RS_STAGE_GEOMETRY, err);
    for (size_t i = 0; ok && i < RS_COUNT_OF(BINNING); i++)
        ok = enqueue_row(device, frame, &BINNING[i], args, sizeof *args, err);
    return ok;
}

/* Meshes are shaded later, and read the range from the frame's cameras. */
static bool share_depth_range(const rs_splat_workspace *space, rs_device *device, rs_frame *frame,
                              rs_error *err) {
    if (frame->mode != RS_MODE_DEPTH || !draws_colors(frame)) return true;
    if (!frame->draw.cameras) frame->draw.cameras = space->camera;
    const rs_depth_range_args args = {space->args, frame->draw.cameras};
    return device->enqueue_job(device, &rs_splat_depth_range_job, &args, frame->draw.target.views,
                               RS_STAGE_GEOMETRY, err);
}

bool rs_enqueue_splat_lists(rs_splat_workspace *space, rs_allocator *allocator, uint64_t *feedback,
                            rs_frame *frame, rs_error *err) {
    frame->buffers.layer = (rs_blended_layer){0};
    if (!draws_splats(frame)) return true;
    rs_device *device = allocator->device;
    space->args = describe(frame);
    space->args.feedback = feedback;
    learn(space);
    const uint32_t capacity = choose_capacity(space, allocator);
    if (!bin(space, allocator, capacity, frame, err)) return false;
    if (device->backend == RS_BACKEND_CPU) { /* which has the report at hand */
        learn(space);
        const uint32_t grown = choose_capacity(space, allocator);
        if (grown > capacity && !bin(space, allocator, grown, frame, err)) return false;
    }
    if (!share_depth_range(space, device, frame, err)) return false;
    return !frame->buffers.layer.nearest ||
           device->enqueue_job(device, &rs_clear_layer_job, &frame->buffers.layer,
                               rs_pixel_count(&frame->draw.target), RS_STAGE_ROP, err);
}

bool rs_enqueue_splat_blending(const rs_splat_workspace *space, rs_device *device,
                               const rs_frame *frame, rs_error *err) {
    if (!draws_splats(frame)) return true;
    const bool alone = frame->draw.scene.last_id == 0;
    rs_splat_blend_args blend = {space->args,
                                 alone ? RS_SPLATS_ALONE : RS_SPLATS_MIXED,
                                 rs_resolve_args_of(frame),
                                 frame->buffers.layer,
                                 frame->attributes,
                                 frame->state.hides_transmissive};
    /* The background is written even after a resolve, which may round otherwise. */
    if (draws_colors(frame) &&
        ((alone && !device->enqueue_job(device, &rs_fill_background_job, &blend.resolve,
                                        rs_pixel_count(&frame->draw.target), RS_STAGE_ROP, err)) ||
         !enqueue_row(device, frame, &COLORS, &blend, sizeof blend, err)))
        return false;
    blend.job = RS_SPLATS_SURFACE;
    return !draws_surfaces(frame) ||
           enqueue_row(device, frame, &SURFACES, &blend, sizeof blend, err);
}
