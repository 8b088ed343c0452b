#include "render/scene/vertex_update.h"

#include <stdlib.h>

#include "render/scene/dynamic_mesh.h"
#include "scene/mesh/vertex_list.h"

static void release_scene(rs_scene_updates *updates, rs_allocator *allocator) {
    rs_shared_state *shared = updates->shared;
    pthread_mutex_lock(&shared->mutex);
    for (size_t i = 0; i < updates->moved.meshes.count; i++) {
        rs_moved_mesh *mesh = updates->moved.meshes.items[i];
        if (mesh && rs_find_moved(&shared->latest, i) == mesh)
            shared->latest.meshes.items[i] = NULL;
        rs_dynamic_mesh_destroy((rs_dynamic_mesh *)mesh, allocator);
    }
    pthread_mutex_unlock(&shared->mutex);
    free((void *)updates->moved.meshes.items);
    rs_shared_state_release(shared);
}

/* NULL if the scene has none. At a change of scene, those of destroyed scenes are released. */
static rs_scene_updates *find_scene(rs_vertex_updates *self, rs_allocator *allocator,
                                    const rs_scene *scene) {
    rs_scene_updates *all = self->scenes.items;
    if (self->scenes.count && all->shared == scene->shared) return all;
    size_t kept = 0;
    for (size_t i = 0; i < self->scenes.count; i++) {
        rs_scene_updates next = all[i];
        if (next.shared->scene_destroyed) {
            release_scene(&next, allocator);
        } else if (next.shared == scene->shared) {
            all[kept++] = all[0];
            all[0] = next;
        } else {
            all[kept++] = next;
        }
    }
    self->scenes.count = kept;
    return kept && all->shared == scene->shared ? all : NULL;
}

static rs_scene_updates *add_scene(rs_vertex_updates *self, const rs_scene *scene, rs_error *err) {
    if (!RS_LIST_PUSH(&self->scenes, (rs_scene_updates){.shared = scene->shared}, err)) return NULL;
    scene->shared->references++;
    return &self->scenes.items[self->scenes.count - 1];
}

static bool check_desc(const rs_device *device, const rs_scene *scene, const rs_vertices_desc *desc,
                       rs_error *err) {
    if (!rs_scene_has_mesh(scene, desc->mesh, err)) return false;
    if (desc->vertex_count && !desc->positions == !desc->precise_positions)
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "give either positions or precise_positions, and leave the other NULL");
    const rs_mesh_data *mesh = &scene->meshes.items[desc->mesh.id - 1];
    if (!mesh->dynamic)
        return rs_fail(err, RS_ERR_ARGUMENT, "the mesh is not dynamic; call rs_scene_make_dynamic");
    if (desc->vertex_count != rs_file_vertex_count(mesh))
        return rs_fail(err, RS_ERR_ARGUMENT, "the mesh has %u vertices, but %u were given",
                       rs_file_vertex_count(mesh), desc->vertex_count);
    if (desc->on_device && !device->await)
        return rs_fail(err, RS_ERR_ARGUMENT, "the vertices are on a GPU, and the renderer is not");
    return true;
}

bool rs_vertex_updates_set(rs_vertex_updates *self, rs_allocator *allocator, const rs_scene *scene,
                           const rs_vertices_desc *desc, rs_error *err) {
    if (!check_desc(allocator->device, scene, desc, err)) return false;
    const size_t index = desc->mesh.id - 1;
    rs_scene_updates *updates = find_scene(self, allocator, scene);
    if (!updates) updates = add_scene(self, scene, err);
    if (!updates || !rs_moved_meshes_extend(&updates->moved, index, err)) return false;
    rs_moved_mesh **known = &updates->moved.meshes.items[index];
    rs_dynamic_mesh *mesh =
        *known ? (rs_dynamic_mesh *)*known
               : rs_dynamic_mesh_create(allocator, scene, &scene->meshes.items[index], err);
    if (!mesh) return false;

    const rs_dvec3 origin = rs_dvec3_load(mesh->moved.origin);
    rs_shared_state *shared = scene->shared;
    pthread_mutex_lock(&shared->mutex);
    const bool ok = rs_moved_meshes_extend(&shared->latest, index, err) &&
                    rs_dynamic_mesh_set(mesh, allocator, &self->staging, desc, err);
    if (ok) *known = shared->latest.meshes.items[index] = &mesh->moved;
    pthread_mutex_unlock(&shared->mutex);

    updates->changed = true;
    if (rs_dlength(rs_dsub(rs_dvec3_load(mesh->moved.origin), origin)) > 0)
        updates->moved.origin_revision++;
    if (!*known) rs_dynamic_mesh_destroy(mesh, allocator);
    return ok;
}

static bool write_records(const rs_moved_meshes *moved, rs_context *context, rs_error *err) {
    const rs_resident *resident = &context->resident;
    rs_device *device = context->allocator.device;
    for (size_t i = 0; i < moved->meshes.count; i++) {
        rs_dynamic_mesh *mesh = (rs_dynamic_mesh *)moved->meshes.items[i];
        if (!mesh || mesh->upload == resident->uploads) continue;
        if (!rs_check_not_capturing(device, "a mesh's first new vertices", err)) return false;
        const rs_mesh_record record = rs_dynamic_mesh_record(mesh, resident->cache.meshes.items[i]);
        if (!device->write(device, &resident->meshes[i], &record, sizeof record, err)) return false;
        mesh->upload = resident->uploads;
        mesh->has_spacing = false;
    }
    return true;
}

bool rs_vertex_updates_upload(rs_vertex_updates *self, rs_context *context, const rs_scene *scene,
                              rs_error *err) {
    rs_resident *resident = &context->resident;
    rs_scene_updates *updates = find_scene(self, &context->allocator, scene);
    const uint64_t uploads = resident->uploads;
    if (!rs_resident_update(resident, &context->allocator, scene, updates ? &updates->moved : NULL,
                            err))
        return false;
    if (!updates || (!updates->changed && resident->uploads == uploads)) return true;
    resident->bounds = rs_scene_loose_bounds(scene, &updates->moved);
    resident->changes++;
    updates->has_spacings = false;
    updates->changed = !write_records(&updates->moved, context, err);
    return !updates->changed;
}

bool rs_vertex_updates_find_spacings(rs_vertex_updates *self, rs_context *context,
                                     const rs_scene *scene, const rs_view *view, rs_error *err) {
    rs_device *device = context->allocator.device;
    rs_scene_updates *updates = find_scene(self, &context->allocator, scene);
    if (!updates || updates->has_spacings || !rs_uses_spacing(view)) return true;
    const bool lasts = !device->capturing; /* what is captured runs only in replays */
    for (size_t i = 0; i < updates->moved.meshes.count; i++) {
        rs_dynamic_mesh *mesh = (rs_dynamic_mesh *)updates->moved.meshes.items[i];
        if (!mesh || mesh->has_spacing) continue;
        if (!rs_dynamic_mesh_find_spacing(mesh, device, &context->resident.meshes[i], err))
            return false;
        mesh->has_spacing = lasts;
    }
    updates->has_spacings = lasts;
    return true;
}

void rs_vertex_updates_release(rs_vertex_updates *self, rs_allocator *allocator) {
    for (size_t i = 0; i < self->scenes.count; i++)
        release_scene(&self->scenes.items[i], allocator);
    free(self->scenes.items);
    rs_arena_release(&self->staging, allocator);
    *self = (rs_vertex_updates){0};
}
