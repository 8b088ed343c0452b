#include "render/draw.h"

#include <stdlib.h>

#include "kernels/geometry/group_jobs.h"
#include "render/contours.h"
#include "render/frame_setup.h"
#include "render/light/light_grid.h"
#include "scene/camera.h"
#include "scene/lens.h"

enum { COLORS = RS_OUTPUT_COLOR | RS_OUTPUT_LINEAR };

/* What a run may spend beside its frame, in bytes for each sample that it may have. */
enum { WORLD_BYTES = 8, SHADOW_BYTES = 16 };

enum { CENTER_TRIANGLES = 4 }; /* to a pixel: the most for a run with the centre as a position */

enum { AO_SHARE = 4 }; /* its maps are several times the size of small views, so runs have fewer */

typedef struct request {
    rs_render_state *state;
    rs_context *context;
    const rs_scene *scene;
    rs_view view; /* with the camera that was last looked at */
    const rs_worlds *worlds;
    const rs_camera *cameras;
    uint32_t count, first; /* the latter is of the current run */
    rs_error *err;
} request;

static bool look_from(request *job, uint32_t index) {
    return rs_view_look_from(&job->view, &job->cameras[index], job->scene, &job->context->resident,
                             job->err) ||
           rs_fail_in(job->err, "view %u", index);
}

static bool is_lit(const request *job, const rs_frame *frame) {
    return job->view.outputs & COLORS && frame->mode == RS_MODE_PBR;
}

static bool has_sky_shadows(const request *job, const rs_frame *frame) {
    return is_lit(job, frame) && (job->view.environment_shadows || job->view.ground) &&
           frame->draw.scene.last_id;
}

static bool has_shadows(const request *job, const rs_frame *frame) {
    return ((is_lit(job, frame) && job->view.shadows) || has_sky_shadows(job, frame)) &&
           rs_frame_lights_of(job->scene, &job->view).count;
}

static bool has_transmission(const request *job, const rs_frame *frame) {
    return is_lit(job, frame) && frame->draw.scene.has_transmission;
}

static bool has_ao(const request *job, const rs_frame *frame) {
    const rs_view *view = &job->view;
    return view->ambient_occlusion == RS_SWITCH_ON && !view->environment_shadows &&
           is_lit(job, frame) && frame->draw.scene.has_lit &&
           (view->environment || view->lighting != RS_LIGHTING_NONE);
}

/* Of those that are left. */
static uint32_t room_for_views(const request *job, const rs_frame *frame) {
    const uint32_t tile_samples = job->state->tile_samples;
    const uint32_t samples = has_ao(job, frame) ? tile_samples / AO_SHARE : tile_samples;
    const uint64_t bytes = (uint64_t)SHADOW_BYTES * tile_samples;
    uint32_t room = rs_umin(rs_frame_room_for_views(frame, samples), job->count - job->first);
    if (job->worlds && has_sky_shadows(job, frame)) {
        const uint64_t views =
            (uint64_t)rs_sky_shadows_room(&job->view, bytes) * job->state->worlds.views_per_world;
        if (views < room) room = (uint32_t)views;
    }
    if (!has_shadows(job, frame)) return room;
    const rs_frame_lights lights = rs_frame_lights_of(job->scene, &job->view);
    return rs_umin(room, rs_shadows_room(&lights, &job->view, job->worlds, bytes));
}

/* Views share a run only if they have the same kind of projection and, where it shows, the same
 * rotation of the environment. */
static bool can_share_run(const request *job, const rs_frame *frame, const rs_camera *camera) {
    if ((camera->ortho_height == 0) != frame->draw.target.perspective) return false;
    if (!rs_lens_check(camera->lens, NULL) ||
        (rs_lens_record_of(camera->lens).mapping != RS_MAPPING_NONE) != frame->lenses.used)
        return false;
    if (!is_lit(job, frame) && !frame->display.shows_environment) return true;
    const rs_dvec3 first = rs_camera_environment_up(&job->cameras[job->first]);
    return rs_dlength(rs_dsub(rs_camera_environment_up(camera), first)) == 0;
}

