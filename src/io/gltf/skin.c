/* Skins, and the joints and weights of vertices. */
#include <stdio.h>
#include <stdlib.h>

#include "io/gltf/deform.h"
#include "io/gltf/property.h"

enum { SET_SIZE = 4, MAX_SETS = 64 };

static rs_transform inverse_bind_of(rs_gltf *gltf, const float *matrices, size_t joint) {
    rs_transform transform = RS_IDENTITY;
    if (!matrices) return transform;
    const float *matrix = matrices + 16 * joint;
    if (!rs_all_finite(matrix, 16)) {
        rs_gltf_notify(gltf, RS_GLTF_BAD_BIND);
        return transform;
    }
    for (int i = 0; i < 16; i++)
        if (i % 4 != 3) transform.m[i] = matrix[i];
    return transform;
}

static bool add_bones(rs_gltf *gltf, const json_t *joints, const float *matrices) {
    rs_rig *rig = &gltf->scene->rig;
    for (size_t i = 0; i < json_array_size(joints); i++) {
        rs_gltf_item node;
        if (!rs_gltf_follow_element(gltf, joints, i, "nodes", &node)) return false;
        const rs_bone bone = {gltf->roles[node.index].rig_node - 1,
                              inverse_bind_of(gltf, matrices, i)};
        if (!RS_LIST_PUSH(&rig->bones, bone, gltf->err) ||
            !RS_LIST_PUSH(&rig->joints, (rs_joint){0}, gltf->err))
            return false;
    }
    return true;
}

static bool add_skin(rs_gltf *gltf, const json_t *json) {
    const json_t *joints = NULL;
    rs_gltf_accessor binds;
    if (!rs_gltf_array(gltf, json, "joints", &joints) ||
        !rs_gltf_open_accessor(gltf, json, "inverseBindMatrices", RS_GLTF_MATRICES, &binds))
        return false;
    rs_rig *rig = &gltf->scene->rig;
    const rs_skin skin = {.first_bone = rig->bones.count, .bone_count = json_array_size(joints)};
    if (skin.bone_count == 0) return rs_gltf_fail(gltf, json, NULL, "the skin has no joints");
    if (binds.json && binds.count < skin.bone_count)
        return rs_gltf_fail(gltf, json, "inverseBindMatrices", "there are %u for %zu joints",
                            binds.count, skin.bone_count);
    float *matrices = NULL;
    const bool ok =
        rs_gltf_read_floats(&binds, 0, (uint32_t)skin.bone_count, 16, &matrices, gltf->err) &&
        add_bones(gltf, joints, matrices) && RS_LIST_PUSH(&rig->skins, skin, gltf->err);
    free(matrices);
    return ok;
}

bool rs_gltf_use_skin(rs_gltf *gltf, const json_t *node, size_t *skin) {
    rs_gltf_item item;
    if (!rs_gltf_follow(gltf, node, "skin", "skins", &item)) return false;
    if (item.json && !gltf->skins[item.index]) {
        if (!add_skin(gltf, item.json)) return false;
        gltf->skins[item.index] = gltf->scene->rig.skins.count;
    }
    *skin = item.json ? gltf->skins[item.index] : 0;
    return true;
}

typedef struct set_names {
    char joints[24], weights[24];
} set_names;

static set_names names_of(uint32_t set) {
    set_names names;
    (void)snprintf(names.joints, sizeof names.joints, "JOINTS_%u", set);
    (void)snprintf(names.weights, sizeof names.weights, "WEIGHTS_%u", set);
    return names;
}

static bool has_set(const json_t *attributes, uint32_t set) {
    const set_names names = names_of(set);
    return rs_gltf_get(attributes, names.joints) && rs_gltf_get(attributes, names.weights);
}

/* `influences` is the first of this set. Exporters leave any joint beside a weight of zero. */
static bool read_set(rs_gltf *gltf, const rs_gltf_vertices *vertices, uint32_t set,
                     const rs_deformer *deformer, rs_influence *influences) {
    const set_names names = names_of(set);
    const json_t *attributes = rs_gltf_get(vertices->primitive, "attributes");
    float *joints = NULL, *weights = NULL;
    bool ok = rs_gltf_read_attribute(gltf, vertices, attributes, names.joints, 4, 4, &joints) &&
              rs_gltf_read_attribute(gltf, vertices, attributes, names.weights, 4, 4, &weights);
    for (size_t i = 0; ok && i < (size_t)vertices->count * SET_SIZE; i++) {
        const bool exists = joints[i] >= 0 && joints[i] < (double)deformer->joint_count;
        const float weight = weights[i] > 0 && isfinite(weights[i]) ? weights[i] : 0;
        if (weight > 0 && !exists)
            ok = rs_gltf_fail(gltf, attributes, names.joints,
                              "vertex %zu has joint %g, but the skin has %u joints",
                              vertices->first + i / SET_SIZE, joints[i], deformer->joint_count);
        influences[i / SET_SIZE * deformer->shape.influence_count + i % SET_SIZE] =
            (rs_influence){exists ? (uint32_t)joints[i] : 0, weight};
    }
    free(joints);
    free(weights);
    return ok;
}

/* A vertex with no weight at all follows its first joint. */
static void normalize(rs_influence *influences, uint32_t count) {
    double sum = 0;
    for (uint32_t i = 0; i < count; i++) sum += influences[i].weight;
    for (uint32_t i = 0; i < count; i++)
        influences[i].weight = (float)(sum > 0 ? influences[i].weight / sum : i == 0);
}

bool rs_gltf_read_influences(rs_gltf *gltf, const rs_gltf_vertices *vertices, const rs_skin *skin,
                             rs_deformer *deformer) {
    const json_t *attributes = rs_gltf_get(vertices->primitive, "attributes");
    uint32_t sets = 0;
    while (sets <= MAX_SETS && has_set(attributes, sets)) sets++;
    if (sets == 0) return true;
    if (sets > MAX_SETS) {
        rs_error_set(gltf->err, RS_ERR_LIMIT, "the limit is %d sets of joints", MAX_SETS);
        return rs_gltf_fail_in(gltf, attributes, NULL);
    }
    const uint32_t count = SET_SIZE * sets;
    rs_influence *influences = rs_alloc(vertices->count, count * sizeof *influences, gltf->err);
    if (!influences) return false;
    deformer->shape.influences = influences;
    deformer->shape.influence_count = count;
    deformer->shape.first_joint = (uint32_t)skin->first_bone;
    deformer->joint_count = (uint32_t)skin->bone_count;
    for (uint32_t set = 0; set < sets; set++)
        if (!read_set(gltf, vertices, set, deformer, influences + (size_t)SET_SIZE * set))
            return false;
    for (size_t i = 0; i < vertices->count; i++) normalize(influences + i * count, count);
    return true;
}
