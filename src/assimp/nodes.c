/* Assimp's hierarchy: its instances, and its nodes if they can move. */
#include <assimp/commonMetaData.h>
#include <jansson.h>
#include <stdlib.h>

#include "model.h"

static const struct aiMetadataEntry *find_setting(const struct aiScene *scene, const char *key) {
    const struct aiMetadata *all = scene->mMetaData;
    for (size_t i = 0; all && i < all->mNumProperties; i++)
        if (all->mValues[i].mData && strcmp(rs_assimp_text(&all->mKeys[i]), key) == 0)
            return &all->mValues[i];
    return NULL;
}

static double setting(const struct aiScene *scene, const char *key, double otherwise) {
    const struct aiMetadataEntry *entry = find_setting(scene, key);
    if (!entry) return otherwise;
    if (entry->mType == AI_INT32) return *(const int32_t *)entry->mData;
    if (entry->mType == AI_FLOAT) return *(const float *)entry->mData;
    return entry->mType == AI_DOUBLE ? *(const double *)entry->mData : otherwise;
}

bool rs_assimp_is_from_blender(const rs_assimp_model *model) {
    const struct aiMetadataEntry *entry = find_setting(model->source, AI_METADATA_SOURCE_GENERATOR);
    return entry && entry->mType == AI_AISTRING &&
           strncmp(rs_assimp_text(entry->mData), "Blender", 7) == 0;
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

double rs_assimp_metres(const rs_assimp_model *model) {
    return rs_dlength(rs_dvec3_load(model->nodes.items[0].world.m));
}

rs_assimp_node *rs_assimp_find_node(const rs_assimp_model *model, const char *name) {
    const json_int_t number = json_integer_value(json_object_get(model->node_numbers, name));
    return number ? &model->nodes.items[number - 1] : NULL;
}

/* Notes where each mesh is first placed, and which node each name stands for. The nodes must come
 * from last to first. */
static bool index_node(rs_assimp_model *model, rs_assimp_node *node) {
    rs_error *err = model->err;
    const char *name = rs_assimp_text(&node->source->mName);
    for (size_t i = 0; i < node->source->mNumMeshes; i++) {
        const uint32_t mesh = node->source->mMeshes[i];
        if (mesh >= model->source->mNumMeshes)
            return rs_fail(err, RS_ERR_FORMAT, "node \"%s\": there is no mesh %u; the file has %u",
                           name, mesh, model->source->mNumMeshes);
        model->meshes[mesh].first_place = node;
    }
    node->namesake = rs_assimp_find_node(model, name);
    return json_object_set_new_nocheck(model->node_numbers, name, json_integer(node->number)) ==
               0 ||
           rs_fail(err, RS_ERR_MEMORY, "out of memory for the names of nodes");
}

static void send_node(rs_assimp_model *model, uint32_t parent, const rs_transform *local) {
    struct aiMatrix4x4 matrix;
    float rows[16];
    for (int i = 0; i < 16; i++) rows[i] = (float)local->m[i % 4 * 4 + i / 4];
    memcpy(&matrix, rows, sizeof matrix);
    struct aiVector3D t, s;
    struct aiQuaternion r;
    aiDecomposeMatrix(&matrix, &s, &r, &t);
    const rs_assimp_rig_node node = {
        *local, {{t.x, t.y, t.z}, {r.x, r.y, r.z, r.w}, {s.x, s.y, s.z}}, parent};
    rs_parent_send((rs_assimp_message){.kind = RS_ASSIMP_NODE, .node = node}, "");
    model->nodes_sent++;
}

static bool make_child(const rs_assimp_model *model, const rs_assimp_node *parent, size_t index,
                       rs_assimp_node *child) {
    *child = (rs_assimp_node){.source = parent->source->mChildren[index], .parent = parent->number};
    if (model->is_fbx && rs_assimp_is_animated(model) &&
        !rs_assimp_complete_fbx_chain(parent->source, &child->source, model->err))
        return false;
    child->local = rs_assimp_transform(&child->source->mTransformation);
    child->world = rs_transform_multiply(&parent->world, &child->local);
    return true;
}

bool rs_assimp_list_nodes(rs_assimp_model *model) {
    rs_error *err = model->err;
    RS_LIST(rs_assimp_node) waiting = {0}; /* a stack, with the first child on top */
    rs_assimp_node root = {.source = model->source->mRootNode};
    root.world = root.local = root_transform(model);
    bool ok = RS_LIST_PUSH(&waiting, root, err);
    while (ok && waiting.count) {
        rs_assimp_node node = waiting.items[--waiting.count], child;
        node.number = (uint32_t)model->nodes.count + 1;
        if (rs_assimp_is_animated(model)) send_node(model, node.parent, &node.local);
        ok = RS_LIST_PUSH(&model->nodes, node, err);
        for (size_t i = node.source->mNumChildren; ok && i-- > 0;)
            ok = make_child(model, &node, i, &child) && RS_LIST_PUSH(&waiting, child, err);
    }
    free(waiting.items);
    model->node_numbers = json_object();
    for (size_t i = model->nodes.count; ok && i-- > 0;)
        ok = index_node(model, &model->nodes.items[i]);
    return ok;
}

rs_assimp_place rs_assimp_place_in(rs_assimp_model *model, const rs_assimp_node *node,
                                   const rs_transform *turn) {
    if (node->moves) send_node(model, node->number, turn);
    return (rs_assimp_place){rs_transform_multiply(&node->world, turn),
                             node->moves ? model->nodes_sent : 0};
}

static void place_mesh(const rs_assimp_node *node, const rs_assimp_mesh *mesh) {
    rs_assimp_place place = {RS_IDENTITY, 0};
    if (!mesh->skinned) place = (rs_assimp_place){node->world, node->moves ? node->number : 0};
    for (size_t i = 0; i < RS_COUNT_OF(mesh->parts); i++) {
        if (!mesh->parts[i]) continue;
        const rs_assimp_instance instance = {place, mesh->parts[i], mesh->material};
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