/* Sets up the next view, and those after it that can share its runs. */
static bool gather_views(request *job, rs_frame *frame) {
    rs_render_state *state = job->state;
    const rs_resident *resident = &job->context->resident;
    if (!look_from(job, job->first)) return false;
    rs_frame_set_up(frame, resident, &job->view);
    const uint32_t room = room_for_views(job, frame);
    const bool lights_need_volumes =
        has_shadows(job, frame) || has_sky_shadows(job, frame) || has_transmission(job, frame);
    const bool lists_volumes = lights_need_volumes || frame->lenses.used;
    if (!RS_LIST_RESERVE(&state->cameras, room, job->err) ||
        !RS_LIST_RESERVE(&state->volumes, room, job->err))
        return false;
    rs_projection *cameras = state->cameras.items;
    cameras[0] = frame->draw.camera;
    if (lists_volumes) state->volumes.items[0] = rs_volume_of(&job->view);
    uint32_t count = 1;
    for (; count < room && can_share_run(job, frame, &job->cameras[job->first + count]); count++) {
        if (!look_from(job, job->first + count)) return false;
        cameras[count] = rs_project_view(resident, &job->view);
        if (lists_volumes) state->volumes.items[count] = rs_volume_of(&job->view);
        if (frame->lenses.used &&
            !rs_have_same_rays(&state->volumes.items[count], &frame->lenses.volume))
            frame->lenses.differing = &state->views.table;
        rs_frame_allow_for(frame, resident, &cameras[count]);
    }
    rs_frame_set_views(frame, count);
    return !(lights_need_volumes || frame->lenses.differing) ||
           rs_run_views_send(&state->views, job->context, state->volumes.items, count, job->err);
}

/* The same for worlds, which the device builds and places the cameras of. */
static bool gather_worlds(const request *job, rs_frame *frame) {
    rs_render_state *state = job->state;
    rs_world_set *worlds = &state->worlds;
    rs_frame_set_up(frame, &job->context->resident, &job->view);
    frame->draw.scene = worlds->tables;
    frame->display.tonemap = rs_tonemap_for(frame, &job->view);
    const uint32_t count = rs_world_set_run_length(worlds, job->first, room_for_views(job, frame),
                                                   (uint64_t)WORLD_BYTES * state->tile_samples);
    if (!rs_world_set_build(worlds, job->context, &job->view, job->first, count,
                            state->outputs.faults, &state->views, job->err))
        return false;
    frame->draw.scene = worlds->tables;
    rs_frame_use_device_cameras(frame, state->views.cameras, count);
    frame->far_planes_differ = worlds->has_far_planes;
    frame->lenses.used = worlds->has_lenses;
    if (worlds->rays_differ) frame->lenses.differing = &state->views.table;
    return true;
}

/* The ground catches the shadows of lights even where the scene does not. */
static bool cast_shadows(const request *job, rs_frame *frame) {
    rs_render_state *state = job->state;
    const rs_view *view = &job->view;
    const rs_frame_lights lights = rs_frame_lights_of(job->scene, view);
    if (!rs_frame_lights_attach(&lights, &state->lights, job->context, &state->views, frame,
                                job->err) ||
        (has_sky_shadows(job, frame) &&
         !rs_sky_shadows_update(&state->sky_shadows, job->context, job->scene, &state->environment,
                                view, &state->views, state->tile_samples, frame, job->err)) ||
        (has_shadows(job, frame) &&
         !rs_shadows_update(&state->shadows, job->context, &lights, view, &state->views,
                            state->tile_samples, frame, job->err)))
        return false;
    frame->ground.shadows = frame->lighting.shadows;
    if (!view->shadows && !view->environment_shadows)
        frame->lighting.shadows = (rs_shadow_tables){0};
    return true;
}

/* Prepares what shading reads beside the scene. */
static bool light(const request *job, rs_frame *frame) {
    rs_render_state *state = job->state;
    const rs_view *view = &job->view;
    frame->lighting.environment = rs_environment_for(&state->environment, view);
    rs_timing *timing = &job->context->allocator.device->timing;
    timing->phase = RS_PHASE_SHADOWS;
    bool ok = !is_lit(job, frame) || cast_shadows(job, frame);
    timing->phase = RS_PHASE_OPAQUE;
    ok = ok &&
         (!is_lit(job, frame) || rs_light_grid_attach(&state->light_grid, job->context, job->scene,
                                                      &state->views, frame, job->err));
    timing->phase = RS_PHASE_TRANSMISSION;
    ok = ok && (!has_transmission(job, frame) ||
                rs_transmission_update(&state->transmission, job->context, view, &state->views,
                                       &state->backdrop, frame, job->err));
    timing->phase = RS_PHASE_OPAQUE;
    return ok;
}

