/* COLMAP's camera models, as intrinsics and a lens. */
#include <string.h>
#include <strings.h>

#include "io/cameras/colmap.h"
#include "io/scene_file/lens.h"

/* Its parameters are the focal lengths, the principal point, and the first few of its lens's. A
 * panorama has no focal length, and only its width and height. */
typedef struct colmap_model {
    const char *name;
    uint32_t focal_lengths, lens_parameters;
    rs_lens_model lens;
} colmap_model;

/* In the order of their numbers in binary files. */
static const colmap_model models[] = {{"SIMPLE_PINHOLE", 1, 0, RS_LENS_PINHOLE},
                                      {"PINHOLE", 2, 0, RS_LENS_PINHOLE},
                                      {"SIMPLE_RADIAL", 1, 1, RS_LENS_OPENCV},
                                      {"RADIAL", 1, 2, RS_LENS_OPENCV},
                                      {"OPENCV", 2, 4, RS_LENS_OPENCV},
                                      {"OPENCV_FISHEYE", 2, 4, RS_LENS_FISHEYE},
                                      {"FULL_OPENCV", 2, 8, RS_LENS_OPENCV},
                                      {"FOV", 2, 1, RS_LENS_FOV},
                                      {"SIMPLE_RADIAL_FISHEYE", 1, 1, RS_LENS_FISHEYE},
                                      {"RADIAL_FISHEYE", 1, 2, RS_LENS_FISHEYE},
                                      {"THIN_PRISM_FISHEYE", 2, 8, RS_LENS_THIN_PRISM_FISHEYE},
                                      {"RAD_TAN_THIN_PRISM_FISHEYE", 2, 12, RS_LENS_FISHEYE_624},
                                      {"SIMPLE_DIVISION", 1, 1, RS_LENS_DIVISION},
                                      {"DIVISION", 2, 1, RS_LENS_DIVISION},
                                      {"SIMPLE_FISHEYE", 1, 0, RS_LENS_FISHEYE},
                                      {"FISHEYE", 2, 0, RS_LENS_FISHEYE},
                                      {"EUCM", 2, 2, RS_LENS_EUCM},
                                      {"EQUIRECTANGULAR", 0, 0, RS_LENS_EQUIRECTANGULAR}};

static size_t count_parameters(const colmap_model *model) {
    return model->focal_lengths + 2 + model->lens_parameters;
}

const char *rs_colmap_model_name(uint32_t id, size_t *parameter_count) {
    if (id >= RS_COUNT_OF(models)) return NULL;
    *parameter_count = count_parameters(&models[id]);
    return models[id].name;
}

bool rs_intrinsics_from_colmap(const char *model, const double *parameters, size_t count,
                               rs_opencv_camera *opencv, rs_lens *lens, rs_error *err) {
    if (!rs_given(model, err) || !rs_given(parameters, err) || !rs_given(opencv, err) ||
        !rs_given(lens, err))
        return false;
    const colmap_model *found = models, *const end = models + RS_COUNT_OF(models);
    while (found < end && strcasecmp(found->name, model) != 0) found++;
    if (found == end)
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "unknown camera model \"%.80s\"; COLMAP's have such names as SIMPLE_RADIAL",
                       model);
    if (count != count_parameters(found))
        return rs_fail(err, RS_ERR_ARGUMENT, "%s has %zu parameters, not %zu", found->name,
                       count_parameters(found), count);
    const double *center = parameters + found->focal_lengths;
    *lens = (rs_lens){.model = found->lens};
    memcpy(lens->parameters, center + 2, found->lens_parameters * sizeof *parameters);
    opencv->lens = rs_lens_or_null(lens);
    opencv->orthographic = false;
    if (rs_is_panorama_model(found->lens)) {
        rs_set_panorama_intrinsics(opencv, NULL);
        return true;
    }
    opencv->fx = parameters[0];
    opencv->fy = parameters[found->focal_lengths - 1];
    opencv->cx = center[0] - 0.5; /* COLMAP has the corner of the image at 0, 0 */
    opencv->cy = center[1] - 0.5;
    opencv->skew = 0;
    return true;
}
