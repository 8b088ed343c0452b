#include "render/scene/pose.h"

#include <stdlib.h>

#include "kernels/geometry/pose_jobs.h"
#include "render/scene/packer.h"
#include "scene/animation/deformer.h"
#include "scene/clusters/clusters.h"

static rs_deformation send_shape(rs_packer *out, const rs_mesh_data *mesh) {
    if (!mesh->deformer) return (rs_deformation){0};
    rs_deformation shape = mesh->deformer->shape;
    const size_t vertices = mesh->vertex_count;
    shape.influences = rs_pack_shared(out, shape.influences, vertices * shape.influence_count,
                                      sizeof *shape.influences);
    for (rs_morphs *morphs = shape.morphs; morphs < shape.morphs + RS_MORPH_COUNT; morphs++) {
        if (!morphs->starts) continue;
        morphs->displacements = rs_pack_shared(out, morphs->displacements, morphs->starts[vertices],
                                               sizeof(rs_displacement));
        morphs->starts = rs_pack_shared(out, morphs->starts, vertices + 1, sizeof *morphs->starts);
    }
    return shape;
}

static const uint32_t *send_sources(rs_packer *out, const rs_mesh_data *mesh) {
    const size_t clusters = rs_bvh_level_size(&mesh->bvh, 0);
    const size_t row = RS_CLUSTER_VERTICES * sizeof(uint32_t);
    uint32_t *sources = NULL;
    if (rs_packer_writes(out)) {
        sources = rs_alloc(clusters, row, out->err);
        out->failed = !sources;
    }
    for (size_t i = 0; sources && i < clusters; i++)
        (void)rs_cluster_sources(mesh, i, sources + i * RS_CLUSTER_VERTICES);
    const uint32_t *copy = rs_pack_copy(out, sources, clusters, row);
    free(sources);
    return copy;
}

static rs_posed_mesh lay_out_mesh(rs_poses *poses, rs_packer *out, const rs_mesh_data *mesh,
                                  const rs_mesh_record *rest) {
    const rs_cluster_bvh *bvh = &mesh->bvh;
    rs_posed_mesh posed = {.shape = send_shape(out, mesh),
                           .rest_positions = rest->positions,
                           .rest_normals = rest->normals,
                           .rest_tangents = rest->tangents,
                           .rest_colors = rest->colors,
                           .rest_uvs = {rest->uvs[0], rest->uvs[1]},
                           .bvh = rest->bvh};
    posed.sources = send_sources(out, mesh);
    posed.bvh.clusters = posed.clusters =
        rs_pack_copy(out, bvh->clusters, rs_bvh_level_size(bvh, 0), sizeof(rs_cluster));
    const bool empty = mesh->triangle_count == 0; /* then its one node is never refitted */
    posed.bvh.nodes = posed.nodes =
        empty ? rs_pack_copy(out, bvh->nodes, 1, sizeof(rs_node))
              : rs_pack_room(out, bvh->level_start[bvh->levels], sizeof(rs_node));
    posed.positions = rs_pack_room(out, mesh->vertex_count, sizeof(rs_vec3));
    if (mesh->normals || mesh->dynamic)
        posed.normals = rs_pack_room(out, mesh->vertex_count, sizeof(rs_vec3));
    if (mesh->tangents && mesh->deformer)
        posed.tangents = rs_pack_room(out, mesh->vertex_count, sizeof(rs_vec4));
    if (rs_mesh_morphs(mesh, RS_MORPH_COLOR) || rs_mesh_morphs(mesh, RS_MORPH_ALPHA))
        posed.colors = rs_pack_room(out, mesh->vertex_count, sizeof(rs_vec4));
    for (int set = 0; set < 2; set++)
        if (rs_mesh_morphs(mesh, (rs_morphed)(RS_MORPH_FIRST_UV + set)))
            posed.uvs[set] = rs_pack_room(out, mesh->vertex_count, sizeof(rs_vec2));

    posed.first[RS_POSE_VERTICES] = (uint32_t)poses->vertices;
    poses->vertices += mesh->vertex_count;
    for (uint32_t level = 0; level < RS_BVH_MAX_LEVELS; level++) {
        posed.first[level] = (uint32_t)poses->nodes[level];
        if (level < bvh->levels && !empty) poses->nodes[level] += rs_bvh_level_size(bvh, level);
    }
    return posed;
}

static bool check_size(const rs_poses *poses, rs_error *err) {
    return (poses->vertices <= INT32_MAX && poses->nodes[0] * RS_CLUSTER_VERTICES <= INT32_MAX) ||
           rs_fail(err, RS_ERR_LIMIT, "the limit is 2^31 vertices in deforming meshes");
}

