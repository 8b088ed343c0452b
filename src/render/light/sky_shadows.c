#include "render/light/sky_shadows.h"

#include "kernels/light/sky_shadow_jobs.h"
#include "render/frame_setup.h"
#include "render/light/shadow_passes.h"
#include "scene/camera.h"

enum {
    TEXEL_BUDGET = 1 << 28, /* 512 MiB, which holds the most samples at the narrowest side */
    NARROWEST = 256,
    WIDEST = 4096,
    RUN_TEXELS = 1 << 23 /* enough to fill a GPU; more would only take longer queues */
};

/* Soft shadows need only a texel to two pixels, and a ground alone half as many. */
static uint32_t choose_side(const rs_view *view) {
    const uint64_t wanted =
        rs_umax(view->width, view->height) / (view->environment_shadows ? 2 : 4);
    uint64_t side = NARROWEST;
    while (side < WIDEST && side < wanted && 4 * side * side * view->shadow_samples <= TEXEL_BUDGET)
        side *= 2;
    return (uint32_t)side;
}

static void lay_out(rs_arena *arena, size_t worlds, bool has_ground, rs_sky_shadow_args *args) {
    const size_t maps = worlds * args->count, area = (size_t)args->side * args->side;
    arena->used = 0;
    args->worlds = rs_arena_take(arena, worlds, sizeof *args->worlds);
    args->maps = rs_arena_take(arena, maps, sizeof *args->maps);
    args->cameras = rs_arena_take(arena, maps, sizeof *args->cameras);
    args->depths = rs_arena_take(arena, maps * area, sizeof *args->depths);
    args->ground =
        has_ground && maps ? rs_arena_take(arena, worlds * area, sizeof *args->ground) : NULL;
}

uint32_t rs_sky_shadows_room(const rs_view *view, uint64_t bytes) {
    rs_arena measured = {0};
    rs_sky_shadow_args args = {.count = view->shadow_samples, .side = choose_side(view)};
    lay_out(&measured, 1, view->ground, &args);
    return bytes < measured.used ? 1 : (uint32_t)(bytes / measured.used);
}

static bool same_key(const rs_sky_shadow_key *a, const rs_sky_shadow_key *b) {
    bool same = a->changes == b->changes && a->samplings == b->samplings &&
                a->ground_height == b->ground_height && a->count == b->count &&
                a->side == b->side && a->ground == b->ground && a->on_scene == b->on_scene;
    for (int i = 0; i < 3; i++) same &= rs_largest(rs_abs(rs_sub(a->axes[i], b->axes[i]))) == 0;
    return same;
}

static bool draw_maps(rs_context *context, const rs_sky_shadow_args *args, const rs_frame *picture,
                      uint32_t tile_samples, rs_error *err) {
    const uint32_t maps = rs_world_count(&args->views) * args->count;
    rs_frame frame;
    if (!rs_run_job(context, RS_STAGE_GEOMETRY, &rs_aim_sky_map_job, args, maps, err) ||
        !rs_shadow_frame_set_up(&frame, context, picture, args->side, false, err))
        return false;
    const uint32_t room = rs_frame_room_for_views(&frame, rs_umin(tile_samples, RUN_TEXELS));
    for (uint32_t first = 0; first < maps; first += room) {
        rs_frame_use_device_cameras(&frame, args->cameras + first, rs_umin(room, maps - first));
        if (!rs_run_frame(context, RS_RUN_SHADOWS, &frame, NULL, NULL, err)) return false;
        const rs_store_sky_args store = {frame.draw.target, frame.draw.cameras,
                                         args->depths + (size_t)first * args->side * args->side};
        if (!rs_run_job(context, RS_STAGE_RASTER, &rs_store_sky_map_job, &store,
                        rs_pixel_count(&store.target) / RS_SKY_TEXELS_AT_ONCE, err))
            return false;
    }
    return true;
}

/* The box that the passes use is loose around what is rotated or posed, so a model would hover. */
static void rest_on_vertices(rs_sky_shadow_args *args, const rs_scene *scene,
                             const rs_resident *resident) {
    const rs_box box = rs_scene_subject_bounds_with(scene, resident->moved);
    args->ground_height = rs_lowest_corner(&box, args->up);
    args->height_is_given = true;
}

bool rs_sky_shadows_update(rs_sky_shadows *self, rs_context *context, const rs_scene *scene,
                           const rs_environment_cache *environment, const rs_view *view,
                           const rs_run_views *views, uint32_t tile_samples, rs_frame *frame,
                           rs_error *err) {
    const rs_environment_tables *tables = &frame->lighting.environment;
    const bool has_worlds = views->table.world_bounds;
    const rs_sky_shadow_key key = {.changes = has_worlds ? 0 : context->resident.changes,
                                   .samplings = environment->samplings,
                                   .ground_height = view->ground_height,
                                   .axes = {tables->axes[0], tables->axes[1], tables->axes[2]},
                                   .count = tables->intensity > 0 ? view->shadow_samples : 0,
                                   .side = choose_side(view),
                                   .ground = view->ground,
                                   .on_scene = view->environment_shadows};
    rs_sky_shadow_args args = {.views = views->table,
                               .lights = environment->sky_lights,
                               .count = key.count,
                               .side = key.side,
                               .axes = {key.axes[0], key.axes[1], key.axes[2]},
                               .up = rs_dnormalize(rs_camera_environment_up(&view->camera)),
                               .ground_alone = !key.on_scene,
                               .height_is_given = view->ground == RS_GROUND_AT_HEIGHT,
                               .ground_height = view->ground_height,
                               .subjects = has_worlds ? views->subjects : NULL};
    const uint32_t worlds = rs_world_count(&views->table);
    const bool stale = !key.changes || !same_key(&key, &self->key);
    self->key.changes = 0;
    lay_out(&self->arena, worlds, view->ground, &args);
    if (!rs_arena_fit(&self->arena, &context->allocator, err))
        return rs_fail_in(err, "cannot hold %u shadow maps of the environment", worlds * key.count);
    lay_out(&self->arena, worlds, view->ground, &args);
    if (stale) {
        if (view->ground == RS_GROUND_UNDER && !has_worlds)
            rest_on_vertices(&args, scene, &context->resident);
        if (!rs_run_job(context, RS_STAGE_GEOMETRY, &rs_place_ground_job, &args, worlds, err) ||
            !draw_maps(context, &args, frame, tile_samples, err) ||
            !rs_run_job(context, RS_STAGE_SHADE, &rs_bake_ground_job, &args,
                        args.ground ? worlds * key.side * key.side : 0, err))
            return rs_fail_in(err, "cannot draw the environment's shadows");
    }
    self->key = key;
    if (key.on_scene)
        frame->lighting.sky_shadows =
            (rs_sky_shadow_tables){args.worlds, args.maps, key.count, (int32_t)key.side};
    if (view->ground)
        frame->ground = (rs_ground_tables){
            .worlds = args.worlds, .texels = args.ground, .side = (int32_t)key.side};
    return true;
}
