#include "io/scene_file/lens.h"

#include "scene/transform.h"

static const struct {
    const char *name;
    uint32_t parameter_count;
} models[] = {[RS_LENS_PINHOLE] = {"pinhole", 0},
              [RS_LENS_OPENCV] = {"opencv", 12},
              [RS_LENS_POLYNOMIAL] = {"polynomial", 6},
              [RS_LENS_FISHEYE] = {"fisheye", 4},
              [RS_LENS_THIN_PRISM_FISHEYE] = {"thin_prism_fisheye", 8},
              [RS_LENS_FISHEYE_624] = {"fisheye_624", 12},
              [RS_LENS_FOV] = {"fov", 1},
              [RS_LENS_DIVISION] = {"division", 1},
              [RS_LENS_EUCM] = {"eucm", 2},
              [RS_LENS_F_THETA] = {"f_theta", 5},
              [RS_LENS_EQUIRECTANGULAR] = {"equirectangular", 0},
              [RS_LENS_EQUAL_AREA] = {"equal_area", 0}};

const char *rs_lens_model_name(rs_lens_model model, uint32_t *parameter_count) {
    if ((unsigned)model >= RS_COUNT_OF(models)) return NULL;
    if (parameter_count) *parameter_count = models[model].parameter_count;
    return models[model].name;
}

const rs_lens *rs_lens_or_null(const rs_lens *lens) {
    const rs_lens_model model = lens->model;
    if (model != RS_LENS_OPENCV && model != RS_LENS_POLYNOMIAL && model != RS_LENS_FOV &&
        model != RS_LENS_DIVISION)
        return model == RS_LENS_PINHOLE ? NULL : lens;
    for (size_t i = 0; i < RS_COUNT_OF(lens->parameters); i++)
        if (lens->parameters[i] != 0) return lens;
    return NULL;
}

static bool read_member(const rs_json *node, rs_field field) {
    const rs_json member = rs_json_member(node, field.key);
    return !member.json || field.read(&field, &member);
}

/* An equidistant fisheye has the focal length of a pinhole whose slope is the fisheye's angle. */
static bool read_fisheye(const rs_json *node, rs_camera *camera, rs_lens *lens) {
    if (!rs_json_has(node, "fisheye")) return true;
    double degrees = 0;
    if (!read_member(node, (rs_field)RS_DOUBLE("fisheye", &degrees, RS_BETWEEN(1, 360))))
        return false;
    camera->fov_degrees = 2 * atan(rs_radians(degrees) / 2) / rs_radians(1);
    camera->ortho_height = 0;
    *lens = (rs_lens){.model = RS_LENS_FISHEYE};
    return rs_json_forbid(node, "fov", "with \"fisheye\"") &&
           rs_json_forbid(node, "ortho", "with \"fisheye\"") &&
           rs_json_forbid(node, "lens_model", "with \"fisheye\"");
}

static bool read_model(const rs_json *node, rs_lens *lens) {
    if (!rs_json_has(node, "lens_model")) return true;
    const char *names[RS_COUNT_OF(models)];
    for (size_t i = 0; i < RS_COUNT_OF(models); i++) names[i] = models[i].name;
    *lens = (rs_lens){0};
    return read_member(node, (rs_field)RS_WORD("lens_model", &lens->model, names));
}

static bool read_distortion(const rs_json *node, rs_lens *lens) {
    rs_json list = rs_json_member(node, "distortion");
    if (!list.json) return true;
    const bool implied = lens->model == RS_LENS_PINHOLE && !rs_json_has(node, "lens_model");
    *lens = (rs_lens){.model = implied ? RS_LENS_OPENCV : lens->model};
    json_t *row = json_array_get(list.json, 0); /* cv2.calibrateCamera gives a matrix of one row */
    if (json_array_size(list.json) == 1 && json_is_array(row)) list.json = row;
    if (!json_is_array(list.json)) return rs_json_fail(&list, "expected an array of numbers");
    const size_t count = json_array_size(list.json);
    if (count > models[lens->model].parameter_count)
        return rs_json_fail(&list, "there are %zu numbers, and the model \"%s\" has %u", count,
                            models[lens->model].name, models[lens->model].parameter_count);
    const rs_field numbers = {.to.doubles = lens->parameters, .range = RS_ANY, .count = count};
    return count == 0 || rs_read_doubles(&numbers, &list);
}

bool rs_read_lens(const rs_json *node, rs_camera *camera, rs_lens *lens) {
    static const char *const depths[] = {"axis", "ray"};
    uint32_t along_ray = camera->depth_along_ray;
    if (!read_member(node, (rs_field)RS_WORD("depth", &along_ray, depths))) return false;
    camera->depth_along_ray = along_ray;
    return read_fisheye(node, camera, lens) && read_model(node, lens) &&
           read_distortion(node, lens);
}
