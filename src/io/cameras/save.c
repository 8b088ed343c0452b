/* Writes our own views file, a camera to a line. Each is there as a look-at, which reads back to
 * the bit, as OpenCV has it and, if asked, as Blender has it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/cameras/blender.h"
#include "io/cameras/views.h"
#include "io/files/unicode.h"
#include "scene/camera.h"

typedef RS_LIST(char) text_buffer;

static int append(const char *text, size_t size, void *context) {
    text_buffer *buffer = context;
    if (!RS_LIST_RESERVE(buffer, buffer->count + size, NULL)) return -1;
    memcpy(buffer->items + buffer->count, text, size);
    buffer->count += size;
    return 0;
}

static bool append_text(text_buffer *buffer, const char *text) {
    return append(text, strlen(text), buffer) == 0;
}

static json_t *numbers(const double *values, size_t count, size_t stride) {
    json_t *array = json_array();
    for (size_t i = 0; array && i < count; i++) {
        if (json_array_append_new(array, json_real(values[i * stride])) == 0) continue;
        json_decref(array);
        return NULL;
    }
    return array;
}

static json_t *rows_of(const double matrix[16]) {
    return json_pack("[oooo]", numbers(matrix, 4, 4), numbers(matrix + 1, 4, 4),
                     numbers(matrix + 2, 4, 4), numbers(matrix + 3, 4, 4));
}

static bool set(json_t *object, const char *key, json_t *value) {
    return json_object_set_new(object, key, value) == 0;
}

static bool set_unless(json_t *object, const char *key, double value, double usual) {
    return value == usual || set(object, key, json_real(value));
}

static bool has_own_environment_up(const rs_camera *camera) {
    rs_camera plain = *camera;
    memset(plain.environment_up, 0, sizeof plain.environment_up);
    const rs_dvec3 usual = rs_camera_environment_up(&plain);
    return rs_dlength(rs_dsub(rs_camera_environment_up(camera), usual)) > 0;
}

static bool describe(json_t *view, const rs_camera *camera, const rs_opencv_camera *opencv) {
    const bool shifted = camera->shift[0] != 0 || camera->shift[1] != 0;
    return set(view, "eye", numbers(camera->eye, 3, 1)) &&
           set(view, "target", numbers(camera->target, 3, 1)) &&
           set(view, "up", numbers(camera->up, 3, 1)) &&
           (!has_own_environment_up(camera) ||
            set(view, "env_up", numbers(camera->environment_up, 3, 1))) &&
           (opencv->orthographic ? set(view, "ortho", json_real(camera->ortho_height))
                                 : set(view, "fov", json_real(camera->fov_degrees))) &&
           set_unless(view, "near", camera->near_distance, 0) &&
           set_unless(view, "far", camera->far_distance, 0) &&
           (!shifted || set(view, "shift", numbers(camera->shift, 2, 1))) &&
           set_unless(view, "stretch", camera->stretch, 1) &&
           set_unless(view, "shear", camera->skew, 0) && set(view, "fx", json_real(opencv->fx)) &&
           set(view, "fy", json_real(opencv->fy)) && set(view, "cx", json_real(opencv->cx)) &&
           set(view, "cy", json_real(opencv->cy)) && set_unless(view, "skew", opencv->skew, 0) &&
           set(view, "world_to_camera", rows_of(opencv->world_to_camera));
}

/* The depth is always stated, since a reader cannot easily tell how far a lens sees. */
static bool describe_lens(json_t *view, const rs_camera *camera, const rs_opencv_camera *opencv) {
    const rs_lens *lens = camera->lens;
    uint32_t count = 0;
    const char *model = lens && lens->model ? rs_lens_model_name(lens->model, &count) : NULL;
    const bool along_ray = rs_camera_has_ray_depth(camera, opencv->width, opencv->height);
    return (!model || set(view, "lens_model", json_string(model))) &&
           (!count || set(view, "distortion", numbers(lens->parameters, count, 1))) &&
           set(view, "depth", json_string(along_ray ? "ray" : "axis"));
}

static bool set_name(json_t *view, const char *name) {
    size_t size;
    uint8_t *utf8 = rs_to_utf8((rs_bytes){(const uint8_t *)name, strlen(name)}, &size, NULL);
    const bool ok = utf8 && set(view, "name", json_stringn((const char *)utf8, size));
    free(utf8);
    return ok;
}