/* `records` are the host's copy of the mesh records. `table` has room for the deforming meshes. */
static bool lay_out(rs_poses *poses, rs_packer *out, const rs_scene *scene, rs_mesh_record *records,
                    rs_posed_mesh *table) {
    *poses = (rs_poses){.arena = {poses->arena.memory, poses->arena.capacity, 0}};
    for (size_t i = 0; i < scene->meshes.count; i++) {
        if (!scene->meshes.items[i].deformer) continue;
        const rs_posed_mesh posed = lay_out_mesh(poses, out, &scene->meshes.items[i], &records[i]);
        table[poses->mesh_count++] = posed;
        if (!out->writing) continue;
        records[i].positions = posed.positions;
        records[i].normals = posed.normals;
        records[i].tangents = posed.tangents;
        if (posed.colors) records[i].colors = posed.colors;
        for (int set = 0; set < 2; set++)
            if (posed.uvs[set]) records[i].uvs[set] = posed.uvs[set];
        records[i].bvh = posed.bvh;
    }
    poses->meshes = rs_pack_copy(out, table, poses->mesh_count, sizeof *table);
    poses->joints = rs_pack_room(out, scene->rig.joints.count, sizeof *poses->joints);
    poses->weights = rs_pack_room(out, scene->rig.weights.count, sizeof *poses->weights);
    return check_size(poses, out->err) && !out->failed;
}

static bool attach(rs_poses *self, rs_context *context, const rs_scene *scene, rs_error *err) {
    size_t deforming = 0;
    for (size_t i = 0; i < scene->meshes.count; i++)
        deforming += scene->meshes.items[i].deformer != NULL;
    rs_poses_release(self, &context->allocator);
    if (deforming == 0) return true;

    rs_device *device = context->allocator.device;
    const size_t bytes = scene->meshes.count * sizeof(rs_mesh_record);
    rs_mesh_record *records = rs_alloc(bytes, 1, err);
    rs_posed_mesh *table = rs_alloc(deforming, sizeof *table, err);
    rs_packer out = {&self->arena, &context->allocator, .err = err};
    const bool ok = records && table &&
                    device->read(device, records, context->resident.meshes, bytes, err) &&
                    lay_out(self, &out, scene, records, table) && rs_packer_fit(&out) &&
                    lay_out(self, &out, scene, records, table) &&
                    device->write(device, context->resident.meshes, records, bytes, err);
    free(records);
    free(table);
    return ok || rs_fail_in(err, "cannot pose the scene");
}

static bool lay_out_copy(rs_poses *poses, rs_packer *out, const rs_mesh_data *mesh,
                         rs_posed_mesh *posed) {
    *poses = (rs_poses){.arena = poses->arena, .mesh_count = 1};
    rs_mesh_record rest = {.bvh = mesh->bvh};
    rest.bvh.triangles_before = rs_pack_shared(
        out, mesh->bvh.triangles_before, rs_bvh_level_size(&mesh->bvh, 0) + 1, sizeof(uint32_t));
    *posed = lay_out_mesh(poses, out, mesh, &rest);
    poses->meshes = rs_pack_copy(out, posed, 1, sizeof *posed);
    return check_size(poses, out->err) && !out->failed;
}

bool rs_poses_copy_mesh(rs_poses *self, rs_allocator *allocator, const rs_mesh_data *mesh,
                        rs_posed_mesh *posed, rs_error *err) {
    rs_packer out = {&self->arena, allocator, .err = err};
    return lay_out_copy(self, &out, mesh, posed) && rs_packer_fit(&out) &&
           lay_out_copy(self, &out, mesh, posed);
}

static bool run(rs_device *device, const rs_job *job, const rs_pose_pass *pass, uint64_t count,
                rs_error *err) {
    return device->enqueue_job(device, job, pass, (uint32_t)count, RS_STAGE_GEOMETRY, err);
}

bool rs_poses_refit(const rs_poses *self, rs_device *device, rs_error *err) {
    rs_pose_pass pass = {.meshes = self->meshes, .mesh_count = self->mesh_count};
    const uint64_t clusters = self->nodes[0];
    bool ok = run(device, &rs_pose_cluster_job, &pass, clusters * RS_CLUSTER_VERTICES, err) &&
              run(device, &rs_fit_cluster_job, &pass, clusters * RS_FIT_ITEMS, err);
    for (pass.level = 1; ok && pass.level < RS_BVH_MAX_LEVELS && self->nodes[pass.level];
         pass.level++)
        ok = run(device, &rs_fit_parent_job, &pass, self->nodes[pass.level], err);
    return ok;
}

static bool deform(const rs_poses *self, rs_context *context, const rs_rig *rig, rs_error *err) {
    rs_device *device = context->allocator.device;
    const rs_pose_pass pass = {self->meshes, self->mesh_count, 0, {self->joints, self->weights}};
    return (!rig->joints.count || device->write(device, self->joints, rig->joints.items,
                                                rig->joints.count * sizeof(rs_joint), err)) &&
           (!rig->weights.count || device->write(device, self->weights, rig->weights.items,
                                                 rig->weights.count * sizeof(float), err)) &&
           run(device, &rs_pose_vertex_job, &pass, self->vertices, err) &&
           rs_poses_refit(self, device, err);
}

bool rs_poses_update(rs_poses *self, rs_context *context, const rs_scene *scene, rs_error *err) {
    if (self->upload != context->resident.uploads && !attach(self, context, scene, err))
        return false;
    self->upload = context->resident.uploads;
    if (self->mesh_count == 0 || self->revision == scene->rig.revision) return true;
    if (!deform(self, context, &scene->rig, err)) return false;
    self->revision = scene->rig.revision;
    return true;
}

void rs_poses_release(rs_poses *self, rs_allocator *allocator) {
    rs_arena_release(&self->arena, allocator);
    *self = (rs_poses){0};
}
