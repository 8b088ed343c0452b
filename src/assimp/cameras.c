/* The cameras of FBX and COLLADA. */
#include "model.h"

enum { BOTH_ANGLES, HORIZONTAL_ANGLE, VERTICAL_ANGLE };            /* ApertureMode */
enum { FIT_VERTICAL = 1, FIT_HORIZONTAL, FIT_FILL, FIT_OVERSCAN }; /* GateFit */

/* Whether the image has the film's height, and not its width. */
static bool fits_height(double fit, bool image_is_wider) {
    return fit == FIT_VERTICAL || fit == (image_is_wider ? FIT_OVERSCAN : FIT_FILL);
}

static double angle_of(double film_inches, double focal_millimetres) {
    return 2 * atan2(film_inches * 25.4 / 2, focal_millimetres) / rs_radians(1);
}

/* The defaults are those of Autodesk's SDK. */
static rs_assimp_optics fbx_optics(const rs_assimp_model *model, const rs_assimp_node *node) {
    rs_assimp_optics optics = {.znear = rs_assimp_fbx_property(node, "NearPlane", 10),
                               .zfar = rs_assimp_fbx_property(node, "FarPlane", 4000),
                               .aspect_ratio = rs_assimp_fbx_property(node, "AspectWidth", 320) /
                                               rs_assimp_fbx_property(node, "AspectHeight", 200)};
    const double mode = rs_assimp_fbx_property(node, "ApertureMode", VERTICAL_ANGLE);
    const double fit = rs_assimp_fbx_property(node, "GateFit", 0);
    if (rs_assimp_fbx_property(node, "CameraProjectionType", 0) == 1) {
        /* Blender's zoom is the longer side in metres, and that of others counts 30 units. */
        const bool is_blender = rs_assimp_is_from_blender(model);
        const double unit = is_blender ? 1 / rs_assimp_metres(model) : 30;
        const bool is_height = fits_height(is_blender ? FIT_FILL : fit, optics.aspect_ratio > 1);
        *(is_height ? &optics.ymag : &optics.xmag) =
            rs_assimp_fbx_property(node, "OrthoZoom", 1) * unit / 2;
    } else if (mode == BOTH_ANGLES) {
        optics.xfov = rs_assimp_fbx_property(node, "FieldOfViewX", 40);
        optics.yfov = rs_assimp_fbx_property(node, "FieldOfViewY", 40);
    } else if (mode == HORIZONTAL_ANGLE || mode == VERTICAL_ANGLE) {
        *(mode == VERTICAL_ANGLE ? &optics.yfov : &optics.xfov) =
            rs_assimp_fbx_property(node, "FieldOfView", 25.115);
    } else {
        const double width = rs_assimp_fbx_property(node, "FilmWidth", 0.816);
        const double height = rs_assimp_fbx_property(node, "FilmHeight", 0.612);
        const double focal_length = rs_assimp_fbx_property(node, "FocalLength", 34.8933);
        if (fits_height(fit, optics.aspect_ratio > width / height))
            optics.yfov = angle_of(height, focal_length);
        else
            optics.xfov = angle_of(width, focal_length);
    }
    return optics;
}

static rs_assimp_optics collada_optics(const rs_assimp_node *node, const struct aiCamera *camera) {
    if (node->collada_optics) return *node->collada_optics;
    return (rs_assimp_optics){.xfov = camera->mHorizontalFOV / rs_radians(1),
                              .aspect_ratio = camera->mAspect,
                              .znear = camera->mClipPlaneNear,
                              .zfar = camera->mClipPlaneFar};
}

static double tangent_of_half(double degrees) {
    return tan(rs_radians(degrees) / 2);
}

/* A camera states the view's width, its height or both, and may state their ratio. A width alone is
 * taken as a square's. */
static void set_view(rs_assimp_camera *camera, rs_assimp_optics optics, double metres) {
    const bool is_orthographic = optics.xmag != 0 || optics.ymag != 0;
    const double width = is_orthographic ? fabs(optics.xmag) : tangent_of_half(optics.xfov);
    double height = is_orthographic ? fabs(optics.ymag) : tangent_of_half(optics.yfov);
    const double aspect = optics.aspect_ratio > 0 ? optics.aspect_ratio : 0;
    if (height == 0) height = aspect > 0 ? width / aspect : width;
    camera->near_distance = optics.znear * metres;
    camera->far_distance = optics.zfar * metres;
    camera->min_aspect = width > 0 ? width / height : aspect;
    if (is_orthographic)
        camera->ortho_height = 2 * height * metres;
    else
        camera->fov_degrees = 2 * atan(height) / rs_radians(1);
}

void rs_assimp_send_cameras(rs_assimp_model *model) {
    static const rs_transform along_x = {{0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 0, 1}};
    for (size_t i = 0; i < model->source->mNumCameras; i++) {
        const struct aiCamera *source = model->source->mCameras[i];
        const char *name = rs_assimp_text(&source->mName);
        const rs_assimp_node *node = rs_assimp_find_node(model, name);
        if (!node) continue;
        rs_assimp_camera camera = {
            .place = rs_assimp_place_in(model, node, model->is_fbx ? &along_x : &RS_IDENTITY)};
        set_view(&camera, model->is_fbx ? fbx_optics(model, node) : collada_optics(node, source),
                 rs_assimp_metres(model));
        rs_parent_send((rs_assimp_message){.kind = RS_ASSIMP_CAMERA, .camera = camera}, name);
    }
}
