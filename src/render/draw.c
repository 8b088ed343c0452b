#include "render/draw.h"

#include <stdlib.h>

#include "kernels/geometry/group_jobs.h"
#include "render/frame_setup.h"
#include "scene/camera.h"

enum { COLORS = RS_OUTPUT_COLOR | RS_OUTPUT_LINEAR };

typedef struct request {
    rs_render_state *state;
    rs_context *context;
    const rs_scene *scene;
    rs_view view; /* with the camera that was last looked at */
    const rs_camera *cameras;
    uint32_t count, first; /* the latter is of the current run */
    rs_error *err;
} request;

static bool look_from(request *job, uint32_t index) {
    rs_view *view = &job->view;
    view->camera = job->cameras[index];
    if (!rs_camera_resolve(&view->camera, job->err)) return rs_fail_in(job->err, "view %u", index);
    rs_camera_fit(&view->camera, view->width, view->height);
    if (!rs_camera_is_placed(&view->camera))
        rs_camera_frame_box(&view->camera,
                            rs_scene_bounds_with(job->scene, job->context->resident.moved),
                            (double)view->width / view->height);
    return true;
}

static bool is_lit(const request *job, const rs_frame *frame) {
    return job->view.outputs & COLORS && frame->mode == RS_MODE_PBR;
}

/* Shadow maps and the transmission buffer are made for one camera, so views that have them go
 * alone. */
static uint32_t room_for_views(const request *job, const rs_frame *frame) {
    const rs_scene_tables *scene = &frame->draw.scene;
    if (is_lit(job, frame) &&
        (scene->has_transmission || (job->view.shadows && scene->light_count)))
        return 1;
    return rs_frame_room_for_views(frame, job->state->tile_samples);
}

/* Views share a run only if they have the same kind of projection and, where it shows, the same
 * rotation of the environment. */
static bool can_share_run(const request *job, const rs_frame *frame, const rs_camera *camera) {
    if ((camera->ortho_height == 0) != frame->draw.target.perspective) return false;
    if (!is_lit(job, frame) && !frame->display.shows_environment) return true;
    const rs_dvec3 first = rs_camera_environment_up(&job->cameras[job->first]);
    return rs_dlength(rs_dsub(rs_camera_environment_up(camera), first)) == 0;
}

/* Sets up the next view, and those after it that can share its runs. */
static bool gather_views(request *job, rs_frame *frame) {
    const rs_resident *resident = &job->context->resident;
    if (!look_from(job, job->first)) return false;
    rs_frame_set_up(frame, resident, &job->view);
    const uint32_t room = rs_umin(room_for_views(job, frame), job->count - job->first);
    if (!RS_LIST_RESERVE(&job->state->cameras, room, job->err)) return false;
    rs_projection *cameras = job->state->cameras.items;
    cameras[0] = frame->draw.camera;
    uint32_t count = 1;
    for (; count < room && can_share_run(job, frame, &job->cameras[job->first + count]); count++) {
        if (!look_from(job, job->first + count)) return false;
        cameras[count] = rs_project_view(resident, &job->view);
        rs_frame_allow_for(frame, resident, &cameras[count]);
    }
    rs_frame_set_views(frame, count);
    return true;
}

/* Prepares what shading reads beside the scene. */
static bool light(const request *job, rs_frame *frame) {
    rs_render_state *state = job->state;
    const rs_view *view = &job->view;
    const bool lit = is_lit(job, frame);
    frame->lighting.environment = rs_environment_for(&state->environment, view);
    return (!(lit && view->shadows) ||
            rs_shadows_update(&state->shadows, job->context, job->scene, view, state->tile_samples,
                              frame, job->err)) &&
           (!(lit && frame->draw.scene.has_transmission) ||
            rs_transmission_update(&state->transmission, job->context, view, frame, job->err));
}

/* Bands are as wide as the image, so that each fills one stretch of the outputs. Vertices snap in
 * the whole image's coordinates and move by whole pixels, which leaves no seam. */
