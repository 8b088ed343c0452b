#include "render/scene/dynamic_mesh.h"

#include <stdlib.h>

#include "kernels/geometry/normal_jobs.h"
#include "kernels/geometry/vertex_update_jobs.h"
#include "render/scene/dynamic_plan.h"
#include "render/scene/packer.h"
#include "scene/clusters/spacing.h"

/* Each move of the origin gains a float's 24 bits, so two give all of a double's. */
enum { MAX_ORIGIN_MOVES = 2 };

/* Enough to fill a GPU with the search for a cloud's spacing. */
enum { MAX_SLICES = 64 };

/* ---- The copy ------------------------------------------------------------------------------- */

static const void *pack_optional(rs_packer *out, const void *items, size_t count, size_t size) {
    return items ? rs_pack_copy(out, items, count, size) : NULL;
}

static void pack_unindexed(rs_dynamic_mesh *self, rs_packer *out, const rs_dynamic_plan *plan) {
    const rs_mesh_data *mesh = &plan->mesh;
    const size_t corners = plan->own_vertices, faces = mesh->vertex_count / 3;
    rs_mesh_record *record = &self->unindexed;
    record->indices = rs_pack_copy(out, mesh->indices, corners, sizeof(uint32_t));
    record->colors = pack_optional(out, mesh->colors, corners, sizeof(rs_vec4));
    for (int set = 0; set < 2; set++)
        record->uvs[set] = pack_optional(out, mesh->uvs[set], corners, sizeof(rs_vec2));

    rs_normal_pass *pass = &self->normal_pass;
    pass->smoothing = rs_pack_copy(out, plan->smoothing, faces, sizeof *pass->smoothing);
    pass->edge_starts =
        rs_pack_copy(out, plan->edge_starts, (size_t)plan->fan_count + 1, sizeof(uint32_t));
    pass->edges = pack_optional(out, plan->edges.items, plan->edges.count, sizeof *pass->edges);
    pass->faces = rs_pack_room(out, faces, sizeof *pass->faces);
    pass->sectors = rs_pack_room(out, mesh->vertex_count, sizeof *pass->sectors);
}

static void pack_rest_shape(rs_normal_pass *pass, rs_packer *out, const rs_mesh_data *mesh) {
    const size_t vertices = mesh->vertex_count;
    pass->indices = rs_pack_shared(out, mesh->indices, mesh->triangle_count, sizeof(uint32_t[3]));
    pass->rest_positions = rs_pack_shared(out, mesh->positions, vertices, sizeof(rs_vec3));
    pass->rest_normals = rs_pack_shared(out, mesh->normals, vertices, sizeof(rs_vec3));
    pass->rest_tangents = rs_pack_shared(out, mesh->tangents, vertices, sizeof(rs_vec4));
    if (mesh->tangents) pass->tangents = rs_pack_room(out, vertices, sizeof(rs_vec4));
}

static void pack_samples(rs_spacing_pass *pass, rs_packer *out, const rs_mesh_data *mesh) {
    uint32_t vertices[RS_SPACING_SAMPLES];
    pass->samples = rs_sample_cloud(mesh, vertices);
    pass->slices = rs_umin(rs_bvh_level_size(&mesh->bvh, 1), MAX_SLICES);
    pass->vertices = rs_pack_copy(out, vertices, pass->samples, sizeof *vertices);
    pass->found =
        rs_pack_room(out, (size_t)pass->samples * (pass->slices + 1), sizeof *pass->found);
    pass->distances = rs_pack_room(out, pass->samples, sizeof *pass->distances);
}

static bool pack(rs_dynamic_mesh *self, rs_packer *out, const rs_dynamic_plan *plan) {
    rs_normal_pass *pass = &self->normal_pass;
    *pass = (rs_normal_pass){.positions = self->posed.positions, .normals = self->posed.normals};
    self->numbers = rs_pack_copy(out, plan->numbers, self->vertex_count, sizeof(uint32_t));
    if (plan->fan_count) {
        pass->fan_starts =
            rs_pack_copy(out, plan->fan_starts, (size_t)plan->fan_count + 1, sizeof(uint32_t));
        pass->fan_corners = rs_pack_copy(out, plan->fan_corners, plan->fan_starts[plan->fan_count],
                                         sizeof(uint32_t));
    }
    if (plan->unindexed)
        pack_unindexed(self, out, plan);
    else if (plan->mesh.normals)
        pack_rest_shape(pass, out, &plan->mesh);
    if (plan->mesh.topology == RS_POINTS) pack_samples(&self->spacing_pass, out, &plan->mesh);
    return !out->failed;
}

