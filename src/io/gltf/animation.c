/* Animations, and the ties between their nodes and what those carry. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "io/gltf/accessor.h"
#include "io/gltf/pointer.h"
#include "io/gltf/property.h"
#include "scene/animation/channel.h"

bool rs_gltf_target_node(rs_gltf *gltf, rs_gltf_item node, const char *path, rs_channel *channel,
                         rs_gltf_role **role) {
    static const char *const paths[] = {[RS_TRANSLATION] = "translation",
                                        [RS_ROTATION] = "rotation",
                                        [RS_SCALE] = "scale",
                                        [RS_WEIGHTS] = "weights"};
    size_t property = 0;
    while (property < RS_COUNT_OF(paths) && strcmp(path, paths[property]) != 0) property++;
    if (property == RS_COUNT_OF(paths)) return false;

    *role = &gltf->roles[node.index];
    channel->property = (rs_property)property;
    if (property == RS_WEIGHTS) {
        channel->target = (*role)->first_weight;
        channel->width = (uint32_t)(*role)->weight_count;
    } else if (rs_gltf_get(node.json, "matrix")) {
        rs_gltf_notify(gltf, RS_GLTF_ANIMATED_MATRIX);
    } else if ((*role)->rig_node) {
        channel->target = (*role)->rig_node - 1;
        channel->width = property == RS_ROTATION ? 4 : 3;
    }
    return true;
}

/* Sets what the channel drives. Its width stays 0 if that is nothing in the scene. */
static bool read_target(rs_gltf *gltf, const json_t *json, rs_channel *channel,
                        rs_gltf_role **role) {
    const json_t *target = NULL;
    const char *path = "";
    rs_gltf_item node;
    if (!rs_gltf_object(gltf, json, "target", &target) ||
        !rs_gltf_string(gltf, target, "path", &path) ||
        !rs_gltf_follow(gltf, target, "node", "nodes", &node))
        return false;
    if (strcmp(path, "pointer") == 0) return rs_gltf_read_pointer(gltf, target, channel, role);
    /* Any other path is an extension's, which has had its warning. */
    if (node.json) (void)rs_gltf_target_node(gltf, node, path, channel, role);
    return true;
}

static bool find_sampler(const rs_gltf *gltf, const json_t *animation, const json_t *channel,
                         rs_gltf_item *sampler) {
    const json_t *samplers = NULL;
    uint64_t index = 0;
    if (!rs_gltf_array(gltf, animation, "samplers", &samplers) ||
        !rs_gltf_require(gltf, channel, "sampler") ||
        !rs_gltf_whole(gltf, channel, "sampler", &index))
        return false;
    if (index >= json_array_size(samplers))
        return rs_gltf_fail(gltf, channel, "sampler",
                            "%" PRIu64 " is out of range: the animation has %zu samplers", index,
                            json_array_size(samplers));
    return rs_gltf_element(gltf, samplers, index, sampler);
}

static bool read_keys(rs_gltf *gltf, const json_t *sampler, rs_channel *channel) {
    static const char *const names[] = {
        [RS_LINEAR] = "LINEAR", [RS_STEP] = "STEP", [RS_CUBIC] = "CUBICSPLINE", NULL};
    const uint32_t width = channel->property == RS_WEIGHTS ? 1 : channel->width;
    size_t interpolation = RS_LINEAR;
    rs_gltf_accessor input, output;
    if (!rs_gltf_choice(gltf, sampler, "interpolation", names, &interpolation) ||
        !rs_gltf_require(gltf, sampler, "input") || !rs_gltf_require(gltf, sampler, "output") ||
        !rs_gltf_open_accessor(gltf, sampler, "input", (rs_gltf_shape){1, 1, 0}, &input) ||
        !rs_gltf_open_accessor(gltf, sampler, "output", (rs_gltf_shape){width, width, 0}, &output))
        return false;
    channel->interpolation = (rs_interpolation)interpolation;
    channel->key_count = input.count;
    if (output.count != rs_channel_numbers(channel) / width)
        return rs_gltf_fail(gltf, sampler, "output",
                            "it has %u elements, but %u %s keys need %" PRIu64, output.count,
                            input.count, names[interpolation], rs_channel_numbers(channel) / width);
    return rs_gltf_read_floats(&input, 0, input.count, 1, &channel->times, gltf->err) &&
           rs_gltf_read_floats(&output, 0, output.count, width, &channel->values, gltf->err);
}

