#include "render/worlds/worlds.h"

#include <stdlib.h>

#include "kernels/geometry/worlds/camera_jobs.h"
#include "kernels/geometry/worlds/instance_jobs.h"
#include "kernels/geometry/worlds/subject_jobs.h"
#include "render/arrays.h"
#include "render/frame_setup.h"
#include "render/scene/records.h"
#include "scene/camera.h"
#include "scene/lens.h"

RS_SAME_CHOICE(RS_BAD_TRANSFORM, RS_FAULT_TRANSFORM);
RS_SAME_CHOICE(RS_BAD_DETERMINANT, RS_FAULT_SINGULAR);
RS_SAME_CHOICE(RS_BAD_COLOR, RS_FAULT_COLOR);
RS_SAME_CHOICE(RS_BAD_MATERIAL, RS_FAULT_MATERIAL);
RS_SAME_CHOICE(RS_BAD_VERTEX, RS_FAULT_VERTEX);
RS_SAME_CHOICE(RS_BAD_LIGHT, RS_FAULT_LIGHT);
RS_SAME_CHOICE(RS_BAD_CAMERA, RS_FAULT_CAMERA);

/* ---- A call --------------------------------------------------------------------------------- */

bool rs_count_world_views(const rs_worlds *worlds, uint32_t *views, rs_error *err) {
    if (!rs_given(worlds, err)) return false;
    const uint32_t per_world = rs_umax(worlds->cameras_per_world, 1),
                   cameras = worlds->camera_count;
    const uint64_t count = (uint64_t)worlds->count * per_world;
    if (count == 0) return rs_fail(err, RS_ERR_ARGUMENT, "there are no worlds");
    if (count > RS_MAX_VIEWS)
        return rs_fail(err, RS_ERR_LIMIT, "%u worlds have %.0f views; the limit is %d",
                       worlds->count, (double)count, RS_MAX_VIEWS);
    if (worlds->cameras ? cameras != 1 && cameras != per_world && cameras != count : cameras != 0)
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "camera_count is %u; give %u cameras for all worlds, or %u in all", cameras,
                       per_world, (uint32_t)count);
    *views = (uint32_t)count;
    return true;
}

static bool is_like(const rs_camera *camera, const rs_camera *first, rs_error *err) {
    if ((camera->ortho_height == 0) != (first->ortho_height == 0))
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "the cameras of worlds are all perspective or all orthographic");
    return rs_dlength(rs_dsub(rs_camera_environment_up(camera), rs_camera_environment_up(first))) ==
               0 ||
           rs_fail(err, RS_ERR_ARGUMENT, "the cameras of worlds have one environment_up");
}

/* All views share their runs, so if any has a lens, the pinholes are drawn as lenses too. */
static void match_lenses(rs_world_set *self, const rs_worlds *worlds) {
    rs_view_volume *cameras = self->cameras.items;
    self->has_lenses = false;
    for (size_t i = 0; i < self->cameras.count; i++)
        self->has_lenses |= cameras[i].lens.mapping != RS_MAPPING_NONE;
    self->rays_differ = self->has_lenses && worlds->intrinsics.data;
    for (size_t i = 0; i < self->cameras.count && self->has_lenses; i++) {
        if (cameras[i].lens.mapping == RS_MAPPING_NONE) cameras[i].lens = rs_straight_lens();
        self->rays_differ |= !rs_have_same_rays(&cameras[i], &cameras[0]);
    }
}

static bool place_cameras(rs_world_set *self, const rs_resident *resident, const rs_worlds *worlds,
                          rs_view *view, rs_error *err) {
    const uint32_t count = worlds->cameras ? worlds->camera_count : 1;
    const rs_camera own = view->camera;
    if (!RS_LIST_RESERVE(&self->cameras, count, err)) return false;
    self->cameras.count = count;
    self->has_far_planes = false;
    rs_view each = *view;
    for (uint32_t i = 0; i < count; i++) {
        rs_camera camera = worlds->cameras ? worlds->cameras[i] : own;
        if (worlds->camera_poses.data &&
            !rs_camera_is_placed(&camera)) { /* so there is no need to frame the scene */
            rs_dvec3_store(camera.environment_up, rs_camera_environment_up(&camera));
            camera.target[2] = -1;
        }
        if (!rs_view_look_from(&each, &camera, self->scene, resident, err) ||
            (i > 0 && !is_like(&each.camera, &view->camera, err)))
            return rs_fail_in(err, "camera %u", i);
        if (i == 0) view->camera = each.camera;
        self->cameras.items[i] = rs_volume_of(&each);
        self->has_far_planes |= each.camera.far_distance > 0;
    }
    match_lenses(self, worlds);
    return true;
}

