/* Skinned meshes, in the pose that the file's nodes hold. Their own vertices may be anywhere. */
#include <jansson.h>
#include <stdlib.h>

#include "model.h"

typedef struct blend {
    rs_dvec3 position, normal;
    double weight;
} blend;

static rs_dvec3 load(const float *vectors, size_t index) {
    return (rs_dvec3){vectors[3 * index], vectors[3 * index + 1], vectors[3 * index + 2]};
}

static void store(float *vectors, size_t index, rs_dvec3 v) {
    memcpy(vectors + 3 * index, (float[]){(float)v.x, (float)v.y, (float)v.z}, 3 * sizeof(float));
}

static void add_influence(blend *sum, const rs_mesh_data *mesh, size_t vertex,
                          const rs_transform *transform, double weight) {
    const rs_dvec3 position = rs_transform_point(transform, load(mesh->positions, vertex));
    sum->position = rs_dadd(sum->position, rs_dscale(position, weight));
    sum->weight += weight;
    if (!mesh->normals) return;
    const rs_dvec3 normal = rs_transform_direction(transform, load(mesh->normals, vertex));
    sum->normal = rs_dadd(sum->normal, rs_dscale(normal, weight));
}

static void add_bone(const rs_assimp_model *model, const struct aiNode *node,
                     const struct aiBone *bone, const rs_mesh_data *mesh, blend *sums) {
    const json_int_t number =
        json_integer_value(json_object_get(model->node_numbers, rs_assimp_text(&bone->mName)));
    if (!number || !bone->mWeights) return;
    const rs_transform offset = model->is_fbx ? rs_assimp_fbx_offset(model, node, bone)
                                              : rs_assimp_transform(&bone->mOffsetMatrix);
    const rs_transform world =
        rs_transform_multiply(&model->nodes.items[number - 1].world, &offset);
    for (size_t i = 0; i < bone->mNumWeights; i++) {
        const struct aiVertexWeight on = bone->mWeights[i];
        if (on.mVertexId < mesh->vertex_count && on.mWeight > 0)
            add_influence(&sums[on.mVertexId], mesh, on.mVertexId, &world, on.mWeight);
    }
}

bool rs_assimp_pose(const rs_assimp_model *model, size_t index, rs_mesh_data *mesh) {
    const struct aiMesh *source = model->source->mMeshes[index];
    const rs_assimp_node *node = model->meshes[index].first_place;
    blend *sums = rs_alloc(mesh->vertex_count, sizeof *sums, model->err);
    if (!sums) return false;
    for (size_t i = 0; i < source->mNumBones; i++)
        add_bone(model, node->source, source->mBones[i], mesh, sums);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        blend *sum = &sums[i];
        if (sum->weight == 0) add_influence(sum, mesh, i, &node->world, 1);
        store(mesh->positions, i, rs_dscale(sum->position, 1 / sum->weight));
        if (mesh->normals) store(mesh->normals, i, rs_dnormalize(sum->normal));
    }
    free(sums);
    return true;
}
