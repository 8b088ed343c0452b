#include "render/cost_counters.h"

#include "kernels/profile/cost_jobs.h"
#include "render/arguments.h"

static const size_t CLEARED_BYTES = RS_COST_CLEARED * sizeof(uint64_t);

/* Returns the number of items that clear them. */
static uint32_t lay_out(rs_cost_tables *tables, rs_arena *arena, const rs_scene *scene,
                        size_t heat) {
    tables->instances = rs_arena_take(arena, scene->instances.count + 1, sizeof *tables->instances);
    tables->lights = rs_arena_take(arena, scene->lights.count + 1, sizeof *tables->lights);
    tables->heat = rs_arena_take(arena, heat, sizeof *tables->heat);
    const size_t items = arena->used / CLEARED_BYTES + 1;
    (void)rs_arena_take(arena, CLEARED_BYTES, 1);
    return (uint32_t)items;
}

bool rs_cost_tables_create(rs_cost_tables *tables, rs_arena *arena, rs_allocator *allocator,
                           const rs_scene *scene, size_t heat, rs_error *err) {
    (void)lay_out(tables, arena, scene, heat);
    if (!rs_arena_fit(arena, allocator, err))
        return rs_fail_in(err, "cannot hold the counters of costs");
    const uint32_t items = lay_out(tables, arena, scene, heat);
    rs_device *device = allocator->device;
    return device->enqueue_job(device, &rs_clear_costs_job, tables, items, RS_STAGE_GEOMETRY, err);
}

bool rs_charge_run(rs_device *device, const rs_cost_tables *tables, const rs_frame *frame,
                   bool shadows, rs_error *err) {
    if (shadows && tables->paints) return true;
    const bool on_gpu = device->backend == RS_BACKEND_CUDA;
    const rs_cost_args args = {rs_cull_args_of(frame, RS_PASS_OPAQUE),
                               rs_raster_args_of(frame, RS_PASS_BLENDED),
                               rs_shade_args_of(frame),
                               *tables,
                               on_gpu ? RS_SIZE_LARGE : RS_SIZE_MEDIUM,
                               shadows};
    if (!device->enqueue_job(device, &rs_charge_clusters_job, &args, RS_COST_ITEMS,
                             RS_STAGE_GEOMETRY, err))
        return false;
    /* To show overdraw, keys hold counts and not ids. */
    if (!rs_has_color(frame) || frame->mode == RS_MODE_OVERDRAW) return true;
    return device->enqueue_job(device, &rs_charge_pixel_job, &args,
                               rs_pixel_count(&frame->draw.target), RS_STAGE_SHADE, err) &&
           (!rs_draws_in(frame, RS_PASS_BLENDED) ||
            device->enqueue_job(device, &rs_charge_blended_job, &args, RS_COST_ITEMS, RS_STAGE_ROP,
                                err));
}
