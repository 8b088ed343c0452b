/* Nodes that place a mesh: once, or many times with EXT_mesh_gpu_instancing. */
#include <stdlib.h>
#include <string.h>

#include "io/gltf/accessor.h"
#include "io/gltf/property.h"

enum { CHANNEL_COUNT = RS_SCALE + 1 };

typedef struct instance_set {
    const rs_gltf_node *node;
    rs_gltf_item mesh;
    uint32_t copies;
    rs_gltf_accessor channels[CHANNEL_COUNT];
} instance_set;

static bool open_instance_set(rs_gltf *gltf, const rs_gltf_node *node, instance_set *place) {
    static const char *const names[CHANNEL_COUNT] = {"TRANSLATION", "ROTATION", "SCALE"};
    *place = (instance_set){.node = node, .copies = 1};
    const json_t *instancing = NULL, *attributes = NULL;
    if (!rs_gltf_follow(gltf, node->item.json, "mesh", "meshes", &place->mesh) ||
        !rs_gltf_extension(gltf, node->item.json, "EXT_mesh_gpu_instancing", &instancing) ||
        !rs_gltf_object(gltf, instancing, "attributes", &attributes))
        return false;

    uint32_t count = 0;
    for (int i = 0; attributes && i < CHANNEL_COUNT; i++) {
        const uint32_t width = i == RS_ROTATION ? 4 : 3;
        rs_gltf_accessor *channel = &place->channels[i];
        if (!rs_gltf_open_accessor(gltf, attributes, names[i], (rs_gltf_shape){width, width, count},
                                   channel))
            return false;
        if (!channel->json) continue;
        count = place->copies = channel->count;
        if (count == 0) break; /* the other channels are never read */
    }
    return true;
}

static const rs_gltf_mesh *mesh_of(const rs_gltf *gltf, const instance_set *place) {
    return &gltf->roles[place->node->item.index].mesh;
}

/* Also counts the instances, so that too many are refused before any is made. */
bool rs_gltf_add_meshes(rs_gltf *gltf) {
    uint64_t instances = gltf->scene->instances.count;
    for (size_t i = 0; i < gltf->nodes.count; i++) {
        const json_t *node = gltf->nodes.items[i].item.json;
        instance_set place;
        if (!open_instance_set(gltf, &gltf->nodes.items[i], &place)) return false;
        if (!place.mesh.json) continue;
        if (!rs_gltf_use_mesh(gltf, place.node->item, place.mesh)) return false;
        instances += (uint64_t)place.copies * mesh_of(gltf, &place)->count;
        if (instances <= RS_MAX_INSTANCES) continue;
        rs_error_set(gltf->err, RS_ERR_LIMIT, "the scene is past the limit of %d instances",
                     RS_MAX_INSTANCES);
        return rs_gltf_fail_in(gltf, node, NULL);
    }
    return RS_LIST_RESERVE(&gltf->scene->instances, instances, gltf->err);
}

static bool add_copy(rs_gltf *gltf, const instance_set *place, const rs_transform *copy) {
    const rs_gltf_mesh *mesh = mesh_of(gltf, place);
    rs_instance_desc desc = {.name = place->node->name};
    for (size_t i = 0; i < mesh->count; i++) {
        const rs_gltf_primitive *primitive = &gltf->primitives.items[mesh->first + i];
        const rs_transform world = rs_transform_multiply(&place->node->world, copy);
        memcpy(desc.transform, world.m, sizeof world.m);
        desc.mesh = primitive->mesh;
        desc.material = gltf->used_materials.items[primitive->material].handle;
        if (!rs_scene_add_instance(gltf->scene, &desc, gltf->err))
            return rs_gltf_fail_in(gltf, place->node->item.json, NULL);
        gltf->scene->instances.items[gltf->scene->instances.count - 1].hidden = place->node->hidden;
        if (!rs_gltf_bind(gltf, place->node,
                          primitive->skinned ? RS_FOLLOWER_SKINNED : RS_FOLLOWER_INSTANCE,
                          gltf->scene->instances.count - 1, copy, 0))
            return false;
    }
    return true;
}

/* Each channel has four floats to a copy, or is NULL. */
static rs_transform transform_of_copy(float *const channels[CHANNEL_COUNT], size_t copy) {
    rs_trs trs = RS_IDENTITY_TRS;
    for (int i = 0; i < CHANNEL_COUNT; i++)
        for (int c = 0; channels[i] && c < 4; c++) trs.values[i][c] = channels[i][4 * copy + c];
    return rs_transform_of_trs(&trs);
}

static bool add_copies(rs_gltf *gltf, const instance_set *place) {
    float *channels[CHANNEL_COUNT] = {0};
    bool ok = true;
    for (int i = 0; ok && i < CHANNEL_COUNT; i++)
        ok = rs_gltf_read_floats(&place->channels[i], 0, place->copies, 4, &channels[i], gltf->err);
    for (uint32_t copy = 0; ok && copy < place->copies; copy++) {
        const rs_transform local = transform_of_copy(channels, copy);
        ok = add_copy(gltf, place, &local);
    }
    for (int i = 0; i < CHANNEL_COUNT; i++) free(channels[i]);
    return ok;
}

bool rs_gltf_add_instances(rs_gltf *gltf) {
    for (size_t i = 0; i < gltf->nodes.count; i++) {
        instance_set place;
        if (!open_instance_set(gltf, &gltf->nodes.items[i], &place)) return false;
        const bool drawn = place.mesh.json && mesh_of(gltf, &place)->count;
        if (drawn && !add_copies(gltf, &place)) return false;
    }
    return true;
}
