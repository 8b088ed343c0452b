#include "render/view_table.h"

#include "kernels/geometry/view_jobs.h"
#include "render/frame_setup.h"
#include "scene/camera.h"

bool rs_view_look_from(rs_view *view, const rs_camera *camera, const rs_scene *scene,
                       const rs_resident *resident, rs_error *err) {
    view->camera = *camera;
    if (!rs_camera_is_placed(camera)) rs_camera_choose_up(&view->camera, scene);
    if (!rs_camera_resolve(&view->camera, err)) return false;
    rs_camera_fit(&view->camera, view->width, view->height);
    if (!rs_camera_is_placed(&view->camera))
        rs_camera_frame_box(&view->camera, rs_scene_subject_bounds_with(scene, resident->moved),
                            (double)view->width / view->height);
    return true;
}

static void lay_out(rs_run_views *self, uint32_t count) {
    self->arena.used = 0;
    self->volumes = rs_arena_take(&self->arena, count, sizeof *self->volumes);
    self->cameras = rs_arena_take(&self->arena, count, sizeof *self->cameras);
    self->resized_cameras = rs_arena_take(&self->arena, count, sizeof *self->resized_cameras);
}

bool rs_run_views_reserve(rs_run_views *self, rs_context *context, uint32_t count, rs_error *err) {
    lay_out(self, count);
    if (!rs_arena_fit(&self->arena, &context->allocator, err))
        return rs_fail_in(err, "cannot hold %u cameras", count);
    lay_out(self, count);
    self->table = (rs_view_table){.count = count,
                                  .views_per_world = count,
                                  .volumes = self->volumes,
                                  .bounds = context->resident.bounds,
                                  .last_id = context->resident.tables.last_id};
    return true;
}

bool rs_run_views_send(rs_run_views *self, rs_context *context, const rs_view_volume *volumes,
                       uint32_t count, rs_error *err) {
    rs_device *device = context->allocator.device;
    if (!rs_run_views_reserve(self, context, count, err)) return false;
    if (count > 1)
        return device->write(device, self->volumes, volumes, count * sizeof *volumes, err);
    self->table.volume = *volumes;
    self->table.volumes = NULL;
    return true;
}

static bool project(const rs_run_views *self, rs_context *context, const rs_view *view,
                    rs_projection *cameras, rs_error *err) {
    const rs_project_args args = {self->table, view->width, view->height, cameras};
    return rs_run_job(context, RS_STAGE_GEOMETRY, &rs_make_projection_job, &args, self->table.count,
                      err);
}

bool rs_run_views_project(const rs_run_views *self, rs_context *context, const rs_view *view,
                          rs_error *err) {
    return project(self, context, view, self->cameras, err);
}

bool rs_run_views_resize(const rs_run_views *self, rs_context *context, const rs_view *view,
                         const rs_frame *frame, uint32_t side, rs_frame *resized, rs_error *err) {
    const double share = fmin(side / fmax(view->width, view->height), 1);
    rs_view small = *view;
    small.width = (uint32_t)fmin(ceil(view->width * share), side);
    small.height = (uint32_t)fmin(ceil(view->height * share), side);
    small.samples = 1;
    rs_frame_set_up(resized, &context->resident, &small);
    resized->draw.scene = frame->draw.scene;
    rs_frame_use_device_cameras(resized, self->resized_cameras, self->table.count);
    resized->lenses = frame->lenses;
    resized->far_planes_differ = frame->far_planes_differ;
    return project(self, context, &small, self->resized_cameras, err);
}