/* A whole number such as 255 may be meant as white, or as strong. */
static bool check_light_colors(const rs_array *colors, rs_error *err) {
    return !colors->data || colors->type < RS_SCALAR_UINT8 || colors->type > RS_SCALAR_INT64 ||
           rs_fail(err, RS_ERR_ARGUMENT,
                   "light_colors has whole numbers; use floats of linear light");
}

static bool pack(rs_world_set *self, rs_packer *out, const rs_worlds *worlds) {
    const uint32_t count = worlds->count, named = rs_named_count(self->scene, worlds);
    const rs_array_shape lights = {{count, (uint32_t)self->scene->lights.count, 3, 1}};
#define PACK(how, name, ...) (self->name = how(out, #name, &worlds->name, __VA_ARGS__))
    self->inputs.used = 0;
    PACK(rs_pack_array, transforms, (rs_array_shape){{count, named, 4, 4}});
    PACK(rs_pack_array, visible, (rs_array_shape){{count, named, 1, 1}});
    PACK(rs_pack_colors, colors, (rs_array_shape){{count, named, 4, 1}});
    PACK(rs_pack_array, materials, (rs_array_shape){{count, named, 1, 1}});
    PACK(rs_pack_array, light_colors, lights);
    PACK(rs_pack_array, light_positions, lights);
    PACK(rs_pack_array, light_directions, lights);
    PACK(rs_pack_array, camera_poses, (rs_array_shape){{count, self->views_per_world, 4, 4}});
    PACK(rs_pack_array, intrinsics, (rs_array_shape){{count, self->views_per_world, 3, 3}});
    rs_world_meshes_pack(&self->meshes, out, self->scene, worlds);
    self->volumes =
        rs_pack_shared(out, self->cameras.items, self->cameras.count, sizeof *self->volumes);
    return !out->failed;
}

bool rs_world_set_bind(rs_world_set *self, rs_context *context, const rs_scene *scene,
                       const rs_worlds *worlds, const rs_snapshot *snapshot, rs_view *view,
                       rs_error *err) {
    self->scene = scene;
    self->views_per_world = rs_umax(worlds->cameras_per_world, 1);
    self->camera_to_world = worlds->camera_to_world;
    self->opengl_axes = worlds->opengl_axes;
    self->finds_subjects = !self->is_other_moment && view->ground == RS_GROUND_UNDER;
    const bool finds_spacing = !self->is_other_moment && rs_uses_spacing(view);
    rs_packer out = {&self->inputs, &context->allocator, .err = err};
    if (!check_light_colors(&worlds->light_colors, err) ||
        !place_cameras(self, &context->resident, worlds, view, err) ||
        !rs_world_meshes_choose(&self->meshes, context, scene, worlds, finds_spacing, err) ||
        !rs_varying_update(&self->varying, context, scene, worlds, &self->meshes, snapshot,
                           self->finds_subjects, err) ||
        !pack(self, &out, worlds) || !rs_packer_fit(&out) || !pack(self, &out, worlds))
        return false;
    self->tables = self->varying.scene;
    self->up = rs_camera_environment_up(&view->camera);
    return true;
}

/* ---- A part --------------------------------------------------------------------------------- */

static void lay_out(rs_world_set *self, uint32_t worlds) {
    rs_arena *arena = &self->storage;
    const size_t instances = (size_t)worlds * self->varying.tables.count;
    const bool lights_vary =
        self->light_colors.data || self->light_positions.data || self->light_directions.data;
    arena->used = 0;
    self->part.bounds = rs_arena_take(arena, worlds, sizeof *self->part.bounds);
    self->instances = rs_arena_take(arena, instances, sizeof *self->instances);
    self->tinted = rs_arena_take(arena, self->colors.data ? instances : 0, sizeof *self->tinted);
    self->lights =
        lights_vary ? rs_arena_take(arena, worlds * self->scene->lights.count, sizeof *self->lights)
                    : NULL;
    self->subjects =
        self->finds_subjects ? rs_arena_take(arena, worlds, sizeof *self->subjects) : NULL;
    rs_world_meshes_lay_out(&self->meshes, arena, worlds);
}

