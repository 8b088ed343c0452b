/* Finds a COLMAP model's files, and joins its images to their cameras. */
#include "io/cameras/colmap.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/files/utf16.h"
#include "io/scene_file/lens.h"

bool rs_find_colmap_model(const char *folder, char images[PATH_MAX], rs_error *err) {
    static const char *const places[] = {"", "sparse/0/", "sparse/", "0/"};
    static const char *const names[] = {"images.bin", "images.txt"}; /* as COLMAP prefers them */
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (size_t i = 0; i < RS_COUNT_OF(places); i++)
        for (size_t j = 0; j < RS_COUNT_OF(names); j++)
            if (snprintf(images, PATH_MAX, "%s%s%s%s", folder, slash, places[i], names[j]) <
                    PATH_MAX &&
                access(images, F_OK) == 0)
                return true;
    return rs_fail(err, RS_ERR_IO,
                   "%s is a folder with no COLMAP model: there is no images.bin or images.txt in "
                   "it, or in sparse/0",
                   folder);
}

static bool ends_in(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcmp(dot, extension) == 0;
}

bool rs_read_camera_file(const char *path, rs_bytes *file, rs_error *err) {
    if (!rs_file_read(path, file, err)) return false;
    /* The count at the start of a binary file can look like a byte order mark. */
    if (ends_in(path, ".bin") || rs_decode_utf16(file, err)) return true;
    rs_file_free(file);
    return rs_fail_in(err, "%s", path);
}

static bool names_cameras(const char *path) {
    return strncmp(basename(path), "cameras", strlen("cameras")) == 0;
}

/* A views file may have any name. A binary model's count has bytes of zero, which JSON has not. */
static bool is_json(rs_bytes file) {
    rs_text text;
    return rs_text_open(file, &text, NULL) && rs_text_skip_blanks(&text) &&
           (*text.at == '{' || *text.at == '[');
}

bool rs_is_colmap_file(const char *path, rs_bytes file, char partner[PATH_MAX]) {
    if ((!ends_in(path, ".txt") && !ends_in(path, ".bin")) || is_json(file)) return false;
    return snprintf(partner, PATH_MAX, "%.*s%s%s", (int)(basename(path) - path), path,
                    names_cameras(path) ? "images" : "cameras", strrchr(path, '.')) < PATH_MAX;
}

bool rs_colmap_add_camera(rs_colmap *self, uint32_t id, const char *model, const uint64_t size[2],
                          const double *parameters, size_t count, rs_error *err) {
    if (self->cameras.count == RS_MAX_VIEWS)
        return rs_fail(err, RS_ERR_LIMIT, "there are more than %d cameras", RS_MAX_VIEWS);
    if (size[0] == 0 || size[1] == 0 || (size[0] | size[1]) > UINT32_MAX)
        return rs_fail(err, RS_ERR_FORMAT, "camera %u has the size %llux%llu", id,
                       (unsigned long long)size[0], (unsigned long long)size[1]);
    rs_colmap_camera camera = {id,
                               .opencv = {.width = (uint32_t)size[0], .height = (uint32_t)size[1]}};
    if (!rs_intrinsics_from_colmap(model, parameters, count, &camera.opencv, &camera.lens, err))
        return rs_fail_in(err, "camera %u", id);
    camera.opencv.lens = NULL;
    return RS_LIST_PUSH(&self->cameras, camera, err);
}

bool rs_colmap_add_image(rs_colmap *self, rs_colmap_image image, rs_error *err) {
    if (self->images.count == RS_MAX_VIEWS)
        return rs_fail(err, RS_ERR_LIMIT, "there are more than %d images", RS_MAX_VIEWS);
    return RS_LIST_PUSH(&self->images, image, err);
}

