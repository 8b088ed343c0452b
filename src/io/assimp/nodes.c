/* Assimp's hierarchy, flattened into instances. */
#include <stdlib.h>

#include "io/assimp/model.h"

typedef struct placed_node {
    const struct aiNode *node;
    rs_transform world;
} placed_node;

static rs_transform transform_of(const struct aiNode *node) {
    const struct aiMatrix4x4 *m = &node->mTransformation;
    return (rs_transform){{m->a1, m->b1, m->c1, 0, m->a2, m->b2, m->c2, 0, m->a3, m->b3, m->c3, 0,
                           m->a4, m->b4, m->c4, 1}};
}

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
    const rs_transform own = transform_of(model->source->mRootNode);
    return model->for_printing ? rs_transform_multiply(&z_up, &own) : own;
}

static bool place_mesh(const rs_assimp_model *model, const placed_node *place, uint32_t index) {
    const rs_reader *reader = model->reader;
    if (index >= model->source->mNumMeshes)
        return rs_fail(reader->err, RS_ERR_FORMAT, "there is no mesh %u; the file has %u", index,
                       model->source->mNumMeshes);
    const rs_assimp_mesh *mesh = &model->meshes[index];
    for (size_t i = 0; i < RS_COUNT_OF(mesh->parts); i++) {
        if (!mesh->parts[i].mesh.id) continue;
        const rs_transform world = mesh->parts[i].at_map_origin
                                       ? rs_from_map_origin(&model->map_origin, &place->world)
                                       : place->world;
        rs_instance_desc desc = {.mesh = mesh->parts[i].mesh,
                                 .material = mesh->material,
                                 .name = rs_assimp_text(&place->node->mName)};
        memcpy(desc.transform, world.m, sizeof world.m);
        if (!rs_scene_add_instance(reader->scene, &desc, reader->err)) return false;
    }
    return true;
}

bool rs_assimp_add_instances(const rs_assimp_model *model) {
    if (!model->source->mRootNode) return true;
    rs_error *err = model->reader->err;
    RS_LIST(placed_node) waiting = {0}; /* a stack, with the first child on top */
    const placed_node root = {model->source->mRootNode, root_transform(model)};
    bool ok = RS_LIST_PUSH(&waiting, root, err);
    while (ok && waiting.count) {
        const placed_node place = waiting.items[--waiting.count];
        const struct aiNode *node = place.node;
        for (size_t i = 0; ok && i < node->mNumMeshes; i++)
            ok = place_mesh(model, &place, node->mMeshes[i]) ||
                 rs_fail_in(err, "node \"%s\"", rs_assimp_text(&node->mName));
        for (size_t i = node->mNumChildren; ok && i-- > 0;) {
            const rs_transform local = transform_of(node->mChildren[i]);
            const placed_node child = {node->mChildren[i],
                                       rs_transform_multiply(&place.world, &local)};
            ok = RS_LIST_PUSH(&waiting, child, err);
        }
    }
    free(waiting.items);
    return ok;
}
