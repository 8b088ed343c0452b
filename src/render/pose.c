#include "render/pose.h"

#include <stdlib.h>

#include "geometry/pose_jobs.h"
#include "scene/deformer.h"

/* One pass over the deforming meshes. The first only measures; the second has memory, and writes.
 */
typedef struct layout {
    rs_poses *poses;
    rs_device *device;
    bool writing, ok;
    rs_error *err;
} layout;

static void *take(const layout *out, size_t count, size_t item_size) {
    return rs_pool_take(&out->poses->pool, count, item_size);
}

static void *send(layout *out, const void *items, size_t count, size_t item_size) {
    void *copy = take(out, count, item_size);
    if (out->writing && out->ok)
        out->ok = out->device->write(out->device, copy, items, count * item_size, out->err);
    return copy;
}

/* One of the scene's own arrays, where the back end can read it. */
static const void *lend(layout *out, const void *items, size_t count, size_t item_size) {
    return !items || out->device->reads_host_memory ? items : send(out, items, count, item_size);
}

static rs_deformation send_shape(layout *out, const rs_mesh_data *mesh) {
    rs_deformation shape = mesh->deformer->shape;
    const size_t vertices = mesh->vertex_count;
    shape.influences =
        lend(out, shape.influences, vertices * shape.influence_count, sizeof *shape.influences);
    for (rs_morphs *morphs = shape.morphs; morphs < shape.morphs + RS_MORPH_COUNT; morphs++) {
        if (!morphs->starts) continue;
        morphs->displacements =
            lend(out, morphs->displacements, morphs->starts[vertices], sizeof(rs_displacement));
        morphs->starts = lend(out, morphs->starts, vertices + 1, sizeof *morphs->starts);
    }
    return shape;
}

static void find_sources(const rs_mesh_data *mesh, size_t index, uint32_t *sources) {
    const rs_cluster *cluster = &mesh->tree.clusters[index];
    const uint32_t *before = &mesh->tree.triangles_before[index];
    for (int i = 0; i < RS_CLUSTER_VERTICES; i++) /* spare vertices repeat the first */
        sources[i] = mesh->indices[3 * (size_t)cluster->triangles[0]];
    for (uint32_t i = 0; i < before[1] - before[0]; i++)
        for (size_t corner = 0; corner < 3; corner++)
            sources[cluster->corners[corner][i]] =
                mesh->indices[3 * (size_t)cluster->triangles[i] + corner];
}

static const uint32_t *send_sources(layout *out, const rs_mesh_data *mesh) {
    const size_t clusters = rs_tree_level_size(&mesh->tree, 0);
    const size_t row = RS_CLUSTER_VERTICES * sizeof(uint32_t);
    uint32_t *sources = NULL;
    if (out->writing && out->ok) {
        sources = rs_alloc(clusters, row, out->err);
        out->ok = sources != NULL;
    }
    for (size_t i = 0; sources && i < clusters; i++)
        find_sources(mesh, i, sources + i * RS_CLUSTER_VERTICES);
    const uint32_t *copy = send(out, sources, clusters, row);
    free(sources);
    return copy;
}

static rs_posed_mesh lay_out_mesh(layout *out, const rs_mesh_data *mesh,
                                  const rs_mesh_record *rest) {
    const rs_cluster_tree *tree = &mesh->tree;
    rs_posed_mesh posed = {.shape = send_shape(out, mesh),
                           .rest_positions = rest->positions,
                           .rest_normals = rest->normals,
                           .rest_tangents = rest->tangents,
                           .tree = rest->tree};
    posed.sources = send_sources(out, mesh);
    posed.tree.clusters = posed.clusters =
        send(out, tree->clusters, rs_tree_level_size(tree, 0), sizeof(rs_cluster));
    posed.tree.nodes = posed.nodes = take(out, tree->level_start[tree->levels], sizeof(rs_node));
    posed.positions = take(out, mesh->vertex_count, sizeof(rs_vec3));
    if (mesh->normals) posed.normals = take(out, mesh->vertex_count, sizeof(rs_vec3));
    if (mesh->tangents) posed.tangents = take(out, mesh->vertex_count, sizeof(rs_vec4));

    rs_poses *poses = out->poses;
    posed.first[RS_POSE_VERTICES] = (uint32_t)poses->vertices;
    poses->vertices += mesh->vertex_count;
    for (uint32_t level = 0; level < RS_TREE_MAX_LEVELS; level++) {
        posed.first[level] = (uint32_t)poses->nodes[level];
        if (level < tree->levels) poses->nodes[level] += rs_tree_level_size(tree, level);
    }
    return posed;
}

