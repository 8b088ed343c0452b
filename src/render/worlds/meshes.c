#include "render/worlds/meshes.h"

#include <stdlib.h>

#include "kernels/geometry/worlds/mesh_jobs.h"
#include "render/arrays.h"
#include "scene/mesh/vertex_list.h"

rs_dvec3 rs_mesh_origin(const rs_scene *scene, const rs_resident *resident, uint32_t index) {
    const rs_moved_mesh *moved = rs_find_moved(resident->moved, index);
    return rs_dvec3_load(moved ? moved->origin : scene->meshes.items[index].origin);
}

static bool check(const rs_scene *scene, const rs_world_vertices *given, rs_error *err) {
    if (!rs_scene_has_mesh(scene, given->mesh, err)) return false;
    const rs_mesh_data *mesh = &scene->meshes.items[given->mesh.id - 1];
    if (!mesh->dynamic)
        return rs_fail(err, RS_ERR_ARGUMENT, "the mesh is not dynamic; call rs_scene_make_dynamic");
    if (given->vertex_count != rs_file_vertex_count(mesh))
        return rs_fail(err, RS_ERR_ARGUMENT, "the mesh has %u vertices, but %u were given",
                       rs_file_vertex_count(mesh), given->vertex_count);
    return mesh->triangle_count == 0 || rs_given(given->positions.data, err);
}

static bool make_shared(rs_world_meshes *self, rs_context *context, const rs_scene *scene,
                        uint32_t index, rs_error *err) {
    while (self->shared.count <= index)
        if (!RS_LIST_PUSH(&self->shared, NULL, err)) return false;
    rs_dynamic_mesh **shared = &self->shared.items[index];
    if (!*shared &&
        rs_check_not_capturing(context->allocator.device, "a mesh's first vertices in worlds", err))
        *shared =
            rs_dynamic_mesh_create(&context->allocator, scene, &scene->meshes.items[index], err);
    return *shared != NULL;
}

bool rs_world_meshes_choose(rs_world_meshes *self, rs_context *context, const rs_scene *scene,
                            const rs_worlds *worlds, bool finds_spacing, rs_error *err) {
    if (self->scene != scene || self->identity != scene->identity ||
        self->mesh_revision != scene->mesh_revision) {
        rs_world_meshes_release(self, &context->allocator);
        self->scene = scene;
        self->identity = scene->identity;
        self->mesh_revision = scene->mesh_revision;
    }
    self->used.count = 0;
    self->finds_spacing = finds_spacing;
    if (worlds->vertices_count && !rs_given(worlds->vertices, err)) return false;
    for (uint32_t i = 0; i < worlds->vertices_count; i++) {
        const rs_world_vertices *given = &worlds->vertices[i];
        if (!check(scene, given, err)) return rs_fail_in(err, "vertices[%u]", i);
        const rs_world_mesh mesh = {.index = given->mesh.id - 1,
                                    .has_normals = given->normals.data != NULL};
        if (scene->meshes.items[mesh.index].triangle_count == 0) continue;
        if (!make_shared(self, context, scene, mesh.index, err) ||
            !RS_LIST_PUSH(&self->used, mesh, err))
            return false;
    }
    return true;
}

void rs_world_meshes_pack(rs_world_meshes *self, rs_packer *out, const rs_scene *scene,
                          const rs_worlds *worlds) {
    rs_world_mesh *mesh = self->used.items;
    for (uint32_t i = 0; i < worlds->vertices_count; i++) {
        const rs_world_vertices *given = &worlds->vertices[i];
        if (scene->meshes.items[given->mesh.id - 1].triangle_count == 0) continue;
        const rs_array_shape shape = {{worlds->count, given->vertex_count, 3, 1}};
        mesh->positions = rs_pack_array(out, "positions", &given->positions, shape);
        mesh->normals = rs_pack_array(out, "normals", &given->normals, shape);
        mesh++;
    }
}

