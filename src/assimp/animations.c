/* Assimp's animations, whose keys are joined by straight lines. */
#include <stdlib.h>

#include "model.h"

typedef struct converter {
    rs_assimp_model *model;
    const struct aiAnimation *source;
    RS_LIST(float) times, values; /* of the channel that is being made */
    const char *name;             /* of the animation, until its first channel is sent */
    bool has_lost_channels;
} converter;

static bool add_key(converter *c, double ticks, const float *value, size_t width) {
    const double rate = c->source->mTicksPerSecond > 0 ? c->source->mTicksPerSecond : 25;
    bool ok = RS_LIST_PUSH(&c->times, (float)(ticks / rate), c->model->err);
    for (size_t i = 0; ok && i < width; i++) ok = RS_LIST_PUSH(&c->values, value[i], c->model->err);
    return ok;
}

static void send_channel(converter *c, rs_property property, uint32_t target) {
    if (!c->times.count) return;
    if (c->name) rs_parent_send((rs_assimp_message){.kind = RS_ASSIMP_ANIMATION}, c->name);
    c->name = NULL;
    const rs_assimp_channel channel = {property, (uint32_t)c->times.count, target};
    rs_parent_send((rs_assimp_message){.kind = RS_ASSIMP_CHANNEL, .channel = channel}, "");
    rs_parent_send_array(c->times.items, c->times.count, sizeof(float));
    rs_parent_send_array(c->values.items, c->values.count, sizeof(float));
    c->times.count = c->values.count = 0;
}

/* ---- Nodes ---------------------------------------------------------------------------------- */

static bool send_vectors(converter *c, rs_property property, const rs_assimp_node *node,
                         const struct aiVectorKey *keys, size_t count) {
    for (size_t i = 0; keys && i < count; i++) {
        const struct aiVector3D v = keys[i].mValue;
        if (!add_key(c, keys[i].mTime, (float[]){v.x, v.y, v.z}, 3)) return false;
    }
    send_channel(c, property, node->number);
    return true;
}

/* Each rotation is applied after `first`. */
static bool send_keys(converter *c, rs_assimp_node *node, const struct aiNodeAnim *channel,
                      struct aiQuaternion first) {
    for (size_t i = 0; channel->mRotationKeys && i < channel->mNumRotationKeys; i++) {
        struct aiQuaternion q = channel->mRotationKeys[i].mValue;
        aiQuaternionMultiply(&q, &first);
        if (!add_key(c, channel->mRotationKeys[i].mTime, (float[]){q.x, q.y, q.z, q.w}, 4))
            return false;
    }
    send_channel(c, RS_ROTATION, node->number);
    node->moves = true;
    return send_vectors(c, RS_TRANSLATION, node, channel->mPositionKeys,
                        channel->mNumPositionKeys) &&
           send_vectors(c, RS_SCALE, node, channel->mScalingKeys, channel->mNumScalingKeys);
}

/* Before version 6, Assimp makes a chain of an FBX node that has a pre-rotation, as Mixamo's bones
 * do, but puts the whole transform in the keys of its last node. So the links must do nothing.
 * Those keys also have the post-rotation in place of its inverse, which `correction` makes up for.
 */
static bool bypass_fbx_chain(converter *c, const rs_assimp_node *node,
                             struct aiQuaternion *correction) {
    const struct aiNodeAnim identity = {.mNumPositionKeys = 1,
                                        .mPositionKeys = &(struct aiVectorKey){.mTime = 0},
                                        .mNumRotationKeys = 1,
                                        .mRotationKeys = &(struct aiQuatKey){.mValue.w = 1},
                                        .mNumScalingKeys = 1,
                                        .mScalingKeys = &(struct aiVectorKey){.mValue = {1, 1, 1}}};
    for (uint32_t number = node->parent; number;) {
        rs_assimp_node *link = &c->model->nodes.items[number - 1];
        const char *part = rs_assimp_fbx_part(link->source, node->source);
        if (!part) break;
        if (strcmp(part, "PostRotation") == 0) {
            struct aiQuaternion inverse;
            aiMatrix4DecomposeNoScaling(&link->source->mTransformation, &inverse,
                                        &(struct aiVector3D){0});
            *correction = inverse;
            aiQuaternionMultiply(correction, &inverse);
        }
        if (!send_keys(c, link, &identity, (struct aiQuaternion){.w = 1})) return false;
        number = link->parent;
    }
    return true;
}

/* COLLADA's <instance_node> repeats a name, and Assimp then has a channel for each copy. */
static rs_assimp_node *next_node_named(const converter *c, const char *name) {
    rs_assimp_node *first = rs_assimp_find_node(c->model, name);
    if (!first) return NULL;
    const bool goes_on = first->driver == c->source && first->driven->namesake;
    first->driver = c->source;
    first->driven = goes_on ? first->driven->namesake : first;
    return first->driven;
}

