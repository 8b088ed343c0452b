#include "render/flow.h"

#include <stdlib.h>

#include "kernels/flow/flow_jobs.h"
#include "render/frame_setup.h"
#include "render/scene/records.h"
#include "scene/snapshot.h"

static bool pack_snapshot(rs_flow_state *self, rs_packer *out, const rs_scene *scene,
                          const rs_resident *resident, const rs_snapshot *snapshot) {
    self->arena.used = 0;
    self->pose.joints =
        rs_pack_shared(out, snapshot->joints, scene->rig.joints.count, sizeof(rs_joint));
    self->pose.weights =
        rs_pack_shared(out, snapshot->weights, scene->rig.weights.count, sizeof(float));
    self->instances = rs_pack_room(out, scene->instances.count, sizeof *self->instances);
    for (size_t i = 0; i < scene->instances.count && out->writing; i++) {
        rs_instance_data instance = scene->instances.items[i];
        instance.transform = snapshot->transforms[i];
        const rs_transform world = rs_instance_to_world(scene, resident->moved, &instance);
        const rs_instance_record record = rs_instance_record_of(&world, 0);
        rs_pack_entry(out, self->instances, i, &record, sizeof record);
    }
    return !out->failed;
}

static bool bind_snapshot(rs_flow_state *self, rs_context *context, const rs_scene *scene,
                          const rs_snapshot *snapshot, rs_error *err) {
    rs_packer out = {&self->arena, &context->allocator, .err = err};
    return rs_snapshot_check(snapshot, scene, err) &&
           pack_snapshot(self, &out, scene, &context->resident, snapshot) && rs_packer_fit(&out) &&
           pack_snapshot(self, &out, scene, &context->resident, snapshot);
}

static bool bind_cameras(rs_flow_state *self, const rs_resident *resident, const rs_scene *scene,
                         const rs_view *view, uint32_t count, rs_error *err) {
    if (!RS_LIST_RESERVE(&self->cameras, count, err)) return false;
    rs_view each = *view;
    for (uint32_t i = 0; i < count; i++) {
        if (!rs_view_look_from(&each, &view->flow->cameras[i], scene, resident, err))
            return rs_fail_in(err, "camera %u", i);
        self->cameras.items[i] = rs_volume_of(&each);
        self->has_lenses |= self->cameras.items[i].lens.mapping != RS_MAPPING_NONE;
    }
    return true;
}

static bool have_same_instances(const rs_worlds *a, const rs_worlds *b) {
    if (!a->instances || !b->instances) return a->instances == b->instances;
    return a->instance_count == b->instance_count &&
           memcmp(a->instances, b->instances, a->instance_count * sizeof *a->instances) == 0;
}

static bool have_same_meshes(const rs_worlds *a, const rs_worlds *b) {
    bool same = a->vertices_count == b->vertices_count && b->vertices;
    for (uint32_t i = 0; same && i < a->vertices_count; i++)
        same = a->vertices[i].mesh.id == b->vertices[i].mesh.id;
    return same;
}

/* Gives `worlds` all that `other` says about where things are. */
static bool move_worlds(rs_worlds *worlds, const rs_worlds *other, rs_error *err) {
    uint32_t views;
    const bool moves_cameras = other->cameras || other->camera_poses.data || other->intrinsics.data;
    if (!rs_count_world_views(other, &views, err)) return false;
    if (other->count != worlds->count ||
        (moves_cameras && views != worlds->count * rs_umax(worlds->cameras_per_world, 1)))
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "its worlds and cameras must be as many as the frame's");
    if (other->transforms.data && !have_same_instances(worlds, other))
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "its worlds must name the same instances as the frame's");
    if (other->vertices_count && !have_same_meshes(worlds, other))
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "its worlds must give vertices to the same meshes as the frame's");
    if (other->transforms.data) worlds->transforms = other->transforms;
    if (other->vertices_count) worlds->vertices = other->vertices;
    if (other->cameras) {
        worlds->cameras = other->cameras;
        worlds->camera_count = other->camera_count;
        worlds->camera_poses = worlds->intrinsics = (rs_array){0};
    }
    if (other->intrinsics.data) worlds->intrinsics = other->intrinsics;
    if (other->camera_poses.data) {
        worlds->camera_poses = other->camera_poses;
        worlds->camera_to_world = other->camera_to_world;
        worlds->opengl_axes = other->opengl_axes;
    }
    return true;
}

