/* Nodes, skins and animations. */
#include <stdlib.h>

#include "io/assimp/import.h"
#include "scene/animation/channel.h"

static rs_rig *rig_of(const rs_import *import) {
    return &import->reader->scene->rig;
}

static bool is_node(const rs_import *import, uint64_t number) {
    return number - 1 < rig_of(import)->nodes.count - import->nodes_before;
}

/* The rig copes with numbers that are not finite, but only with affine transforms. */
static rs_transform affine(rs_transform transform) {
    for (int i = 3; i < 16; i += 4) transform.m[i] = i == 15;
    return transform;
}

bool rs_import_node(rs_import *import) {
    const rs_assimp_rig_node *from = &import->message.node;
    if (from->parent && !is_node(import, from->parent))
        return rs_child_fail_protocol(&import->child);
    rs_rig_node node = {.parent = from->parent ? import->nodes_before + from->parent : 0,
                        .has_matrix = true,
                        .matrix = affine(from->local)};
    for (int property = 0; property < RS_WEIGHTS; property++)
        for (int i = 0; i < 4; i++) node.rest.values[property][i] = from->rest[property][i];
    return RS_LIST_PUSH(&rig_of(import)->nodes, node, import->reader->err);
}

bool rs_import_weight(rs_import *import) {
    return RS_LIST_PUSH(&rig_of(import)->rest_weights, 0, import->reader->err) &&
           RS_LIST_PUSH(&rig_of(import)->weights, 0, import->reader->err);
}

bool rs_import_skin(rs_import *import) {
    rs_rig *rig = rig_of(import);
    rs_error *err = import->reader->err;
    const rs_skin skin = {.first_bone = rig->bones.count, .bone_count = import->message.bone_count};
    if (!skin.bone_count) return rs_child_fail_protocol(&import->child);
    for (size_t i = 0; i < skin.bone_count; i++) {
        rs_assimp_bone from;
        if (!rs_child_receive(&import->child, &from, sizeof from)) return false;
        if (!is_node(import, from.node)) return rs_child_fail_protocol(&import->child);
        const rs_bone bone = {import->nodes_before + from.node - 1, affine(from.inverse_bind)};
        if (!RS_LIST_PUSH(&rig->bones, bone, err) ||
            !RS_LIST_PUSH(&rig->joints, (rs_joint){0}, err))
            return false;
    }
    return RS_LIST_PUSH(&rig->skins, skin, err);
}

bool rs_import_animation(rs_import *import) {
    const rs_reader *reader = import->reader;
    rs_animation animation = {.first_channel = rig_of(import)->channels.count};
    animation.info.name = rs_scene_keep_string(reader->scene, import->text, reader->err);
    return animation.info.name && RS_LIST_PUSH(&rig_of(import)->animations, animation, reader->err);
}

static bool has_target(const rs_import *import, const rs_assimp_channel *channel) {
    if (channel->property < RS_WEIGHTS) return is_node(import, channel->target);
    return channel->property == RS_WEIGHTS && channel->target &&
           channel->target <= rig_of(import)->weights.count - import->weights_before;
}

bool rs_import_channel(rs_import *import) {
    rs_rig *rig = rig_of(import);
    rs_child *child = &import->child;
    const rs_assimp_channel *from = &import->message.channel;
    if (rig->animations.count == import->animations_before || !has_target(import, from))
        return rs_child_fail_protocol(child);
    const bool is_weight = from->property == RS_WEIGHTS;
    rs_channel channel = {.property = (rs_property)from->property,
                          .target = (is_weight ? import->weights_before : import->nodes_before) +
                                    from->target - 1,
                          .key_count = from->key_count,
                          .width = rs_assimp_key_width((rs_property)from->property)};
    channel.times = rs_child_receive_array(child, channel.key_count, sizeof(float));
    if (channel.times)
        channel.values =
            rs_child_receive_array(child, channel.key_count, channel.width * sizeof(float));
    const bool unsound = channel.values && !rs_channel_is_sound(&channel);
    import->has_bad_keys |= unsound;
    if (!channel.values || unsound || !RS_LIST_PUSH(&rig->channels, channel, import->reader->err)) {
        free(channel.times);
        free(channel.values);
        return unsound;
    }
    if (!is_weight) rig->nodes.items[channel.target].has_matrix = false;
    rs_animation *animation = &rig->animations.items[rig->animations.count - 1];
    animation->channel_count++;
    animation->info.seconds = fmax(animation->info.seconds, channel.times[channel.key_count - 1]);
    return true;
}

/* A skin's number has been checked with its mesh. */
bool rs_import_binding(rs_import *import, rs_follower follower, size_t index, uint64_t number) {
    const bool skinned = follower == RS_FOLLOWER_SKINNED;
    if (!number) return true;
    if (!skinned && !is_node(import, number)) return rs_child_fail_protocol(&import->child);
    const size_t leader = (skinned ? import->skins_before : import->nodes_before) + number - 1;
    const rs_binding binding = {follower, index, leader, RS_IDENTITY, RS_IDENTITY, 0, 0};
    return RS_LIST_PUSH(&rig_of(import)->bindings, binding, import->reader->err);
}