/* The height of each band: all rows, unless the image is huge. */
static int32_t rows_per_band(const request *job, const rs_target *target) {
    const int32_t most =
        rs_imax((int32_t)job->state->tile_samples / (target->width * target->samples), 1);
    const int32_t bands = (target->whole_height + most - 1) / most;
    return (target->whole_height + bands - 1) / bands;
}

/* Ambient occlusion reaches far beyond a band. So all bands are first drawn for their depths. */
static bool prepare_ao(const request *job, rs_frame *frame) {
    rs_context *context = job->context;
    rs_frame band = *frame;
    if (!rs_ao_attach(&job->state->ao, &context->allocator, frame, job->err)) return false;
    const int32_t height = frame->draw.target.whole_height,
                  rows = rows_per_band(job, &frame->draw.target);
    if (rows == height) return true;
    for (int32_t top = 0; top < height; top += rows) {
        rs_frame_set_rows(&band, top, rs_imin(rows, height - top));
        if (!rs_run_frame(context, RS_RUN_COLOR, &band, job->state->cameras.items, NULL, job->err))
            return false;
        rs_frame gathered = *frame;
        gathered.draw = band.draw;
        if (!rs_ao_enqueue_gather(context->allocator.device, &gathered, job->err) ||
            (top + rows >= height &&
             !rs_ao_enqueue_map(context->allocator.device, &gathered, job->err)))
            return false;
    }
    frame->ao.filled = true;
    return true;
}

/* Bands are as wide as the image, so that each fills one stretch of the outputs. Vertices snap in
 * the whole image's coordinates and move by whole pixels, which leaves no seam. */
static bool run_in_bands(const request *job, rs_run_kind kind, rs_frame frame, uint32_t outputs,
                         rs_work *work) {
    const int32_t height = frame.draw.target.whole_height;
    const int32_t rows = rows_per_band(job, &frame.draw.target),
                  overlap = rs_contours_reach(&frame);
    for (int32_t start = 0; start < height; start += rows) {
        const int32_t top = rs_imax(start - overlap, 0);
        rs_frame_set_rows(&frame, top, rs_imin(start + rows + overlap, height) - top);
        rs_outputs_aim(&job->state->outputs, outputs, job->first, (uint32_t)top, &frame);
        frame.colors.first_row = start - top;
        rs_occlusion_choose(&job->context->workspaces[kind].hints,
                            rs_feedback_of(job->context, kind), &job->context->resident,
                            job->view.occlusion, &frame);
        if (!rs_backdrop_attach(&job->state->backdrop, job->context, &frame, job->err) ||
            !rs_run_frame(job->context, kind, &frame, job->state->cameras.items, work, job->err) ||
            (outputs & RS_OUTPUT_FLOW &&
             !rs_flow_write(&job->state->flow, job->context, &frame, job->err)))
            return false;
    }
    return true;
}

/* The centre can be drawn with four samples. Its finer lattice culls less of what is smaller than a
 * sample, so a dense scene is quicker to draw twice. Splats and lenses have no such position. */
static bool can_add_center(const rs_frame *frame) {
    const rs_draw *draw = &frame->draw;
    return draw->target.samples == 4 && !frame->lenses.used && !draw->scene.splats.instance_count &&
           draw->scene.last_id <= (uint64_t)CENTER_TRIANGLES * rs_image_area(&draw->target);
}

/* Depth, normals, albedo and ids are taken at pixel centres, and never blended. Where the picture's
 * visibility buffer cannot hold them, they get a run of their own. */
