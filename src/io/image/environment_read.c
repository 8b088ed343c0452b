#include "io/image/environment_read.h"

#include <math.h>

#include "io/image/exr_read.h"
#include "io/image/hdr_read.h"
#include "scene/environment.h"

#define LARGEST_HALF 65504.0F

/* Filters leave negative values and NaNs in real files, and a sun overflows a half float. */
static float to_radiance(float value) {
    if (!(value > 0)) return 0;
    return isinf(value) ? LARGEST_HALF : fminf(value, RS_MAX_RADIANCE);
}

static void store(void *context, size_t first, size_t count, float (*rgba)[4]) {
    rs_environment *environment = context;
    for (size_t i = 0; i < count; i++)
        for (int c = 0; c < 3; c++) environment->rgb[3 * (first + i) + c] = to_radiance(rgba[i][c]);
}

static rs_environment *read_exr(rs_bytes file, rs_error *err) {
    rs_exr_info info;
    if (!rs_read_exr_info(file, &info, err)) return NULL;
    if (info.is_cube_map) {
        rs_error_set(err, RS_ERR_FORMAT,
                     "the image is a cube map; convert it to an equirectangular one");
        return NULL;
    }
    rs_environment *environment = rs_environment_blank(info.width, info.height, err);
    if (environment && rs_read_exr_pixels(file, store, environment, err)) return environment;
    rs_environment_destroy(environment);
    return NULL;
}

rs_environment *rs_read_environment(rs_bytes file, const char *path, rs_error *err) {
    rs_environment *environment = rs_is_exr(file) ? read_exr(file, err) : rs_read_hdr(file, err);
    if (!environment) rs_error_prefix(err, "%s", path);
    return environment;
}