static bool run_in_bands(const request *job, rs_run_kind kind, rs_frame frame, uint32_t outputs,
                         rs_work *work) {
    const int32_t height = frame.draw.target.whole_height;
    const int32_t most = rs_imax((int32_t)job->state->tile_samples /
                                     (frame.draw.target.width * frame.draw.target.samples),
                                 1);
    const int32_t bands = (height + most - 1) / most, rows = (height + bands - 1) / bands;
    for (int32_t top = 0; top < height; top += rows) {
        rs_frame_set_rows(&frame, top, rs_imin(rows, height - top));
        rs_outputs_aim(&job->state->outputs, outputs, job->first, (uint32_t)top, &frame);
        rs_occlusion_choose(&job->context->workspaces[kind].hints,
                            rs_feedback_of(job->context, kind), &job->context->resident,
                            job->view.occlusion, &frame);
        if (!rs_run_frame(job->context, kind, &frame, job->state->cameras.items, work, job->err))
            return false;
    }
    return true;
}

/* Depth, normals, albedo and ids are taken at pixel centres, and never blended. Where the image's
 * visibility buffer is sampled otherwise, they get a run of their own. */
static bool draw(const request *job, const rs_frame *frame) {
    rs_render_state *state = job->state;
    rs_work *work = job->view.count_work ? &state->work : NULL;
    uint32_t left = job->view.outputs;
    if (!left) return run_in_bands(job, RS_RUN_COLOR, *frame, 0, work);
    if (left & COLORS) {
        const bool keys_serve = frame->draw.target.samples == 1 &&
                                frame->mode != RS_MODE_OVERDRAW &&
                                !rs_draws_in(frame, RS_PASS_BLENDED);
        const uint32_t outputs = keys_serve ? left : left & COLORS;
        rs_frame picture = *frame;
        if (!light(job, &picture) || !run_in_bands(job, RS_RUN_COLOR, picture, outputs, work))
            return false;
        left &= ~outputs;
        work = NULL;
    }
    rs_frame centers = *frame;
    centers.state.shows_overdraw = false;
    centers.state.blends = false;
    rs_target_set_samples(&centers.draw.target, 1);
    return !left || run_in_bands(job, RS_RUN_ATTRIBUTES, centers, left, work);
}

static bool fit_groups(rs_render_state *state, rs_context *context, rs_error *err) {
    const rs_scene_tables *tables = &context->resident.tables;
    if (!tables->group_count || state->fitted == context->resident.changes) return true;
    if (!rs_run_job(context, RS_STAGE_GEOMETRY, &rs_fit_group_job, tables, tables->group_count,
                    err))
        return false;
    state->fitted = context->resident.changes;
    return true;
}

bool rs_draw_views(rs_render_state *state, rs_context *context, const rs_scene *scene,
                   const rs_view *view, const rs_camera *cameras, uint32_t count, rs_error *err) {
    request job = {state, context, scene, *view, cameras, count, .err = err};
    if (view->pass == RS_PASS_VISIBILITY) job.view.outputs = 0;
    state->work = (rs_work){0};
    if (!fit_groups(state, context, err) ||
        !rs_outputs_lay_out(&state->outputs, &context->allocator, &job.view, count, 0,
                            scene->attribute_channels, err))
        return false;
    for (rs_frame frame; job.first < count; job.first += frame.draw.target.views)
        if (!gather_views(&job, &frame) || !draw(&job, &frame)) return false;
    state->outputs.kinds = job.view.outputs;
    return true;
}

void rs_render_state_release(rs_render_state *state, rs_allocator *allocator) {
    rs_environment_cache_release(&state->environment, allocator);
    rs_shadows_release(&state->shadows, allocator);
    rs_transmission_release(&state->transmission, allocator);

    rs_outputs_release(&state->outputs, allocator);
    free(state->cameras.items);
}
