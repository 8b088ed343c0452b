/* Assimp's hierarchy, flattened into instances. */
#include <jansson.h>
#include <stdlib.h>

#include "model.h"

static double setting(const struct aiScene *scene, const char *key, double otherwise) {
    const struct aiMetadata *all = scene->mMetaData;
    for (size_t i = 0; all && i < all->mNumProperties; i++) {
        const struct aiMetadataEntry entry = all->mValues[i];
        if (!entry.mData || strcmp(rs_assimp_text(&all->mKeys[i]), key) != 0) continue;
        if (entry.mType == AI_INT32) return *(const int32_t *)entry.mData;
        if (entry.mType == AI_FLOAT) return *(const float *)entry.mData;
        if (entry.mType == AI_DOUBLE) return *(const double *)entry.mData;
    }
    return otherwise;
}

/* From the axes and the unit that an FBX file states. Fails for any other file. */
static bool fbx_transform(const struct aiScene *scene, rs_transform *transform) {
    static const char *const keys[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    const double metres = setting(scene, "UnitScaleFactor", 0) / 100;
    if (!isfinite(metres) || metres <= 0) return false;
    *transform = (rs_transform){.m[15] = 1};
    unsigned seen = 0;
    for (int ours = 0; ours < 3; ours++) {
        const double theirs = setting(scene, keys[ours][0], ours);
        if (theirs != 0 && theirs != 1 && theirs != 2) return false;
        seen |= 1U << (int)theirs;
        transform->m[4 * (int)theirs + ours] = copysign(metres, setting(scene, keys[ours][1], 1));
    }
    return seen == 7;
}

/* Assimp stands COLLADA, 3DS and others upright by itself. FBX's root has no transform of its own,
 * only the one that some versions of Assimp put there for the same purpose as ours. */
static rs_transform root_transform(const rs_assimp_model *model) {
    static const rs_transform z_up = {{1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1}};
    rs_transform fbx;
    if (fbx_transform(model->source, &fbx)) return fbx;
    const rs_transform own = rs_assimp_transform(&model->source->mRootNode->mTransformation);
    return model->z_up ? rs_transform_multiply(&z_up, &own) : own;
}

/* Notes where each mesh is first placed, and which node each name stands for. */
static bool index_node(rs_assimp_model *model, size_t index) {
    rs_error *err = model->err;
    const rs_assimp_node *node = &model->nodes.items[index];
    const char *name = rs_assimp_text(&node->source->mName);
    for (size_t i = 0; i < node->source->mNumMeshes; i++) {
        const uint32_t mesh = node->source->mMeshes[i];
        if (mesh >= model->source->mNumMeshes)
            return rs_fail(err, RS_ERR_FORMAT, "node \"%s\": there is no mesh %u; the file has %u",
                           name, mesh, model->source->mNumMeshes);
        if (!model->meshes[mesh].first_place) model->meshes[mesh].first_place = node;
    }
    return json_object_get(model->node_numbers, name) ||
           json_object_set_new_nocheck(model->node_numbers, name,
                                       json_integer((json_int_t)index + 1)) == 0 ||
           rs_fail(err, RS_ERR_MEMORY, "out of memory for the names of nodes");
}

bool rs_assimp_list_nodes(rs_assimp_model *model) {
    if (!model->source->mRootNode) return true;
    rs_error *err = model->err;
    RS_LIST(rs_assimp_node) waiting = {0}; /* a stack, with the first child on top */
    const rs_assimp_node root = {model->source->mRootNode, root_transform(model)};
    bool ok = RS_LIST_PUSH(&waiting, root, err);
    while (ok && waiting.count) {
        const rs_assimp_node node = waiting.items[--waiting.count];
        ok = RS_LIST_PUSH(&model->nodes, node, err);
        for (size_t i = node.source->mNumChildren; ok && i-- > 0;) {
            const struct aiNode *source = node.source->mChildren[i];
            const rs_transform local = rs_assimp_transform(&source->mTransformation);
            const rs_assimp_node child = {source, rs_transform_multiply(&node.world, &local)};
            ok = RS_LIST_PUSH(&waiting, child, err);
        }
    }
    free(waiting.items);
    model->node_numbers = json_object();
    for (size_t i = 0; ok && i < model->nodes.count; i++) ok = index_node(model, i);
    return ok;
}

static void place_mesh(const rs_assimp_node *node, const rs_assimp_mesh *mesh) {
    for (size_t i = 0; i < RS_COUNT_OF(mesh->parts); i++) {
        if (!mesh->parts[i]) continue;
        const rs_assimp_instance instance = {mesh->posed ? RS_IDENTITY : node->world,
                                             mesh->parts[i], mesh->material};
        rs_parent_send((rs_assimp_message){.kind = RS_ASSIMP_INSTANCE, .instance = instance},
                       rs_assimp_text(&node->source->mName));
    }
}

void rs_assimp_send_instances(const rs_assimp_model *model) {
    for (size_t i = 0; i < model->nodes.count; i++) {
        const rs_assimp_node *node = &model->nodes.items[i];
        for (size_t j = 0; j < node->source->mNumMeshes; j++)
            place_mesh(node, &model->meshes[node->source->mMeshes[j]]);
    }
}
