#include "support/invariants.h"

#include "scene/animation/deformer.h"

/* Touches an array's end, so that ASan reports one that is too short. */
static void touch_last(const float *values, size_t count) {
    if (values) (void)((const volatile float *)values)[count - 1];
}

static const char *flaw_of_clusters(const rs_mesh_data *mesh) {
    const rs_cluster_bvh *bvh = &mesh->bvh;
    for (uint32_t i = 0; i < rs_bvh_level_size(bvh, 0); i++) {
        const rs_cluster *cluster = &bvh->clusters[i];
        const uint32_t count = bvh->triangles_before[i + 1] - bvh->triangles_before[i];
        if (count > RS_CLUSTER_TRIANGLES) return "a cluster is overfull";
        for (uint32_t j = 0; j < count; j++)
            if (cluster->triangles[j] >= mesh->triangle_count)
                return "a cluster has a stray triangle";
        for (int j = 0; j < 3 * RS_CLUSTER_TRIANGLES; j++)
            if (cluster->corners[j % 3][j / 3] >= RS_CLUSTER_VERTICES)
                return "a cluster has a stray corner";
    }
    return NULL;
}

static const char *flaw_of_deformation(const rs_rig *rig, const rs_mesh_data *mesh) {
    const rs_deformation *shape = &mesh->deformer->shape;
    for (size_t i = 0; i < (size_t)shape->influence_count * mesh->vertex_count; i++)
        if ((size_t)shape->first_joint + shape->influences[i].joint >= rig->joints.count)
            return "a vertex follows no joint";
    for (const rs_morphs *each = shape->morphs; each < shape->morphs + RS_MORPH_COUNT; each++)
        for (size_t i = 0; each->starts && i < each->starts[mesh->vertex_count]; i++)
            if ((size_t)shape->first_weight + each->displacements[i].target >= rig->weights.count)
                return "a displacement has no weight";
    return NULL;
}

static const char *flaw_of_splats(const rs_splat_set *set) {
    if (set->count == 0) return "a mesh is empty";
    for (uint32_t i = 0; i < set->count; i++) {
        if (set->gaussians[i].number >= set->count) return "a splat has a stray number";
        if (!rs_all_finite(set->gaussians[i].position, 3)) return "a position is not finite";
    }
    return NULL;
}

static const char *flaw_of_mesh(const rs_scene *scene, const rs_mesh_data *mesh) {
    if (mesh->splats) return flaw_of_splats(mesh->splats);
    const size_t vertices = mesh->vertex_count;
    if (mesh->triangle_count == 0) return "a mesh is empty";
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
        if (mesh->indices[i] >= vertices) return "an index is past the last vertex";
    if (!rs_all_finite(mesh->positions, 3 * vertices)) return "a position is not finite";
    touch_last(mesh->normals, 3 * vertices);
    touch_last(mesh->tangents, 4 * vertices);
    touch_last(mesh->uvs[0], 2 * vertices);
    touch_last(mesh->uvs[1], 2 * vertices);
    touch_last(mesh->colors, 4 * vertices);
    const char *flaw = flaw_of_clusters(mesh);
    return flaw || !mesh->deformer ? flaw : flaw_of_deformation(&scene->rig, mesh);
}

static const char *flaw_of_material(const rs_scene *scene, const rs_material_desc *material) {
    for (size_t slot = 0; slot < RS_SLOT_CAPACITY; slot++) {
        const rs_texture *texture = &material->textures[slot];
        if (texture->image.id > scene->images.count) return "a texture has no image";
        if (texture->image.id && texture->uv_set > 1) return "a texture has no coordinates";
    }
    return NULL;
}

static const char *flaw_of_instance(const rs_scene *scene, const rs_instance_data *instance) {
    if (instance->mesh.id - 1 >= scene->meshes.count) return "an instance has no mesh";
    if (instance->material.id - 1 >= scene->materials.count) return "an instance has no material";
    return instance->name && instance->file ? NULL : "an instance has no name";
}

const char *find_flaw(const rs_scene *scene) {
    const char *flaw = NULL;
    for (size_t i = 0; !flaw && i < scene->meshes.count; i++)
        flaw = flaw_of_mesh(scene, &scene->meshes.items[i]);
    for (size_t i = 0; !flaw && i < scene->materials.count; i++)
        flaw = flaw_of_material(scene, &scene->materials.items[i]);
    for (size_t i = 0; !flaw && i < scene->instances.count; i++)
        flaw = flaw_of_instance(scene, &scene->instances.items[i]);
    return flaw;
}