static bool add_channel(rs_gltf *gltf, const json_t *owner, const json_t *json,
                        rs_animation *animation) {
    rs_rig *rig = &gltf->scene->rig;
    rs_channel channel = {0};
    rs_gltf_role *role = NULL;
    rs_gltf_item sampler;
    if (!read_target(gltf, json, &channel, &role)) return false;
    if (channel.width == 0) return true;
    const bool ok =
        find_sampler(gltf, owner, json, &sampler) && read_keys(gltf, sampler.json, &channel);
    const bool unsound = ok && !rs_channel_is_sound(&channel);
    if (unsound) rs_gltf_notify(gltf, RS_GLTF_BAD_KEYS);
    if (!ok || unsound || !RS_LIST_PUSH(&rig->channels, channel, gltf->err)) {
        free(channel.times);
        free(channel.values);
        return unsound;
    }
    if (channel.property == RS_WEIGHTS)
        role->has_own_weights = true;
    else if (channel.property != RS_PARAMETERS)
        rig->nodes.items[channel.target].moves = true;
    animation->channel_count++;
    animation->info.seconds = fmax(animation->info.seconds, channel.times[channel.key_count - 1]);
    return true;
}

static bool add_animation(rs_gltf *gltf, const json_t *json) {
    rs_rig *rig = &gltf->scene->rig;
    rs_animation animation = {.first_channel = rig->channels.count};
    const json_t *channels = NULL;
    const char *name = NULL;
    if (!rs_gltf_string(gltf, json, "name", &name) ||
        !rs_gltf_array(gltf, json, "channels", &channels))
        return false;
    for (size_t i = 0; i < json_array_size(channels); i++) {
        rs_gltf_item channel;
        if (!rs_gltf_element(gltf, channels, i, &channel) ||
            !add_channel(gltf, json, channel.json, &animation))
            return false;
    }
    animation.info.name = rs_scene_keep_string(gltf->scene, name, gltf->err);
    return animation.info.name && RS_LIST_PUSH(&rig->animations, animation, gltf->err);
}

bool rs_gltf_add_animations(rs_gltf *gltf) {
    const json_t *animations = NULL;
    if (!rs_gltf_array(gltf, gltf->root, "animations", &animations)) return false;
    for (size_t i = 0; i < json_array_size(animations); i++) {
        rs_gltf_item animation;
        if (!rs_gltf_element(gltf, animations, i, &animation) ||
            !add_animation(gltf, animation.json))
            return false;
    }
    const rs_rig *rig = &gltf->scene->rig;
    for (size_t i = 0; i < rig->nodes.count; i++) {
        rs_rig_node *node = &rig->nodes.items[i];
        if (node->parent) node->moves |= rig->nodes.items[node->parent - 1].moves;
    }
    return true;
}

bool rs_gltf_moves(const rs_gltf *gltf, const rs_gltf_node *node) {
    const size_t rig_node = gltf->roles[node->item.index].rig_node;
    return rig_node && gltf->scene->rig.nodes.items[rig_node - 1].moves;
}

bool rs_gltf_bind(const rs_gltf *gltf, const rs_gltf_node *node, rs_follower follower, size_t index,
                  const rs_transform *inner, size_t parameters) {
    rs_rig *rig = &gltf->scene->rig;
    const rs_gltf_role *role = &gltf->roles[node->item.index];
    const bool skinned = follower == RS_FOLLOWER_SKINNED;
    if (!skinned && !parameters && !rs_gltf_moves(gltf, node)) return true;
    const rs_binding binding = {
        follower,    index,  (skinned ? role->mesh.skin : role->rig_node) - 1,
        RS_IDENTITY, *inner, role->rig_node,
        parameters};
    return RS_LIST_PUSH(&rig->bindings, binding, gltf->err);
}