static bool build(rs_dynamic_mesh *self, rs_allocator *allocator, const rs_dynamic_plan *plan,
                  rs_error *err) {
    self->vertex_count = plan->mesh.vertex_count;
    self->own_vertices = plan->own_vertices;
    self->fan_count = plan->fan_count;
    if (!rs_poses_copy_mesh(&self->copy, allocator, &plan->mesh, &self->posed, err)) return false;
    if (self->vertex_count == 0) return true;
    self->first_number = UINT32_MAX;
    for (size_t i = 0; i < self->vertex_count; i++) {
        if (plan->numbers[i] < self->first_number) self->first_number = plan->numbers[i];
        if (plan->numbers[i] > self->last_number) self->last_number = plan->numbers[i];
    }
    rs_packer out = {&self->arena, allocator, .err = err};
    return pack(self, &out, plan) && rs_packer_fit(&out) && pack(self, &out, plan);
}

rs_dynamic_mesh *rs_dynamic_mesh_create(rs_allocator *allocator, const rs_scene *scene,
                                        const rs_mesh_data *stored, rs_error *err) {
    rs_dynamic_mesh *mesh = rs_alloc(1, sizeof *mesh, err);
    if (!mesh) return NULL;
    rs_dynamic_plan plan;
    const bool ok =
        rs_dynamic_plan_make(&plan, scene, stored, err) && build(mesh, allocator, &plan, err);
    rs_dynamic_plan_free(&plan);
    if (!ok) {
        rs_dynamic_mesh_destroy(mesh, allocator);
        return NULL;
    }
    mesh->moved = (rs_moved_mesh){.bvh = mesh->posed.bvh,
                                  .device = allocator->device->index,
                                  .read = allocator->device->read_finished};
    memcpy(mesh->moved.origin, stored->origin, sizeof stored->origin);
    return mesh;
}

void rs_dynamic_mesh_destroy(rs_dynamic_mesh *mesh, rs_allocator *allocator) {
    if (!mesh) return;
    rs_poses_release(&mesh->copy, allocator);
    rs_arena_release(&mesh->arena, allocator);
    free(mesh);
}

rs_mesh_record rs_dynamic_mesh_record(const rs_dynamic_mesh *mesh, rs_mesh_record stored) {
    rs_mesh_record record = mesh->unindexed.indices ? mesh->unindexed : stored;
    record.positions = mesh->posed.positions;
    record.normals = mesh->has_normals ? mesh->posed.normals : NULL;
    if (mesh->normal_pass.tangents) record.tangents = mesh->normal_pass.tangents;
    record.bvh = mesh->posed.bvh;
    record.attribute = stored.attribute;
    return record;
}

/* ---- New vertices --------------------------------------------------------------------------- */

static bool run(rs_device *device, const rs_job *job, const void *pass, uint32_t count,
                rs_error *err) {
    return !count || device->enqueue_job(device, job, pass, count, RS_STAGE_GEOMETRY, err);
}

/* One of the caller's arrays, from the first vertex that the mesh uses. */
typedef struct given_array {
    const char *values; /* NULL if there is none */
    size_t stride;
    void *room; /* in the staging memory, if it must be sent */
} given_array;

static given_array array_of(const rs_dynamic_mesh *mesh, const void *values, size_t stride) {
    return (given_array){values ? (const char *)values + stride * mesh->first_number : NULL, stride,
                         NULL};
}

static const void *on_device(const given_array *array) {
    return array->room ? array->room : array->values;
}

static bool receive(const rs_dynamic_mesh *mesh, rs_allocator *allocator, rs_arena *staging,
                    const rs_vertices_desc *desc, rs_vertex_update_args *pass, rs_error *err) {
    rs_device *device = allocator->device;
    const bool sends = !desc->on_device && !device->reads_host_memory;
    const size_t count = (size_t)mesh->last_number - mesh->first_number + 1;
    given_array arrays[] = {array_of(mesh, desc->positions, sizeof(float[3])),
                            array_of(mesh, desc->precise_positions, sizeof(double[3])),
                            array_of(mesh, desc->normals, sizeof(float[3]))};
    given_array *const end = arrays + RS_COUNT_OF(arrays);
    staging->used = 0;
    for (int measured = 0; measured < 2; measured++) {
        if (measured && !rs_arena_fit(staging, allocator, err)) return false;
        pass->fault = rs_arena_take(staging, 1, sizeof *pass->fault);
        for (given_array *array = arrays; sends && array < end; array++)
            if (array->values) array->room = rs_arena_take(staging, count, array->stride);
    }
    for (const given_array *array = arrays; array < end; array++) {
        if (!array->values) continue;
        if (desc->on_device && !device->await(device, array->values, desc->stream, err))
            return false;
        if (sends && !device->write(device, array->room, array->values, count * array->stride, err))
            return false;
    }
    pass->given_positions = on_device(&arrays[0]);
    pass->given_precise_positions = on_device(&arrays[1]);
    pass->given_normals = on_device(&arrays[2]);
    return true;
}

