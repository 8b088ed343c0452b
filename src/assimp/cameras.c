/* The cameras of FBX and COLLADA. */
#include <assimp/version.h>

#include "model.h"

static double tangent_of_half(double degrees) {
    return tan(rs_radians(degrees) / 2);
}

/* Assimp's is half the angle for FBX from version 5.3 on, and else the whole. */
static rs_collada_optics optics_from_assimp(const rs_assimp_model *model,
                                            const struct aiCamera *camera) {
    const bool is_half = model->is_fbx && (aiGetVersionMajor() > 5 || aiGetVersionMinor() >= 3);
    return (rs_collada_optics){.xfov = camera->mHorizontalFOV / rs_radians(is_half ? 0.5 : 1),
                               .aspect_ratio = camera->mAspect};
}

/* A camera states the view's width, its height or both, and may state their ratio. A width alone is
 * taken as a square's. */
static void set_view(rs_assimp_camera *camera, rs_collada_optics optics, double metres) {
    const bool is_orthographic = optics.xmag != 0 || optics.ymag != 0;
    const double width = is_orthographic ? fabs(optics.xmag) : tangent_of_half(optics.xfov);
    double height = is_orthographic ? fabs(optics.ymag) : tangent_of_half(optics.yfov);
    const double aspect = optics.aspect_ratio > 0 ? optics.aspect_ratio : 0;
    if (height == 0) height = aspect > 0 ? width / aspect : width;
    camera->min_aspect = width > 0 ? width / height : aspect;
    if (is_orthographic)
        camera->ortho_height = 2 * height * metres;
    else
        camera->fov_degrees = 2 * atan(height) / rs_radians(1);
}

void rs_assimp_send_cameras(rs_assimp_model *model) {
    static const rs_transform along_x = {{0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 0, 1}};
    const double metres = rs_assimp_metres(model);
    for (size_t i = 0; i < model->source->mNumCameras; i++) {
        const struct aiCamera *source = model->source->mCameras[i];
        const char *name = rs_assimp_text(&source->mName);
        const rs_assimp_node *node = rs_assimp_find_node(model, name);
        if (!node) continue;
        rs_assimp_camera camera = {
            .place = rs_assimp_place_in(model, node, model->is_fbx ? &along_x : &RS_IDENTITY),
            .near_distance = source->mClipPlaneNear * metres,
            .far_distance = source->mClipPlaneFar * metres};
        set_view(&camera,
                 model->collada_optics.count ? model->collada_optics.items[i]
                                             : optics_from_assimp(model, source),
                 metres);
        rs_parent_send((rs_assimp_message){.kind = RS_ASSIMP_CAMERA, .camera = camera}, name);
    }
}
