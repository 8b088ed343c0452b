/* Skins. Assimp lists the vertices of each bone, and the library the bones of each vertex. */
#include <stdlib.h>

#include "model.h"

static bool counts(const struct aiMesh *mesh, struct aiVertexWeight on) {
    return on.mVertexId < mesh->mNumVertices && on.mWeight > 0 && isfinite(on.mWeight);
}

/* The most that any vertex has, within the limit. */
static bool count_influences(const struct aiMesh *mesh, uint32_t *most, rs_error *err) {
    uint32_t *totals = rs_alloc(mesh->mNumVertices, sizeof *totals, err);
    if (!totals) return false;
    *most = 1;
    for (size_t i = 0; i < mesh->mNumBones; i++) {
        const struct aiBone *bone = mesh->mBones[i];
        for (size_t j = 0; bone->mWeights && j < bone->mNumWeights; j++)
            if (counts(mesh, bone->mWeights[j]) && ++totals[bone->mWeights[j].mVertexId] > *most &&
                *most < RS_ASSIMP_MAX_INFLUENCES)
                ++*most;
    }
    free(totals);
    return true;
}

static rs_influence *influences_of(const rs_assimp_deformer *deformer, size_t vertex) {
    return deformer->influences + vertex * deformer->influence_count;
}

/* It takes the first free place or, past the limit, that of a weaker one. */
static void add_influence(const rs_assimp_deformer *deformer, size_t vertex, rs_influence added) {
    rs_influence *own = influences_of(deformer, vertex), *weakest = own;
    for (size_t i = 1; weakest->weight > 0 && i < deformer->influence_count; i++)
        if (own[i].weight < weakest->weight) weakest = &own[i];
    if (added.weight > weakest->weight) *weakest = added;
}

static bool add_bone(const rs_assimp_model *model, size_t index, const struct aiBone *bone,
                     rs_assimp_deformer *deformer) {
    const rs_assimp_node *node = rs_assimp_find_node(model, rs_assimp_text(&bone->mName));
    if (!node || !bone->mWeights) return true;
    const uint32_t joint = (uint32_t)deformer->bones.count;
    for (size_t i = 0; i < bone->mNumWeights; i++) {
        const struct aiVertexWeight on = bone->mWeights[i];
        if (counts(model->source->mMeshes[index], on))
            add_influence(deformer, on.mVertexId, (rs_influence){joint, on.mWeight});
    }
    const rs_assimp_bone added = {
        model->is_fbx ? rs_assimp_fbx_offset(model, model->meshes[index].first_place->source, bone)
                      : rs_assimp_transform(&bone->mOffsetMatrix),
        node->number};
    return RS_LIST_PUSH(&deformer->bones, added, model->err);
}

/* A vertex with no weight at all follows the last bone. */
static void normalize(const rs_assimp_deformer *deformer, size_t vertex) {
    rs_influence *own = influences_of(deformer, vertex);
    if (own->weight == 0) *own = (rs_influence){(uint32_t)deformer->bones.count - 1, 1};
    double sum = 0;
    for (size_t i = 0; i < deformer->influence_count; i++) sum += own[i].weight;
    for (size_t i = 0; i < deformer->influence_count; i++)
        own[i].weight = (float)(own[i].weight / sum);
}

bool rs_assimp_read_skin(const rs_assimp_model *model, size_t index, rs_assimp_deformer *deformer) {
    const struct aiMesh *mesh = model->source->mMeshes[index];
    if (!count_influences(mesh, &deformer->influence_count, model->err)) return false;
    deformer->influences =
        rs_alloc(mesh->mNumVertices, deformer->influence_count * sizeof(rs_influence), model->err);
    if (!deformer->influences) return false;
    for (size_t i = 0; i < mesh->mNumBones; i++)
        if (!add_bone(model, index, mesh->mBones[i], deformer)) return false;
    const rs_assimp_bone own_node = {RS_IDENTITY, model->meshes[index].first_place->number};
    if (!RS_LIST_PUSH(&deformer->bones, own_node, model->err)) return false;
    for (size_t i = 0; i < mesh->mNumVertices; i++) normalize(deformer, i);
    return true;
}

/* ---- The rest pose -------------------------------------------------------------------------- */

static rs_dvec3 load(const float *vectors, size_t index) {
    return (rs_dvec3){vectors[3 * index], vectors[3 * index + 1], vectors[3 * index + 2]};
}

static void store(float *vectors, size_t index, rs_dvec3 v) {
    memcpy(vectors + 3 * index, (float[]){(float)v.x, (float)v.y, (float)v.z}, 3 * sizeof(float));
}

static void pose_vertex(const rs_assimp_model *model, const rs_assimp_deformer *deformer,
                        rs_mesh_data *mesh, size_t vertex) {
    const rs_influence *own = influences_of(deformer, vertex);
    rs_dvec3 position = {0}, normal = {0};
    for (size_t i = 0; i < deformer->influence_count; i++) {
        if (own[i].weight == 0) continue;
        const rs_assimp_bone *bone = &deformer->bones.items[own[i].joint];
        const rs_transform *world = &model->nodes.items[bone->node - 1].world;
        rs_dvec3 v = rs_transform_point(&bone->inverse_bind, load(mesh->positions, vertex));
        position = rs_dadd(position, rs_dscale(rs_transform_point(world, v), own[i].weight));
        if (!mesh->normals) continue;
        v = rs_transform_direction(&bone->inverse_bind, load(mesh->normals, vertex));
        normal = rs_dadd(normal, rs_dscale(rs_transform_direction(world, v), own[i].weight));
    }
    store(mesh->positions, vertex, position);
    if (mesh->normals) store(mesh->normals, vertex, rs_dnormalize(normal));
}

void rs_assimp_pose(const rs_assimp_model *model, const rs_assimp_deformer *deformer,
                    rs_mesh_data *mesh) {
    for (size_t i = 0; i < mesh->vertex_count; i++) pose_vertex(model, deformer, mesh, i);
}