static bool check(rs_device *device, const rs_vertex_update_args *pass, uint32_t count,
                  rs_error *err) {
    uint64_t fault = 0;
    return device->write(device, pass->fault, &fault, sizeof fault, err) &&
           run(device, &rs_check_vertex_job, pass, count, err) &&
           device->read(device, &fault, pass->fault, sizeof fault, err) &&
           (!fault ||
            rs_fail(err, RS_ERR_ARGUMENT, "vertex %u has a number that is not finite or is past %g",
                    (uint32_t)~fault, RS_MAX_POSED_COORDINATE));
}

/* Stores the positions relative to the mesh's origin. If they lie too far from it for floats, as
 * map coordinates do, it moves the origin and stores them again. */
static bool take(rs_dynamic_mesh *mesh, rs_device *device, rs_vertex_update_args *pass,
                 rs_error *err) {
    rs_moved_mesh *moved = &mesh->moved;
    for (int moves = 0;; moves++) {
        memcpy(pass->origin, moved->origin, sizeof pass->origin);
        if (!run(device, &rs_take_vertex_job, pass, mesh->vertex_count, err) ||
            !rs_poses_refit(&mesh->copy, device, err) ||
            !device->read(device, &moved->root, rs_bvh_root(&moved->bvh), sizeof moved->root, err))
            return false;
        const float *center = moved->root.center;
        const rs_dvec3 offset = {center[0], center[1], center[2]};
        const double size = rs_node_size(&moved->root);
        if (moves == MAX_ORIGIN_MOVES || !rs_is_far(offset, size) ||
            (pass->given_positions && !rs_has_origin(moved->origin) &&
             rs_dlength(offset) < RS_MAP_DISTANCE))
            return true;
        const rs_dvec3 origin = rs_dadd(rs_dvec3_load(moved->origin), offset);
        rs_dvec3_store(moved->origin, rs_is_far(origin, size) ? origin : (rs_dvec3){0});
    }
}

static bool update_normals(rs_dynamic_mesh *mesh, rs_device *device, bool given, rs_error *err) {
    rs_normal_pass *pass = &mesh->normal_pass;
    const bool has_normals = given || pass->smoothing || pass->rest_normals;
    if (has_normals != mesh->has_normals) mesh->upload = 0;
    mesh->has_normals = has_normals;
    pass->keeps_normals = given;
    if (given && !pass->tangents) return true;
    if (pass->smoothing)
        return run(device, &rs_measure_face_job, pass, mesh->vertex_count / 3, err) &&
               run(device, &rs_generate_normals_job, pass, mesh->fan_count, err);
    return !pass->rest_normals ||
           (run(device, &rs_restore_normal_job, pass, mesh->vertex_count, err) &&
            run(device, &rs_turn_normals_job, pass, mesh->fan_count, err));
}

bool rs_dynamic_mesh_set(rs_dynamic_mesh *mesh, rs_allocator *allocator, rs_arena *staging,
                         const rs_vertices_desc *desc, rs_error *err) {
    if (mesh->vertex_count == 0) return true;
    rs_device *device = allocator->device;
    mesh->has_spacing = false;
    rs_vertex_update_args pass = {.first_given = mesh->first_number,
                                  .numbers = mesh->numbers,
                                  .positions = mesh->posed.positions,
                                  .normals = mesh->posed.normals};
    return receive(mesh, allocator, staging, desc, &pass, err) &&
           check(device, &pass, mesh->own_vertices, err) && take(mesh, device, &pass, err) &&
           update_normals(mesh, device, desc->normals != NULL, err);
}

bool rs_dynamic_mesh_find_spacing(const rs_dynamic_mesh *mesh, rs_device *device,
                                  rs_mesh_record *record, rs_error *err) {
    rs_spacing_pass pass = mesh->spacing_pass;
    pass.bvh = &record->bvh;
    pass.positions = mesh->posed.positions;
    pass.spacing = &record->bvh.spacing;
    return run(device, &rs_guess_neighbours_job, &pass, pass.samples, err) &&
           run(device, &rs_search_neighbours_job, &pass, pass.samples * pass.slices, err) &&
           run(device, &rs_merge_neighbours_job, &pass, pass.samples, err) &&
           run(device, &rs_choose_spacing_job, &pass, pass.samples, err);
}