/* Lays out the first world's copy, in `memory` unless that is NULL. */
static rs_world_mesh_args describe(const rs_world_meshes *self, const rs_world_mesh *mesh,
                                   void *memory) {
    const rs_dynamic_mesh *shared = self->shared.items[mesh->index];
    const rs_cluster_bvh *bvh = &shared->posed.bvh;
    const size_t vertices = shared->vertex_count;
    rs_world_mesh_args args = {.given_positions = mesh->positions,
                               .given_normals = mesh->normals,
                               .numbers = shared->numbers,
                               .own_vertices = shared->own_vertices,
                               .sources = shared->posed.sources,
                               .stored_clusters = bvh->clusters,
                               .normal_pass = shared->normal_pass,
                               .meshes_per_world = (uint32_t)self->used.count};
    rs_normal_pass *pass = &args.normal_pass;
    const bool generates = pass->smoothing && !mesh->has_normals;
    rs_arena copy = {memory, SIZE_MAX, 0};
#define TAKE(array, count, wanted)                                                                 \
    ((array) = (wanted) ? rs_arena_take(&copy, count, sizeof *(array)) : NULL)
    TAKE(args.positions, vertices, true);
    TAKE(args.clusters, rs_bvh_level_size(bvh, 0), true);
    TAKE(args.nodes, bvh->level_start[bvh->levels], true);
    TAKE(pass->normals, vertices, mesh->has_normals || pass->smoothing || pass->rest_normals);
    TAKE(pass->tangents, vertices, pass->rest_tangents);
    TAKE(pass->faces, vertices / 3, generates);
    TAKE(pass->sectors, vertices, generates);
    pass->keeps_normals = mesh->has_normals;
    rs_spacing_pass *cloud = &args.spacing_pass;
    if (self->finds_spacing) *cloud = shared->spacing_pass;
    TAKE(cloud->found, (size_t)cloud->samples * (cloud->slices + 1), cloud->samples);
    TAKE(cloud->distances, cloud->samples, cloud->samples);
    args.stride = (copy.used + RS_ARENA_ALIGNMENT - 1) / RS_ARENA_ALIGNMENT * RS_ARENA_ALIGNMENT;
    return args;
}

void rs_world_meshes_lay_out(rs_world_meshes *self, rs_arena *arena, uint32_t worlds) {
    self->records = rs_arena_take(arena, worlds * self->used.count, sizeof *self->records);
    for (size_t i = 0; i < self->used.count; i++)
        self->used.items[i].memory =
            rs_arena_take(arena, worlds, describe(self, &self->used.items[i], NULL).stride);
}

typedef struct builder {
    rs_context *context;
    rs_world_mesh_args args;
    uint32_t worlds;
    rs_error *err;
} builder;

/* A part's memory is bounded, so its items fit 32 bits. */
static bool run(builder *work, const rs_job *job, uint32_t items) {
    work->args.items = items;
    return rs_run_job(work->context, RS_STAGE_GEOMETRY, job, &work->args, work->worlds * items,
                      work->err);
}

static bool fit(builder *work) {
    const rs_cluster_bvh *bvh = &work->args.record.bvh;
    const uint32_t clusters = rs_bvh_level_size(bvh, 0);
    bool ok = run(work, &rs_fill_world_cluster_job, clusters * RS_CLUSTER_VERTICES) &&
              run(work, &rs_fit_world_cluster_job, clusters * RS_FIT_ITEMS);
    for (work->args.level = 1; ok && work->args.level < bvh->levels; work->args.level++)
        ok = run(work, &rs_fit_world_parent_job, rs_bvh_level_size(bvh, work->args.level));
    return ok;
}

static bool update_normals(builder *work, const rs_dynamic_mesh *shared) {
    const rs_normal_pass *pass = &work->args.normal_pass;
    if (pass->faces)
        return run(work, &rs_world_measure_face_job, shared->vertex_count / 3) &&
               run(work, &rs_world_generate_normals_job, shared->fan_count);
    if (!pass->rest_normals || (pass->keeps_normals && !pass->tangents)) return true;
    return run(work, &rs_world_restore_normal_job, shared->vertex_count) &&
           run(work, &rs_world_turn_normals_job, shared->fan_count);
}

static bool find_spacing(builder *work) {
    const rs_spacing_pass *pass = &work->args.spacing_pass;
    return !pass->samples ||
           (run(work, &rs_world_guess_neighbours_job, pass->samples) &&
            run(work, &rs_world_search_neighbours_job, pass->samples * pass->slices) &&
            run(work, &rs_world_merge_neighbours_job, pass->samples) &&
            run(work, &rs_world_choose_spacing_job, pass->samples));
}

bool rs_world_meshes_build(const rs_world_meshes *self, rs_context *context, const rs_scene *scene,
                           rs_world_part part, uint32_t worlds, rs_error *err) {
    for (size_t i = 0; i < self->used.count; i++) {
        const rs_world_mesh *mesh = &self->used.items[i];
        const rs_dynamic_mesh *shared = self->shared.items[mesh->index];
        builder work = {context, describe(self, mesh, mesh->memory), worlds, err};
        work.args.part = part;
        work.args.origin = rs_mesh_origin(scene, &context->resident, mesh->index);
        work.args.record =
            rs_dynamic_mesh_record(shared, context->resident.cache.meshes.items[mesh->index]);
        work.args.records = self->records + i;
        if (!run(&work, &rs_describe_world_mesh_job, 1) ||
            !run(&work, &rs_take_world_vertex_job, shared->vertex_count) || !fit(&work) ||
            !update_normals(&work, shared) || !find_spacing(&work))
            return false;
    }
    return true;
}

void rs_world_meshes_release(rs_world_meshes *self, rs_allocator *allocator) {
    for (size_t i = 0; i < self->shared.count; i++)
        rs_dynamic_mesh_destroy(self->shared.items[i], allocator);
    free((void *)self->shared.items);
    free(self->used.items);
    memset(self, 0, sizeof *self);
}