/* `records` are the resident's, on the host; `table` has room for the deforming meshes. */
static bool lay_out(layout *out, const rs_scene *scene, rs_mesh_record *records,
                    rs_posed_mesh *table) {
    rs_poses *poses = out->poses;
    *poses = (rs_poses){.pool = {poses->pool.memory, poses->pool.capacity, 0}};
    for (size_t i = 0; i < scene->meshes.count; i++) {
        if (!scene->meshes.items[i].deformer) continue;
        const rs_posed_mesh posed = lay_out_mesh(out, &scene->meshes.items[i], &records[i]);
        table[poses->mesh_count++] = posed;
        if (!out->writing) continue;
        records[i].positions = posed.positions;
        records[i].normals = posed.normals;
        records[i].tangents = posed.tangents;
        records[i].tree = posed.tree;
    }
    poses->meshes = send(out, table, poses->mesh_count, sizeof *table);
    poses->joints = take(out, scene->rig.joints.count, sizeof *poses->joints);
    poses->weights = take(out, scene->rig.weights.count, sizeof *poses->weights);
    if (poses->vertices > INT32_MAX || poses->nodes[0] * RS_CLUSTER_VERTICES > INT32_MAX)
        return rs_fail(out->err, RS_ERR_LIMIT, "the limit is 2^31 vertices in deforming meshes");
    return out->ok;
}

static bool attach(rs_poses *self, rs_context *context, const rs_scene *scene, rs_error *err) {
    size_t deforming = 0;
    for (size_t i = 0; i < scene->meshes.count; i++)
        deforming += scene->meshes.items[i].deformer != NULL;
    rs_poses_release(self, &context->heap);
    if (deforming == 0) return true;

    rs_device *device = context->heap.device;
    const size_t bytes = scene->meshes.count * sizeof(rs_mesh_record);
    rs_mesh_record *records = rs_alloc(bytes, 1, err);
    rs_posed_mesh *table = rs_alloc(deforming, sizeof *table, err);
    const bool ok = records && table &&
                    device->read(device, records, context->resident.meshes, bytes, err) &&
                    lay_out(&(layout){self, device, false, true, err}, scene, records, table) &&
                    rs_pool_fit(&self->pool, &context->heap, err) &&
                    lay_out(&(layout){self, device, true, true, err}, scene, records, table) &&
                    device->write(device, context->resident.meshes, records, bytes, err);
    free(records);
    free(table);
    return ok || rs_fail_in(err, "cannot pose the scene");
}

static bool run(rs_context *context, const rs_job *job, const rs_pose_pass *pass, uint64_t count,
                rs_error *err) {
    return rs_run_job(context, RS_STAGE_GEOMETRY, job, pass, (uint32_t)count, err);
}

static bool deform(const rs_poses *self, rs_context *context, const rs_rig *rig, rs_error *err) {
    rs_device *device = context->heap.device;
    rs_pose_pass pass = {self->meshes, self->mesh_count, 0, {self->joints, self->weights}};
    bool ok =
        (!rig->joints.count || device->write(device, self->joints, rig->joints.items,
                                             rig->joints.count * sizeof(rs_joint), err)) &&
        (!rig->weights.count || device->write(device, self->weights, rig->weights.items,
                                              rig->weights.count * sizeof(float), err)) &&
        run(context, &rs_pose_vertex_job, &pass, self->vertices, err) &&
        run(context, &rs_pose_cluster_job, &pass, self->nodes[0] * RS_CLUSTER_VERTICES, err) &&
        run(context, &rs_fit_cluster_job, &pass, self->nodes[0], err);
    for (pass.level = 1; ok && pass.level < RS_TREE_MAX_LEVELS && self->nodes[pass.level];
         pass.level++)
        ok = run(context, &rs_fit_parent_job, &pass, self->nodes[pass.level], err);
    return ok;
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

void rs_poses_release(rs_poses *self, rs_heap *heap) {
    rs_pool_release(&self->pool, heap);
    *self = (rs_poses){0};
}