static bool bind_worlds(rs_flow_state *self, rs_context *context, const rs_scene *scene,
                        const rs_view *view, const rs_worlds *worlds, rs_error *err) {
    const rs_flow *flow = view->flow;
    rs_view own_view = *view;
    rs_worlds other = *worlds;
    other.colors = other.materials = other.light_colors = other.light_positions =
        other.light_directions = (rs_array){0};
    self->worlds.is_other_moment = true;
    if (flow->cameras)
        return rs_fail(err, RS_ERR_ARGUMENT, "with worlds, its cameras go in its `worlds`");
    return (!flow->worlds || (rs_check_instance_count(scene, flow->worlds, err) &&
                              move_worlds(&other, flow->worlds, err))) &&
           rs_world_set_bind(&self->worlds, context, scene, &other, flow->snapshot, &own_view, err);
}

bool rs_flow_bind(rs_flow_state *self, rs_context *context, const rs_scene *scene,
                  const rs_poses *poses, const rs_view *view, const rs_worlds *worlds,
                  uint32_t views, rs_error *err) {
    const rs_flow *flow = view->flow;
    if (!flow)
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "optical flow needs another moment; set the view's flow");
    if (flow->worlds && !worlds)
        return rs_fail(err, RS_ERR_ARGUMENT, "the flow has worlds, and the frame has none");
    self->instances = context->resident.tables.instances;
    self->poses = flow->snapshot ? poses : NULL;
    self->has_worlds = worlds != NULL;
    self->has_lenses = false;
    self->has_cameras = worlds || flow->cameras;
    return ((!flow->snapshot || bind_snapshot(self, context, scene, flow->snapshot, err)) &&
            (worlds ? bind_worlds(self, context, scene, view, worlds, err)
                    : !flow->cameras ||
                          bind_cameras(self, &context->resident, scene, view, views, err))) ||
           rs_fail_in(err, "flow");
}

bool rs_flow_build(rs_flow_state *self, rs_context *context, const rs_view *view, uint32_t first,
                   uint32_t count, uint32_t *faults, rs_error *err) {
    if (self->has_worlds)
        return rs_world_set_build(&self->worlds, context, view, first, count, faults, &self->views,
                                  err);
    return !self->has_cameras ||
           (rs_run_views_send(&self->views, context, self->cameras.items + first, count, err) &&
            rs_run_views_project(&self->views, context, view, err));
}

bool rs_flow_write(const rs_flow_state *self, rs_context *context, const rs_frame *frame,
                   rs_error *err) {
    rs_flow_args args = {.draw = frame->draw,
                         .other = frame->draw,
                         .pose = self->pose,
                         .flow = frame->attributes.flow};
    if (self->has_worlds) args.other.scene = self->worlds.tables;
    if (self->has_cameras) args.other.cameras = self->views.cameras;
    if (self->has_cameras) args.other_views = self->views.table;
    args.other.scene.instances = self->instances;
    if (self->poses) {
        args.posed = self->poses->meshes;
        args.posed_count = self->poses->mesh_count;
    }
    const bool lenses =
        frame->lenses.used || (self->has_worlds ? self->worlds.has_lenses : self->has_lenses);
    return rs_run_job(context, RS_STAGE_SHADE,
                      lenses ? &rs_write_lens_flow_job : &rs_write_flow_job, &args,
                      rs_pixel_count(&frame->draw.target), err);
}

void rs_flow_release(rs_flow_state *self, rs_allocator *allocator) {
    rs_arena_release(&self->arena, allocator);
    rs_world_set_release(&self->worlds, allocator);
    rs_arena_release(&self->views.arena, allocator);
    free(self->cameras.items);
}
