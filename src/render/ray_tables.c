#include "render/ray_tables.h"

#include "kernels/geometry/lens/table_jobs.h"

bool rs_have_same_rays(const rs_view_volume *a, const rs_view_volume *b) {
    return a->width == b->width && a->height == b->height && a->tan_half_fov == b->tan_half_fov &&
           a->stretch == b->stretch && a->skew == b->skew && a->shift[0] == b->shift[0] &&
           a->shift[1] == b->shift[1] &&
           // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-*): it has no padding
           memcmp(&a->lens, &b->lens, sizeof a->lens) == 0;
}

static bool holds(const rs_ray_tables *self, const rs_view_volume *volume,
                  const rs_target *target) {
    const rs_target *held = &self->target;
    return self->reusable && rs_have_same_rays(&self->volume, volume) &&
           held->width == target->width && held->height == target->height &&
           held->whole_height == target->whole_height && held->center_y == target->center_y;
}

static void lay_out(rs_arena *arena, size_t count, rs_target *target) {
    rs_target_lenses *lenses = &target->lenses;
    arena->used = 0;
    lenses->tables = rs_arena_take(arena, count, sizeof *lenses->tables);
    lenses->rays = rs_arena_take(arena, count * rs_rays_per_table(target), sizeof *lenses->rays);
    lenses->cones = rs_arena_take(arena, count * rs_cones_before(target, RS_CONE_LEVELS),
                                  sizeof *lenses->cones);
    lenses->view_mask = count > 1 ? UINT32_MAX : 0;
}

static bool fill(rs_device *device, rs_ray_table_args *args, uint32_t count, rs_error *err) {
    const rs_stage stage = RS_STAGE_GEOMETRY;
    bool ok = device->enqueue_job(device, &rs_set_up_optics_job, args, count, stage, err) &&
              device->enqueue_job(device, &rs_find_ray_job, args,
                                  count * rs_rays_per_table(&args->target), stage, err);
    for (args->level = 0; ok && args->level < RS_CONE_LEVELS; args->level++)
        ok = device->enqueue_job(device, &rs_fit_cone_job, args,
                                 count * rs_cones_in_level(&args->target, args->level), stage, err);
    return ok;
}

bool rs_ray_tables_attach(rs_ray_tables *self, rs_allocator *allocator, rs_frame *frame,
                          rs_error *err) {
    rs_target *target = &frame->draw.target;
    rs_device *device = allocator->device;
    const rs_frame_lenses *lenses = &frame->lenses;
    /* Replays of a caller's graph come between other frames unseen, and write the same memory. */
    const bool lasts = !lenses->differing && !device->capturing && !device->captures;
    if (lasts && holds(self, &lenses->volume, target)) {
        target->lenses = self->target.lenses;
        return true;
    }
    const uint32_t count = lenses->differing ? target->views : 1;
    self->reusable = false;
    lay_out(&self->arena, count, target);
    if (!rs_arena_fit(&self->arena, allocator, err))
        return rs_fail_in(err, "cannot hold the rays of a lens at %dx%d", target->width,
                          target->height);
    lay_out(&self->arena, count, target);
    rs_ray_table_args args = {*target, {.volume = lenses->volume}, 0};
    if (lenses->differing) args.views = *lenses->differing;
    if (!fill(device, &args, count, err)) return false;
    self->reusable = lasts;
    self->volume = lenses->volume;
    self->target = *target;
    return true;
}
