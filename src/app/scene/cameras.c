#include "app/scene/cameras.h"

#include <stdlib.h>
#include <string.h>

#include "app/scene/lens.h"
#include "app/scene/photo_names.h"
#include "app/util/text.h"

bool has_many_views(const options *opts) {
    return opts->given[FLAG_TURNTABLE] || (opts->given[FLAG_VIEWS] && !opts->given[FLAG_VIEW]);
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

static bool apply_flags(const options *opts, const rs_camera_info *info, rs_camera *camera) {
    if (opts->views_up == UP_AXIS_Z) stand_upright(camera);
    if (opts->given[FLAG_NEAR]) camera->near_distance = opts->camera.near_distance;
    if (opts->given[FLAG_FAR]) camera->far_distance = opts->camera.far_distance;
    if (opts->given[FLAG_ENV_UP])
        memcpy(camera->environment_up, opts->camera.environment_up, sizeof camera->environment_up);
    lens_from_flags(opts, camera);
    if (opts->given[FLAG_BLENDER_CAMERAS] && (camera->skew != 0 || camera->lens))
        return fail("%s: view %u has %s, which --blender-cameras cannot save", opts->views_path,
                    info->number, camera->lens ? "a lens model" : "skew");
    rs_view view = {*camera, .width = info->width, .height = info->height};
    rs_error err;
    return rs_view_resolve(&view, &err) ||
           fail("%s: view %u: %s", opts->views_path, info->number, err.message);
}

static int by_size(const void *a, const void *b, void *list) {
    const uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
    const rs_camera_info *info = ((const rs_camera_list *)list)->info;
    if (info[i].width != info[j].width) return info[i].width < info[j].width ? -1 : 1;
    if (info[i].height != info[j].height) return info[i].height < info[j].height ? -1 : 1;
    return (i > j) - (i < j);
}

static bool sizes_differ(const rs_camera_list *list) {
    return list->count > 1 && list->info->width != list->width;
}

/* Only views of one size can be drawn together. */
static bool group_by_size(views_file *self) {
    const uint32_t count = self->list.count;
    self->order = calloc(count, sizeof *self->order);
    if (!self->order) return fail("there is no memory for %u cameras", count);
    for (uint32_t i = 0; i < count; i++) self->order[i] = i;
    qsort_r(self->order, count, sizeof *self->order, by_size, &self->list);
    return true;
}

static bool keep_one_view(const options *opts, views_file *self) {
    rs_camera_list *list = &self->list;
    for (uint32_t i = 0; i < list->count; i++) {
        if (list->info[i].number != opts->view) continue;
        if (self->names) self->names[0] = self->names[i];
        list->cameras[0] = list->cameras[i];
        list->info += i;
        list->count = 1;
        list->width = list->info->width;
        list->height = list->info->height;
        return true;
    }
    return fail("%s has no view %u; its last is %u", opts->views_path, opts->view,
                list->info[list->count - 1].number);
}

bool views_file_read(const options *opts, bool with_names, bool any_order, views_file *self) {
    *self = (views_file){0};
    if (!opts->views_path) return true;
    rs_camera_list *list = &self->list;
    rs_error err;
    if (!rs_camera_list_load(opts->views_path, opts->size[0], opts->size[1], list, &err))
        return fail("%s", err.message);
    if (opts->views_up == UP_AXIS_Z && list->convention == RS_CONVENTION_BLENDER)
        return fail("%s has \"matrix_world\", which is always turned; leave out --views-up",
                    opts->views_path);
    self->all = list->info;
    self->all_count = list->count;
    /* A name depends on the other views' names, and must be the same when its view is alone. */
    if (with_names) self->names = photo_names_make(list);
    if (with_names && !self->names) return false;
    if (opts->given[FLAG_VIEW] && !keep_one_view(opts, self)) return false;
    for (uint32_t i = 0; i < list->count; i++)
        if (!apply_flags(opts, &list->info[i], &list->cameras[i])) return false;
    for (const char *const *warning = list->warnings; *warning; warning++)
        say("warning: %s", *warning);
    return !any_order || !sizes_differ(list) || group_by_size(self);
}

void views_file_free(views_file *self) {
    rs_camera_list_free(&self->list);
    free((void *)self->names);
    free(self->order);
    *self = (views_file){0};
}

rs_view view_sized(const views_file *self, uint32_t view, const rs_view *settings) {
    rs_view sized = *settings;
    if (self->list.info && self->list.info[view].width) {
        sized.width = self->list.info[view].width;
        sized.height = self->list.info[view].height;
    }
    return sized;
}

bool cameras_choose(const options *opts, const views_file *file, rs_view *view,
                    rs_camera_list *list) {
    *view = view_sized(file, 0, view);
    *list = (rs_camera_list){file->list.cameras, file->list.count, .info = file->list.info};
    if (!sizes_differ(&file->list)) {
        list->width = view->width;
        list->height = view->height;
    }
    if (opts->given[FLAG_BLENDER_CAMERAS]) list->convention = RS_CONVENTION_BLENDER;
    if (list->cameras) return true;
    if (opts->given[FLAG_BLENDER_CAMERAS] && view->camera.lens)
        return fail("the camera has a lens model, which --blender-cameras cannot save");
    list->count = opts->given[FLAG_TURNTABLE] ? opts->turntable : 1;
    list->cameras = calloc(list->count, sizeof *list->cameras);
    if (!list->cameras) return fail("there is no memory for %u cameras", list->count);
    rs_error err;
    return rs_camera_turntable(&view->camera, list->count, list->cameras, &err) ||
           fail("%s", err.message);
}

void cameras_release(rs_camera_list *list, const views_file *file) {
    if (list->cameras != file->list.cameras) free(list->cameras);
    *list = (rs_camera_list){0};
}
