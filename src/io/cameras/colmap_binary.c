/* cameras.bin and images.bin: a count, and then little-endian records. */
#include "io/cameras/colmap.h"

enum {
    SMALLEST_CAMERA = 40, /* bytes, with 2 parameters */
    SMALLEST_IMAGE = 73,  /* with an empty name and no points */
    POINT_SIZE = 24
};

static bool cut_off(rs_error *err) {
    return rs_fail(err, RS_ERR_FORMAT, "the file is cut off");
}

static bool take(rs_bytes *rest, void *value, size_t size, rs_error *err) {
    if (rest->size < size) return cut_off(err);
    if (value) memcpy(value, rest->data, size);
    *rest = (rs_bytes){rest->data + size, rest->size - size};
    return true;
}

static bool read_camera(rs_bytes *rest, rs_colmap *self, rs_error *err) {
    uint32_t id, model_id;
    uint64_t size[2];
    if (!take(rest, &id, sizeof id, err) || !take(rest, &model_id, sizeof model_id, err) ||
        !take(rest, size, sizeof size, err))
        return false;
    size_t count;
    const char *model = rs_colmap_model_name(model_id, &count);
    if (!model)
        return rs_fail(err, RS_ERR_FORMAT, "camera %u has the unknown model %u", id, model_id);
    double parameters[RS_COLMAP_MAX_PARAMETERS];
    return take(rest, parameters, count * sizeof *parameters, err) &&
           rs_colmap_add_camera(self, id, model, size, parameters, count, err);
}

static bool read_image(rs_bytes *rest, rs_colmap *self, rs_error *err) {
    rs_colmap_image image = {0};
    if (!take(rest, &image.id, sizeof image.id, err) ||
        !take(rest, image.pose, sizeof image.pose, err) ||
        !take(rest, &image.camera, sizeof image.camera, err))
        return false;
    const char *name = (const char *)rest->data;
    image.name = (rs_text){name, name + strnlen(name, rest->size)};
    uint64_t points;
    if (!take(rest, NULL, rs_text_size(image.name) + 1, err) ||
        !take(rest, &points, sizeof points, err))
        return false;
    if (points > rest->size / POINT_SIZE) return cut_off(err);
    return take(rest, NULL, points * POINT_SIZE, err) && rs_colmap_add_image(self, image, err);
}

static bool read_records(rs_bytes rest, size_t smallest,
                         bool (*read)(rs_bytes *, rs_colmap *, rs_error *), rs_colmap *self,
                         rs_error *err) {
    uint64_t count;
    if (!take(&rest, &count, sizeof count, err)) return false;
    if (count > rest.size / smallest)
        return rs_fail(err, RS_ERR_FORMAT,
                       "the file is cut off, or is not COLMAP's: it counts %llu records, and has "
                       "%zu bytes for them",
                       (unsigned long long)count, rest.size);
    if (!rs_check_view_count(count, err)) return false;
    for (uint64_t i = 0; i < count; i++)
        if (!read(&rest, self, err)) return false;
    return rest.size == 0 ||
           rs_fail(err, RS_ERR_FORMAT, "%zu bytes follow the last of its %llu records", rest.size,
                   (unsigned long long)count);
}

bool rs_read_colmap_binary_cameras(rs_bytes file, rs_colmap *self, rs_error *err) {
    return read_records(file, SMALLEST_CAMERA, read_camera, self, err);
}

bool rs_read_colmap_binary_images(rs_bytes file, rs_colmap *self, rs_error *err) {
    return read_records(file, SMALLEST_IMAGE, read_image, self, err);
}
