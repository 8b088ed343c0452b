/* From an animation and a time to the transforms of nodes and joints. */
#include "scene/animation/rig.h"

#include <stdlib.h>

void rs_rig_free(rs_rig *rig) {
    for (size_t i = 0; i < rig->channels.count; i++) {
        free(rig->channels.items[i].times);
        free(rig->channels.items[i].values);
    }
    free(rig->nodes.items);
    free(rig->skins.items);
    free(rig->bones.items);
    free(rig->joints.items);
    free(rig->rest_weights.items);
    free(rig->weights.items);
    free(rig->channels.items);
    free(rig->animations.items);
    free(rig->parameter_sets.items);
    free(rig->bindings.items);
    free(rig->material_bindings.items);
}

/* A product that overflows a pose's range collapses to a point, which draws nothing. */
static rs_transform product(const rs_transform *outer, const rs_transform *inner) {
    const rs_transform result = rs_transform_multiply(outer, inner);
    for (int i = 0; i < 16; i++)
        if (!(fabs(result.m[i]) <= RS_MAX_POSED_COORDINATE)) return (rs_transform){.m[15] = 1};
    return result;
}

static void place_node(const rs_rig *rig, rs_rig_node *node) {
    const rs_transform local = node->has_matrix ? node->matrix : rs_transform_of_trs(&node->now);
    node->world =
        product(node->parent ? &rig->nodes.items[node->parent - 1].world : &RS_IDENTITY, &local);
    if (node->parent) node->hidden |= rig->nodes.items[node->parent - 1].hidden;
}

static rs_transform bone_transform(const rs_rig *rig, size_t index) {
    const rs_bone *bone = &rig->bones.items[index];
    return product(&rig->nodes.items[bone->node].world, &bone->inverse_bind);
}

static bool mirrors(const rs_transform *transform) {
    const double *m = transform->m;
    return rs_ddot(rs_dvec3_load(m), rs_dcross(rs_dvec3_load(m + 4), rs_dvec3_load(m + 8))) < 0;
}

static void place_skin(const rs_rig *rig, rs_skin *skin) {
    const rs_transform first = bone_transform(rig, skin->first_bone);
    skin->space = RS_IDENTITY;
    skin->space.m[0] = mirrors(&first) ? -1 : 1;
    rs_dvec3_store(skin->space.m + 12, rs_dvec3_load(first.m + 12));
    for (size_t i = skin->first_bone; i < skin->first_bone + skin->bone_count; i++) {
        const rs_transform bone = bone_transform(rig, i);
        for (size_t row = 0; row < 3; row++) {
            const double *m = bone.m + row, sign = skin->space.m[5 * row];
            rig->joints.items[i].rows[row] =
                rs_v4((float)(sign * m[0]), (float)(sign * m[4]), (float)(sign * m[8]),
                      (float)(sign * (m[12] - first.m[12 + row])));
        }
    }
}

void rs_rig_evaluate(rs_rig *rig) {
    for (size_t i = 0; i < rig->nodes.count; i++) {
        rs_rig_node *node = &rig->nodes.items[i];
        node->now = node->rest;
        node->hidden = node->hidden_at_rest;
    }
    for (size_t i = 0; i < rig->parameter_sets.count; i++)
        rig->parameter_sets.items[i].now = rig->parameter_sets.items[i].rest;
    for (size_t i = 0; i < rig->weights.count; i++)
        rig->weights.items[i] = rig->rest_weights.items[i];
    for (size_t i = 0; rig->playing && i < rig->playing->channel_count; i++)
        rs_channel_apply(&rig->channels.items[rig->playing->first_channel + i], rig->seconds, rig);
    for (size_t i = 0; i < rig->nodes.count; i++) place_node(rig, &rig->nodes.items[i]);
    for (size_t i = 0; i < rig->skins.count; i++) place_skin(rig, &rig->skins.items[i]);
    rig->revision++;
}

rs_transform rs_binding_place(const rs_rig *rig, const rs_binding *binding) {
    const rs_transform *leader = binding->follower == RS_FOLLOWER_SKINNED
                                     ? &rig->skins.items[binding->leader].space
                                     : &rig->nodes.items[binding->leader].world;
    const rs_transform in_file = rs_transform_multiply(leader, &binding->inner);
    return product(&binding->outer, &in_file);
}
