/* A mesh's skin and morph targets, as the library takes them. */
#include <stdlib.h>

#include "model.h"

/* Assimp's targets are whole copies of the mesh, unless COLLADA says that they are relative. */
static rs_vec3 displacement_of(const struct aiMesh *mesh, size_t target, rs_morphed attribute,
                               size_t vertex) {
    const struct aiAnimMesh *shape = mesh->mAnimMeshes[target];
    const bool is_normal = attribute == RS_MORPH_NORMAL;
    const struct aiVector3D *from = is_normal ? mesh->mNormals : mesh->mVertices;
    const struct aiVector3D *to = is_normal ? shape->mNormals : shape->mVertices;
    /* Lines lose their normals. */
    if (!from || !to || shape->mNumVertices != mesh->mNumVertices ||
        (is_normal && mesh->mPrimitiveTypes & aiPrimitiveType_LINE))
        return rs_v3(0, 0, 0);
    if (mesh->mMethod == aiMorphingMethod_MORPH_RELATIVE)
        return rs_v3(to[vertex].x, to[vertex].y, to[vertex].z);
    return rs_v3(to[vertex].x - from[vertex].x, to[vertex].y - from[vertex].y,
                 to[vertex].z - from[vertex].z);
}

/* Lists the displacements that are finite and not zero. */
static bool read_morphs(const struct aiMesh *mesh, rs_morphed attribute,
                        rs_assimp_deformer *deformer, rs_error *err) {
    uint32_t *starts = rs_alloc((size_t)mesh->mNumVertices + 1, sizeof *starts, err);
    rs_assimp_morphs *morphs = &deformer->morphs[attribute];
    morphs->starts = starts;
    for (size_t vertex = 0; starts && vertex < mesh->mNumVertices; vertex++) {
        for (uint32_t target = 0; target < mesh->mNumAnimMeshes; target++) {
            const rs_vec3 v = displacement_of(mesh, target, attribute, vertex);
            if ((v.x == 0 && v.y == 0 && v.z == 0) || !isfinite(v.x + v.y + v.z)) continue;
            const rs_displacement next = {v, target};
            if (morphs->displacements.count == UINT32_MAX)
                return rs_fail(err, RS_ERR_LIMIT, "it has over 2^32 morph displacements");
            if (!RS_LIST_PUSH(&morphs->displacements, next, err)) return false;
            deformer->hashes[vertex] = rs_assimp_hash(deformer->hashes[vertex], &next, sizeof next);
        }
        starts[vertex + 1] = (uint32_t)morphs->displacements.count;
    }
    return starts != NULL;
}

static void send_skin(rs_assimp_model *model, size_t vertex_count, rs_assimp_deformer *deformer) {
    const uint32_t count = (uint32_t)deformer->bones.count;
    rs_parent_send((rs_assimp_message){.kind = RS_ASSIMP_SKIN, .bone_count = count}, "");
    rs_parent_send_array(deformer->bones.items, count, sizeof *deformer->bones.items);
    deformer->skin = ++model->skins_sent;
    for (size_t i = 0; i < vertex_count; i++)
        deformer->hashes[i] =
            rs_assimp_hash(0, deformer->influences + i * deformer->influence_count,
                           deformer->influence_count * sizeof(rs_influence));
}

bool rs_assimp_make_deformer(rs_assimp_model *model, size_t index, rs_assimp_deformer *deformer) {
    const struct aiMesh *source = model->source->mMeshes[index];
    const rs_assimp_mesh *mesh = &model->meshes[index];
    if (mesh->skinned && !rs_assimp_read_skin(model, index, deformer)) return false;
    if (!rs_assimp_is_animated(model) || !(mesh->skinned || mesh->first_weight)) return true;
    deformer->hashes = rs_alloc(source->mNumVertices, sizeof *deformer->hashes, model->err);
    if (!deformer->hashes) return false;
    if (mesh->skinned) send_skin(model, source->mNumVertices, deformer);
    if (!mesh->first_weight) return true;
    deformer->first_weight = mesh->first_weight;
    deformer->target_count = source->mNumAnimMeshes;
    return read_morphs(source, RS_MORPH_POSITION, deformer, model->err) &&
           read_morphs(source, RS_MORPH_NORMAL, deformer, model->err);
}

void rs_assimp_free_deformer(rs_assimp_deformer *deformer) {
    free(deformer->bones.items);
    free(deformer->influences);
    for (int i = 0; i < RS_ASSIMP_MORPHED; i++) {
        free(deformer->morphs[i].starts);
        free(deformer->morphs[i].displacements.items);
    }
    free(deformer->hashes);
    *deformer = (rs_assimp_deformer){0};
}

static void send_morphs(const rs_assimp_morphs *morphs, const uint32_t *sources, size_t count) {
    const uint32_t *starts = morphs->starts;
    uint32_t start = 0;
    for (size_t i = 0; i <= count; i++) {
        rs_parent_send_array(&start, 1, sizeof start);
        if (i < count) start += starts[sources[i] + 1] - starts[sources[i]];
    }
    for (size_t i = 0; start && i < count; i++)
        rs_parent_send_array(morphs->displacements.items + starts[sources[i]],
                             starts[sources[i] + 1] - starts[sources[i]], sizeof(rs_displacement));
}

void rs_assimp_send_deformer(const rs_assimp_deformer *deformer, const uint32_t *sources,
                             size_t count) {
    const size_t width = deformer->influence_count;
    for (size_t i = 0; deformer->skin && i < count; i++)
        rs_parent_send_array(deformer->influences + sources[i] * width, width,
                             sizeof(rs_influence));
    for (int i = 0; deformer->target_count && i < RS_ASSIMP_MORPHED; i++)
        send_morphs(&deformer->morphs[i], sources, count);
}
