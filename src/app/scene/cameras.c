#include "app/scene/cameras.h"

#include <stdlib.h>
#include <string.h>

#include "app/util/text.h"

bool has_many_views(const options *opts) {
    return opts->given[FLAG_TURNTABLE] || opts->given[FLAG_VIEWS];
}

bool cameras_read(const options *opts, rs_camera_list *from_file) {
    *from_file = (rs_camera_list){0};
    if (!opts->views_path) return true;
    rs_error err;
    if (!rs_camera_list_load(opts->views_path, opts->size[0], opts->size[1], from_file, &err))
        return fail("%s", err.message);
    for (uint32_t i = 0; i < from_file->count; i++) {
        rs_camera *camera = &from_file->cameras[i];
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
