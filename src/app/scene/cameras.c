#include "app/scene/cameras.h"

#include <stdlib.h>
#include <string.h>

#include "app/util/text.h"

bool has_many_views(const options *opts) {
    return opts->given[FLAG_TURNTABLE] || opts->given[FLAG_VIEWS];
}

/* The turn of --model-up z. */
static void stand_upright(rs_camera *camera) {
    double *const vectors[] = {camera->eye, camera->target, camera->up};
    for (int i = 0; i < 3; i++) {
        const double y = vectors[i][1];
        vectors[i][1] = vectors[i][2];
        vectors[i][2] = 0 - y; /* no -0 */
    }
    memcpy(camera->environment_up, (double[3]){0, 1, 0}, sizeof camera->environment_up);
}

bool cameras_read(const options *opts, rs_camera_list *from_file) {
    *from_file = (rs_camera_list){0};
    if (!opts->views_path) return true;
    rs_error err;
    if (!rs_camera_list_load(opts->views_path, opts->size[0], opts->size[1], from_file, &err))
        return fail("%s", err.message);
    const bool turns = opts->views_up == UP_AXIS_Z;
    if (turns && from_file->convention == RS_CONVENTION_BLENDER)
        return fail("%s has \"matrix_world\", which is always turned; leave out --views-up",
                    opts->views_path);
    for (uint32_t i = 0; i < from_file->count; i++) {
        rs_camera *camera = &from_file->cameras[i];
        if (opts->given[FLAG_BLENDER_CAMERAS] && camera->skew != 0)
            return fail("%s: view %u has skew, which --blender-cameras cannot save",
                        opts->views_path, i);
        if (turns) stand_upright(camera);
        if (opts->given[FLAG_NEAR]) camera->near_distance = opts->camera.near_distance;
        if (opts->given[FLAG_FAR]) camera->far_distance = opts->camera.far_distance;
        if (opts->given[FLAG_ENV_UP])
            memcpy(camera->environment_up, opts->camera.environment_up,
                   sizeof camera->environment_up);
        rs_view view = {*camera, .width = from_file->width, .height = from_file->height};
        if (!rs_view_resolve(&view, &err))
            return fail("%s: view %u: %s", opts->views_path, i, err.message);
    }
    return true;
}

bool cameras_choose(const options *opts, const rs_camera_list *from_file, rs_view *view,
                    rs_camera_list *list) {
    if (from_file->width) {
        view->width = from_file->width;
        view->height = from_file->height;
    }
    *list =
        (rs_camera_list){from_file->cameras, from_file->count, view->width, .height = view->height};
    if (opts->given[FLAG_BLENDER_CAMERAS]) list->convention = RS_CONVENTION_BLENDER;
    if (list->cameras) return true;
    list->count = opts->given[FLAG_TURNTABLE] ? opts->turntable : 1;
    list->cameras = calloc(list->count, sizeof *list->cameras);
    if (!list->cameras) return fail("there is no memory for %u cameras", list->count);
    rs_error err;
    return rs_camera_turntable(&view->camera, list->count, list->cameras, &err) ||
           fail("%s", err.message);
}

void cameras_release(rs_camera_list *list, const rs_camera_list *from_file) {
    if (list->cameras != from_file->cameras) free(list->cameras);
    *list = (rs_camera_list){0};
}
