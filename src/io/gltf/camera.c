/* Cameras, where the scene's nodes put them. */
#include <stdlib.h>

#include "io/gltf/pointer.h"
#include "io/gltf/property.h"
#include "scene/camera.h"

typedef struct placed_camera {
    rs_gltf_item camera;
    const rs_gltf_node *node;
} placed_camera;

static bool read_lens(const rs_gltf *gltf, const json_t *json, bool *orthographic,
                      rs_camera_parameters *read) {
    static const char *const types[] = {"perspective", "orthographic", NULL};
    size_t type = 0;
    const json_t *lens = NULL;
    if (!rs_gltf_require(gltf, json, "type") || !rs_gltf_choice(gltf, json, "type", types, &type))
        return false;
    *orthographic = type == 1;
    return rs_gltf_object(gltf, json, types[type], &lens) &&
           rs_gltf_doubles(gltf, lens, *orthographic ? "ymag" : "yfov", &read->size, 1) &&
           rs_gltf_doubles(gltf, lens, *orthographic ? "xmag" : "aspectRatio", &read->width, 1) &&
           rs_gltf_doubles(gltf, lens, "znear", &read->near_distance, 1) &&
           rs_gltf_doubles(gltf, lens, "zfar", &read->far_distance, 1);
}

/* A camera that can show nothing is no reason to refuse the model. */
static bool add_camera(const rs_gltf *gltf, placed_camera placed) {
    rs_camera camera = {.environment_up = {0, 1, 0}}; /* glTF's, however the node is turned */
    const char *name = placed.node->name;
    rs_camera_parameters lens = {0};
    bool orthographic = false;
    if (!read_lens(gltf, placed.camera.json, &orthographic, &lens) ||
        !rs_gltf_string(gltf, placed.camera.json, "name", &name))
        return false;

    const bool faces = rs_camera_mount(&camera, &placed.node->world);
    const char *fault = rs_set_camera_parameters(&camera, orthographic, &lens, 1);
    if (!fault && !faces && !rs_gltf_moves(gltf, placed.node))
        fault = "its node is scaled to nothing";
    if (fault) {
        rs_warn(gltf->reader, "cameras[%zu] is left out: %s", placed.camera.index, fault);
        return true;
    }
    if (!rs_scene_add_camera(gltf->scene, &camera, name, gltf->err))
        return rs_gltf_fail_in(gltf, placed.camera.json, NULL);
    const size_t set = rs_gltf_find_parameters(gltf, placed.camera.json, 0);
    if (set) gltf->scene->rig.parameter_sets.items[set - 1].rest.camera = lens;
    return rs_gltf_bind(gltf, placed.node, RS_FOLLOWER_CAMERA, gltf->scene->cameras.count - 1,
                        &RS_IDENTITY, set);
}

static int compare_file_order(const void *left, const void *right) {
    const placed_camera *a = left, *b = right;
    if (a->camera.index != b->camera.index) return a->camera.index < b->camera.index ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

bool rs_gltf_add_cameras(rs_gltf *gltf) {
    RS_LIST(placed_camera) cameras = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < gltf->nodes.count; i++) {
        placed_camera placed = {.node = &gltf->nodes.items[i]};
        ok = rs_gltf_follow(gltf, placed.node->item.json, "camera", "cameras", &placed.camera) &&
             (!placed.camera.json || RS_LIST_PUSH(&cameras, placed, gltf->err));
    }
    /* Users count cameras as the file lists them, not as the nodes happen to. */
    if (cameras.items)
        qsort(cameras.items, cameras.count, sizeof *cameras.items, compare_file_order);
    for (size_t i = 0; ok && i < cameras.count; i++) ok = add_camera(gltf, cameras.items[i]);
    free(cameras.items);
    return ok;
}
