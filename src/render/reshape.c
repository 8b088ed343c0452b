#include "render/reshape.h"

#include <stdlib.h>

#include "geometry/reshape_jobs.h"
#include "render/pose.h"

typedef struct rs_reshaped {
    rs_poses copy;
    rs_posed_mesh posed;
    rs_node root;
    bool has_normals; /* of the caller's */
    uint64_t upload;  /* whose record points to the copy; 0 if none does as it should */
} rs_reshaped;

static bool check_desc(const rs_device *device, const rs_scene *scene, const rs_vertices_desc *desc,
                       rs_error *err) {
    if (!rs_scene_has_mesh(scene, desc->mesh, err) || !rs_given(desc->positions, err)) return false;
    const rs_mesh_data *mesh = &scene->meshes.items[desc->mesh.id - 1];
    if (!mesh->dynamic)
        return rs_fail(err, RS_ERR_ARGUMENT, "the mesh is not dynamic; call rs_scene_make_dynamic");
    if (desc->vertex_count != mesh->vertex_count)
        return rs_fail(err, RS_ERR_ARGUMENT, "the mesh has %u vertices, but %u were given",
                       mesh->vertex_count, desc->vertex_count);
    if (desc->on_device && !device->await)
        return rs_fail(err, RS_ERR_ARGUMENT, "the vertices are on a GPU, and the renderer is not");
    return true;
}

/* Points `given` at one of the caller's arrays, or at the copy that it is sent to in `room`. */
static bool receive(rs_device *device, const rs_vertices_desc *desc, const float *values,
                    rs_vec3 *room, const rs_vec3 **given, rs_error *err) {
    *given = room && values ? room : (const rs_vec3 *)values;
    if (!values) return true;
    if (desc->on_device) return device->await(device, values, desc->stream, err);
    return !room || device->write(device, room, values, desc->vertex_count * sizeof *room, err);
}

static void lay_out_inbox(rs_pool *inbox, size_t count, rs_reshape_pass *pass, rs_vec3 *rooms[2]) {
    inbox->used = 0;
    pass->fault = rs_pool_take(inbox, 1, sizeof *pass->fault);
    for (int i = 0; i < 2 && count; i++) rooms[i] = rs_pool_take(inbox, count, sizeof(rs_vec3));
}

static bool admit(rs_pool *inbox, rs_heap *heap, const rs_vertices_desc *desc,
                  rs_reshape_pass *pass, rs_error *err) {
    rs_device *device = heap->device;
    const size_t sent = desc->on_device || device->reads_host_memory ? 0 : desc->vertex_count;
    rs_vec3 *rooms[2] = {0};
    lay_out_inbox(inbox, sent, pass, rooms);
    if (!rs_pool_fit(inbox, heap, err)) return false;
    lay_out_inbox(inbox, sent, pass, rooms);

    uint64_t fault = 0;
    return device->write(device, pass->fault, &fault, sizeof fault, err) &&
           receive(device, desc, desc->positions, rooms[0], &pass->given_positions, err) &&
           receive(device, desc, desc->normals, rooms[1], &pass->given_normals, err) &&
           device->dispatch(device, &rs_check_vertex_job, pass, desc->vertex_count,
                            RS_STAGE_GEOMETRY, NULL, err) &&
           device->read(device, &fault, pass->fault, sizeof fault, err) &&
           (!fault ||
            rs_fail(err, RS_ERR_ARGUMENT, "vertex %u has a number that is not finite or is past %g",
                    (uint32_t)~fault, RS_POSE_REACH));
}

static void discard(rs_reshaped *mesh, rs_heap *heap) {
    if (mesh) rs_poses_release(&mesh->copy, heap);
    free(mesh);
}

static rs_reshaped *find_or_make(rs_reshapes *self, rs_heap *heap, const rs_scene *scene,
                                 size_t index, rs_error *err) {
    while (self->meshes.count <= index)
        if (!RS_LIST_PUSH(&self->meshes, NULL, err)) return NULL;
    if (self->meshes.items[index]) return self->meshes.items[index];
    rs_reshaped *mesh = rs_alloc(1, sizeof *mesh, err);
    if (mesh &&
        rs_poses_copy_mesh(&mesh->copy, heap, &scene->meshes.items[index], &mesh->posed, err))
        return self->meshes.items[index] = mesh;
    discard(mesh, heap);
    return NULL;
}

bool rs_reshapes_set(rs_reshapes *self, rs_context *context, const rs_scene *scene,
                     const rs_vertices_desc *desc, rs_error *err) {
    rs_heap *heap = &context->heap;
    rs_device *device = heap->device;
    rs_reshape_pass pass = {0};
    if (!check_desc(device, scene, desc, err) || !admit(&self->inbox, heap, desc, &pass, err))
        return false;
    rs_reshaped *mesh = find_or_make(self, heap, scene, desc->mesh.id - 1, err);
    if (!mesh) return false;
    if (desc->normals && !mesh->has_normals) {
        mesh->has_normals = true;
        mesh->upload = 0;
    }
    context->resident.changes++;

    const rs_cluster_tree *tree = &mesh->posed.tree;
    pass.positions = mesh->posed.positions;
    pass.normals = mesh->posed.normals;
    return device->dispatch(device, &rs_take_vertex_job, &pass, desc->vertex_count,
                            RS_STAGE_GEOMETRY, NULL, err) &&
           rs_poses_refit(&mesh->copy, device, NULL, err) &&
           device->read(device, &mesh->root, rs_tree_node(tree, tree->levels - 1, 0),
                        sizeof mesh->root, err);
}

static bool point_record(rs_reshaped *mesh, rs_context *context, size_t index, rs_error *err) {
    if (mesh->upload == context->resident.uploads) return true;
    rs_device *device = context->heap.device;
    rs_mesh_record record, *place = &context->resident.meshes[index];
    if (!device->read(device, &record, place, sizeof record, err)) return false;
    record.positions = mesh->posed.positions;
    record.tree = mesh->posed.tree;
    if (mesh->has_normals) record.normals = mesh->posed.normals;
    if (!device->write(device, place, &record, sizeof record, err)) return false;
    mesh->upload = context->resident.uploads;
    return true;
}

bool rs_reshapes_follow(rs_reshapes *self, rs_context *context, const rs_scene *scene,
                        rs_error *err) {
    rs_resident *resident = &context->resident;
    if (self->scene != scene || self->identity != scene->identity) {
        rs_reshapes_release(self, &context->heap);
        *self = (rs_reshapes){.scene = scene, .identity = scene->identity};
    }
    if (self->meshes.count == 0 || self->changes == resident->changes) return true;

    const rs_node **roots = rs_alloc(scene->meshes.count, sizeof *roots, err);
    bool ok = roots != NULL;
    for (size_t i = 0; ok && i < self->meshes.count; i++) {
        if (!self->meshes.items[i]) continue;
        roots[i] = &self->meshes.items[i]->root;
        ok = point_record(self->meshes.items[i], context, i, err);
    }
    if (ok) {
        resident->bounds = rs_scene_loose_bounds_with(scene, roots);
        self->changes = resident->changes;
    }
    free((void *)roots);
    return ok;
}

void rs_reshapes_release(rs_reshapes *self, rs_heap *heap) {
    for (size_t i = 0; i < self->meshes.count; i++) discard(self->meshes.items[i], heap);
    free((void *)self->meshes.items);
    rs_pool_release(&self->inbox, heap);
    *self = (rs_reshapes){0};
}