static bool draw(const request *job, const rs_frame *frame) {
    rs_render_state *state = job->state;
    rs_work *work = job->view.count_work ? &state->work : NULL;
    uint32_t left = job->view.outputs;
    state->backdrop.first_view = job->first;
    if (left & RS_OUTPUT_FLOW &&
        !rs_flow_build(&state->flow, job->context, &job->view, job->first, frame->draw.target.views,
                       state->outputs.faults, job->err))
        return false;
    if (!left) return run_in_bands(job, RS_RUN_COLOR, *frame, 0, work);
    if (left & COLORS) {
        const bool adds_center = left & ~COLORS && can_add_center(frame);
        const bool keys_serve = (frame->draw.target.samples == 1 || adds_center) &&
                                frame->mode != RS_MODE_OVERDRAW &&
                                !rs_draws_in(frame, RS_PASS_BLENDED);
        const uint32_t outputs = keys_serve ? left : left & COLORS;
        rs_frame picture = *frame;
        rs_contours_choose(&picture, &job->view);
        if (!light(job, &picture) || (has_ao(job, frame) && !prepare_ao(job, &picture)))
            return false;
        if (keys_serve && adds_center)
            rs_target_set_samples(&picture.draw.target, RS_FOUR_AND_CENTER);
        if (!run_in_bands(job, RS_RUN_COLOR, picture, outputs, work)) return false;
        left &= ~outputs;
        work = NULL;
    }
    rs_frame centers = *frame;
    centers.state.shows_overdraw = false;
    centers.state.blends = false;
    rs_target_set_samples(&centers.draw.target, 1);
    return !left || run_in_bands(job, RS_RUN_ATTRIBUTES, centers, left, work);
}

/* A group with a member that differs among worlds gets no box, so that fit serves no other call. */
static bool fit_groups(const request *job) {
    rs_render_state *state = job->state;
    const rs_resident *resident = &job->context->resident;
    const rs_scene_tables *tables = job->worlds ? &state->worlds.tables : &resident->tables;
    const uint64_t changes = job->worlds ? 0 : resident->changes;
    if (!tables->group_count || (changes && state->fitted == changes)) return true;
    state->fitted = 0;
    if (!rs_run_job(job->context, RS_STAGE_GEOMETRY, &rs_fit_group_job, tables, tables->group_count,
                    job->err))
        return false;
    state->fitted = changes;
    return true;
}

/* Checks and sends the caller's arrays. */
static bool bind(request *job, const rs_poses *poses) {
    rs_render_state *state = job->state;
    rs_context *context = job->context;
    return (!job->worlds || rs_world_set_bind(&state->worlds, context, job->scene, job->worlds,
                                              NULL, &job->view, job->err)) &&
           rs_backdrop_bind(&state->backdrop, &context->allocator, &job->view, job->count,
                            job->err) &&
           (!(job->view.outputs & RS_OUTPUT_FLOW) ||
            rs_flow_bind(&state->flow, context, job->scene, poses, &job->view, job->worlds,
                         job->count, job->err));
}

bool rs_draw_views(rs_render_state *state, rs_context *context, const rs_poses *poses,
                   const rs_draw_request *wanted, rs_error *err) {
    request job = {state,          context,         wanted->scene, wanted->view,
                   wanted->worlds, wanted->cameras, wanted->count, .err = err};
    if (job.view.pass == RS_PASS_VISIBILITY) job.view.outputs = 0;
    state->work = (rs_work){0};
    if (!bind(&job, poses) || !fit_groups(&job) ||
        !rs_outputs_lay_out(&state->outputs, &context->allocator, &job.view, job.count,
                            job.worlds ? job.worlds->count : 0, job.scene->attribute_channels, err))
        return false;
    for (rs_frame frame; job.first < job.count; job.first += frame.draw.target.views)
        if (!(job.worlds ? gather_worlds(&job, &frame) : gather_views(&job, &frame)) ||
            !draw(&job, &frame))
            return false;
    state->outputs.kinds = job.view.outputs;
    return true;
}

void rs_render_state_release(rs_render_state *state, rs_allocator *allocator) {
    rs_environment_cache_release(&state->environment, allocator);
    rs_arena_release(&state->lights, allocator);
    rs_arena_release(&state->light_grid, allocator);
    rs_shadows_release(&state->shadows, allocator);
    rs_arena_release(&state->sky_shadows.arena, allocator);
    rs_transmission_release(&state->transmission, allocator);
    rs_arena_release(&state->ao.arena, allocator);
    rs_world_set_release(&state->worlds, allocator);
    rs_backdrop_release(&state->backdrop, allocator);
    rs_flow_release(&state->flow, allocator);
    rs_arena_release(&state->views.arena, allocator);
    rs_outputs_release(&state->outputs, allocator);
    free(state->volumes.items);
    free(state->cameras.items);
}