static bool describe_photograph(json_t *view, const rs_camera_list *list, uint32_t index) {
    if (!list->info) return true;
    const rs_camera_info *info = &list->info[index];
    return (list->width || (set(view, "width", json_integer(info->width)) &&
                            set(view, "height", json_integer(info->height)))) &&
           (!info->name || !*info->name || set_name(view, info->name)) &&
           (info->number == index || set(view, "number", json_integer(info->number)));
}

/* Every key is written, so that a script can copy each to the property of its name. */
static bool describe_for_blender(json_t *view, const rs_opencv_camera *opencv) {
    const rs_blender_lens lens = rs_intrinsics_to_blender(opencv);
    double matrix_world[16];
    rs_pose_to_blender(opencv->world_to_camera, matrix_world);
    return set(view, "type", json_string(lens.orthographic ? "ORTHO" : "PERSP")) &&
           (lens.orthographic ? set(view, "ortho_scale", json_real(lens.ortho_scale))
                              : set(view, "lens", json_real(lens.lens))) &&
           set(view, "sensor_width", json_real(lens.sensor[0])) &&
           set(view, "sensor_fit", json_string("HORIZONTAL")) &&
           set(view, "shift_x", json_real(lens.shift[0])) &&
           set(view, "shift_y", json_real(lens.shift[1])) &&
           set(view, "pixel_aspect_x", json_real(lens.pixel_aspect[0])) &&
           set(view, "pixel_aspect_y", json_real(lens.pixel_aspect[1])) &&
           set(view, "matrix_world", rows_of(matrix_world));
}

static bool append_view(text_buffer *text, const rs_camera_list *list, uint32_t index,
                        rs_error *err) {
    const bool own_size = !list->width && list->info;
    const uint32_t width = own_size ? list->info[index].width : list->width;
    const uint32_t height = own_size ? list->info[index].height : list->height;
    rs_camera camera;
    rs_opencv_camera opencv;
    if (!rs_camera_resolve_placed(&list->cameras[index], &camera, err) ||
        !rs_camera_to_opencv(&camera, width, height, &opencv, err))
        return rs_fail_in(err, "view %u", index);
    const bool blender = list->convention == RS_CONVENTION_BLENDER;
    if (blender && (opencv.skew != 0 || (camera.lens && camera.lens->model)))
        return rs_fail(err, RS_ERR_ARGUMENT, "view %u has %s, which Blender's terms cannot state",
                       index, opencv.skew != 0 ? "skew" : "a lens model");
    rs_camera_fit(&camera, width, height);
    json_t *view = json_object();
    const bool ok = describe(view, &camera, &opencv) && describe_lens(view, &camera, &opencv) &&
                    describe_photograph(view, list, index) &&
                    (!blender || describe_for_blender(view, &opencv)) && append_text(text, "  ") &&
                    json_dump_callback(view, append, text, 0) == 0 &&
                    append_text(text, index + 1 < list->count ? ",\n" : "\n]}\n");
    json_decref(view);
    return ok || rs_fail(err, RS_ERR_MEMORY, "out of memory");
}

bool rs_camera_list_save(const rs_camera_list *list, const char *path, rs_error *err) {
    if (!rs_given(list, err) || !rs_given(list->cameras, err)) return false;
    if (list->count == 0) return rs_fail(err, RS_ERR_ARGUMENT, "there are no cameras");
    if ((unsigned)list->convention > RS_CONVENTION_BLENDER)
        return rs_fail(err, RS_ERR_ARGUMENT, "%d is not an rs_convention", (int)list->convention);
    if (list->info && !rs_check_view_numbers(list, err)) return false;
    char size[64] = "", head[128];
    if (list->width)
        (void)snprintf(size, sizeof size, "\"width\": %u, \"height\": %u, ", list->width,
                       list->height);
    (void)snprintf(head, sizeof head, "{\"version\": %d, %s\"views\": [\n", RS_VIEWS_VERSION, size);
    text_buffer text = {0};
    bool ok = append_text(&text, head) || rs_fail(err, RS_ERR_MEMORY, "out of memory");
    for (uint32_t i = 0; ok && i < list->count; i++) ok = append_view(&text, list, i, err);
    ok = ok && rs_save_bytes(text.items, text.count, path, err);
    free(text.items);
    return ok;
}