uint32_t rs_world_set_run_length(rs_world_set *self, uint32_t first, uint32_t most,
                                 uint64_t bytes) {
    const uint32_t per_world = self->views_per_world, done = first % per_world;
    if (done || most < per_world) return rs_umin(most, per_world - done);
    lay_out(self, 1);
    const uint64_t fitting = bytes / self->storage.used;
    return per_world *
           (fitting < most / per_world ? rs_umax((uint32_t)fitting, 1) : most / per_world);
}

static bool run(rs_context *context, const rs_job *job, const void *arguments, uint32_t count,
                rs_error *err) {
    return rs_run_job(context, RS_STAGE_GEOMETRY, job, arguments, count, err);
}

static bool find_subjects(const rs_world_set *self, rs_context *context, uint32_t worlds,
                          rs_error *err) {
    const rs_world_subject_args args = {.varying = self->varying.tables,
                                        .instances = self->instances,
                                        .shared = self->varying.shared_subject,
                                        .up = {self->up.x, self->up.y, self->up.z},
                                        .subjects = self->subjects};
    return run(context, &rs_begin_subject_job, &args, worlds, err) &&
           run(context, &rs_extend_subject_job, &args, 3 * worlds * args.varying.count, err);
}

static bool build_part(rs_world_set *self, rs_context *context, uint32_t worlds, rs_error *err) {
    lay_out(self, worlds);
    if (!rs_arena_fit(&self->storage, &context->allocator, err))
        return rs_fail_in(err, "cannot hold %u world%s", worlds, worlds == 1 ? "" : "s");
    lay_out(self, worlds);
    self->tables.worlds.instances = self->instances;
    self->tables.worlds.lights = self->lights;

    const rs_resident *resident = &context->resident;
    const rs_begin_world_args begin = {self->part, self->varying.shared_bounds,
                                       self->is_other_moment};
    const rs_place_instance_args instances = {.part = self->part,
                                              .varying = self->varying.tables,
                                              .transforms = self->transforms,
                                              .visible = self->visible,
                                              .colors = self->colors,
                                              .materials = self->materials,
                                              .scene_instances = resident->tables.instances,
                                              .scene_materials = resident->materials,
                                              .material_count =
                                                  (uint32_t)self->scene->materials.count,
                                              .meshes_per_world = (uint32_t)self->meshes.used.count,
                                              .meshes = self->meshes.records,
                                              .instances = self->instances,
                                              .tinted = self->tinted};
    const rs_place_light_args lights = {.part = self->part,
                                        .colors = self->light_colors,
                                        .positions = self->light_positions,
                                        .directions = self->light_directions,
                                        .scene_lights = resident->tables.lights,
                                        .count = resident->tables.light_count,
                                        .lights = self->lights};
    return run(context, &rs_begin_world_job, &begin, worlds, err) &&
           rs_world_meshes_build(&self->meshes, context, self->scene, self->part, worlds, err) &&
           run(context, &rs_place_instance_job, &instances, worlds * instances.varying.count,
               err) &&
           run(context, &rs_place_light_job, &lights, self->lights ? worlds * lights.count : 0,
               err) &&
           (!self->finds_subjects || find_subjects(self, context, worlds, err));
}

bool rs_world_set_build(rs_world_set *self, rs_context *context, const rs_view *view,
                        uint32_t first, uint32_t count, uint32_t *faults, rs_run_views *views,
                        rs_error *err) {
    const uint32_t per_world = self->views_per_world;
    self->part.first = first / per_world;
    self->part.faults = faults + self->part.first;
    if ((first % per_world == 0 && !build_part(self, context, (count - 1) / per_world + 1, err)) ||
        !rs_run_views_reserve(views, context, count, err))
        return false;
    views->table.views_per_world = per_world;
    views->table.world_bounds = self->part.bounds;
    views->subjects = self->subjects;
    const rs_place_camera_args cameras = {.part = self->part,
                                          .first_view = first,
                                          .views_per_world = per_world,
                                          .given = self->volumes,
                                          .given_count = (uint32_t)self->cameras.count,
                                          .poses = self->camera_poses,
                                          .intrinsics = self->intrinsics,
                                          .camera_to_world = self->camera_to_world,
                                          .opengl_axes = self->opengl_axes,
                                          .volumes = views->volumes};
    return run(context, &rs_place_camera_job, &cameras, count, err) &&
           rs_run_views_project(views, context, view, err);
}

void rs_world_set_release(rs_world_set *self, rs_allocator *allocator) {
    rs_varying_release(&self->varying, allocator);
    rs_world_meshes_release(&self->meshes, allocator);
    rs_arena_release(&self->inputs, allocator);
    rs_arena_release(&self->storage, allocator);
    free(self->cameras.items);
}