static bool send_node_channel(converter *c, const struct aiNodeAnim *channel) {
    rs_assimp_node *node = next_node_named(c, rs_assimp_text(&channel->mNodeName));
    c->has_lost_channels |= !node;
    /* Assimp also writes a COLLADA morph's weights over the node's first transform. */
    if (!node || (c->model->is_collada && node->morpher == c->source)) return true;
    struct aiQuaternion correction = {.w = 1};
    return (!c->model->is_fbx || bypass_fbx_chain(c, node, &correction)) &&
           send_keys(c, node, channel, correction);
}

/* ---- Morph targets -------------------------------------------------------------------------- */

/* A key of Assimp's has weights for only some of the targets. */
typedef struct weight_key {
    uint32_t target, order;
    double ticks;
    float weight;
} weight_key;

typedef RS_LIST(weight_key) weight_keys;

static int compare_keys(const void *left, const void *right) {
    const weight_key *a = left, *b = right;
    if (a->target != b->target) return a->target < b->target ? -1 : 1;
    if (a->ticks < b->ticks || a->ticks > b->ticks) return a->ticks < b->ticks ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static bool sort_by_target(const struct aiMeshMorphAnim *channel, weight_keys *keys,
                           rs_error *err) {
    for (uint32_t i = 0; i < channel->mNumKeys; i++) {
        const struct aiMeshMorphKey *key = &channel->mKeys[i];
        for (size_t j = 0; j < key->mNumValuesAndWeights; j++) {
            const weight_key next = {key->mValues[j], i, key->mTime, (float)key->mWeights[j]};
            if (!RS_LIST_PUSH(keys, next, err)) return false;
        }
    }
    if (keys->items) qsort(keys->items, keys->count, sizeof *keys->items, compare_keys);
    return true;
}

/* Assimp makes a target of each in-between shape of an FBX file, but still numbers the keys by
 * blend shape. Only such targets have a weight other than 1. */
static bool has_in_betweens(const struct aiMesh *mesh) {
    for (size_t i = 0; i < mesh->mNumAnimMeshes; i++)
        if (mesh->mAnimMeshes[i]->mWeight != 1) return true;
    return false;
}

static bool send_weights(converter *c, size_t index, const weight_keys *keys) {
    const struct aiMesh *source = c->model->source->mMeshes[index];
    rs_assimp_mesh *mesh = &c->model->meshes[index];
    if (!source->mNumAnimMeshes) return true;
    if (c->model->is_fbx && has_in_betweens(source)) {
        c->has_lost_channels = true;
        return true;
    }
    if (!mesh->first_weight) {
        mesh->first_weight = c->model->weights_sent + 1;
        c->model->weights_sent += source->mNumAnimMeshes;
        for (size_t i = 0; i < source->mNumAnimMeshes; i++)
            rs_parent_send((rs_assimp_message){.kind = RS_ASSIMP_WEIGHT}, "");
    }
    for (size_t i = 0; i < keys->count && keys->items[i].target < source->mNumAnimMeshes; i++) {
        const weight_key *key = &keys->items[i];
        if (!add_key(c, key->ticks, &key->weight, 1)) return false;
        if (i + 1 == keys->count || key[1].target != key->target)
            send_channel(c, RS_WEIGHTS, mesh->first_weight + key->target);
    }
    return true;
}

/* The channel has the name of a node, to which FBX adds a star and a number. */
static bool send_morph_channel(converter *c, const struct aiMeshMorphAnim *channel) {
    struct aiString name = channel->mName;
    char *star = strrchr(rs_assimp_text(&name), '*');
    if (star && c->model->is_fbx) *star = 0;
    rs_assimp_node *node = rs_assimp_find_node(c->model, rs_assimp_text(&name));
    c->has_lost_channels |= !node;
    if (!node) return true;
    node->morpher = c->source;
    weight_keys keys = {0};
    bool ok = sort_by_target(channel, &keys, c->model->err);
    for (size_t i = 0; ok && i < node->source->mNumMeshes; i++)
        ok = send_weights(c, node->source->mMeshes[i], &keys);
    free(keys.items);
    return ok;
}

/* ---- Animations ----------------------------------------------------------------------------- */

static bool send_channels(converter *c) {
    for (size_t i = 0; i < c->source->mNumMorphMeshChannels; i++)
        if (!send_morph_channel(c, c->source->mMorphMeshChannels[i])) return false;
    for (size_t i = 0; i < c->source->mNumChannels; i++)
        if (!send_node_channel(c, c->source->mChannels[i])) return false;
    return true;
}

bool rs_assimp_send_animations(rs_assimp_model *model) {
    converter c = {.model = model, .name = ""};
    bool ok = true;
    for (size_t i = 0; ok && i < model->source->mNumAnimations; i++) {
        c.source = model->source->mAnimations[i];
        if (!model->has_one_animation) c.name = rs_assimp_text(&c.source->mName);
        ok = send_channels(&c);
    }
    free(c.times.items);
    free(c.values.items);
    if (c.has_lost_channels)
        rs_parent_warn("an animation channel is left out: it drives a missing node, or a blend "
                       "shape with in-betweens");
    for (size_t i = 1; i < model->nodes.count; i++)
        model->nodes.items[i].moves |= model->nodes.items[model->nodes.items[i].parent - 1].moves;
    return ok;
}