/* Cameras and images both start with their id. */
static int by_id(const void *a, const void *b) {
    const uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

static bool sort_by_id(void *items, size_t count, size_t size, const char *kind, rs_error *err) {
    if (count == 0) return rs_fail(err, RS_ERR_FORMAT, "there are no %s", kind);
    qsort(items, count, size, by_id);
    for (size_t i = 1; i < count; i++) {
        const void *item = (const char *)items + i * size;
        if (by_id((const char *)item - size, item) == 0)
            return rs_fail(err, RS_ERR_FORMAT, "two %s have the id %u", kind,
                           *(const uint32_t *)item);
    }
    return true;
}

static bool set_pose(const double pose[7], double matrix[16], rs_error *err) {
    const double length = hypot(hypot(pose[0], pose[1]), hypot(pose[2], pose[3]));
    if (length == 0) return rs_fail(err, RS_ERR_FORMAT, "its quaternion is zero");
    const double w = pose[0] / length, x = pose[1] / length, y = pose[2] / length,
                 z = pose[3] / length;
    const double columns[4][4] = {
        {1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y), 0},
        {2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x), 0},
        {2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y), 0},
        {pose[4], pose[5], pose[6], 1}};
    memcpy(matrix, columns, sizeof columns);
    return true;
}

static bool add_view(const rs_colmap *self, uint32_t number, rs_error *err) {
    const rs_colmap_image *image = &self->images.items[number];
    for (size_t i = 0; i < RS_COUNT_OF(image->pose); i++)
        if (!isfinite(image->pose[i])) return rs_views_leave_out(self->views, number);
    const rs_colmap_camera *camera =
        bsearch(&image->camera, self->cameras.items, self->cameras.count, sizeof *camera, by_id);
    if (!camera)
        return rs_fail(err, RS_ERR_FORMAT, "its camera, %u, is not in %s", image->camera,
                       self->views->files[1]);
    rs_opencv_camera opencv = camera->opencv;
    opencv.lens = rs_lens_or_null(&camera->lens);
    char *name = rs_text_copy(image->name, err);
    const bool ok = name && set_pose(image->pose, opencv.world_to_camera, err) &&
                    rs_views_add_opencv(self->views, &opencv, name, number, err);
    free(name);
    return ok;
}

static bool read_cameras(rs_bytes file, bool binary, rs_colmap *self, rs_error *err) {
    return (binary ? rs_read_colmap_binary_cameras : rs_read_colmap_text_cameras)(file, self,
                                                                                  err) &&
           sort_by_id(self->cameras.items, self->cameras.count, sizeof *self->cameras.items,
                      "cameras", err);
}

/* COLMAP may write the images in any order, so their ids give that of the views. */
static bool read_images(rs_bytes file, bool binary, rs_colmap *self, rs_error *err) {
    if (!(binary ? rs_read_colmap_binary_images : rs_read_colmap_text_images)(file, self, err) ||
        !sort_by_id(self->images.items, self->images.count, sizeof *self->images.items, "images",
                    err))
        return false;
    for (uint32_t i = 0; i < self->images.count; i++)
        if (!add_view(self, i, err)) return rs_fail_in(err, "image %u", self->images.items[i].id);
    return true;
}

bool rs_read_colmap(const char *path, rs_bytes file, const char *partner, rs_views *views,
                    rs_error *err) {
    if (strncmp(basename(path), "points3D.", strlen("points3D.")) == 0)
        return rs_fail(err, RS_ERR_FORMAT,
                       "%s holds a COLMAP model's points; name its folder or its images file",
                       path);
    rs_bytes other;
    if (!rs_read_camera_file(partner, &other, err))
        return rs_fail_in(err, "%s, as a COLMAP model", path);
    const bool binary = ends_in(path, ".bin"), is_images = !names_cameras(path);
    views->files[0] = is_images ? path : partner;
    views->files[1] = is_images ? partner : path;
    rs_colmap self = {.views = views};
    const bool ok = (read_cameras(is_images ? other : file, binary, &self, err) ||
                     rs_fail_in(err, "%s", views->files[1])) &&
                    (read_images(is_images ? file : other, binary, &self, err) ||
                     rs_fail_in(err, "%s", views->files[0]));
    free(self.cameras.items);
    free(self.images.items);
    rs_file_free(&other);
    return ok;
}
