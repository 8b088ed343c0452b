#include "scene/environment.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "base/memory.h"

rs_environment *rs_environment_blank(uint32_t width, uint32_t height, rs_error *err) {
    if (!width || !height || width > RS_MAX_ENVIRONMENT_WIDTH ||
        height > RS_MAX_ENVIRONMENT_HEIGHT) {
        rs_error_set(err, width && height ? RS_ERR_LIMIT : RS_ERR_ARGUMENT,
                     "the environment is %ux%u pixels; use 1x1 to %dx%d", width, height,
                     RS_MAX_ENVIRONMENT_WIDTH, RS_MAX_ENVIRONMENT_HEIGHT);
        return NULL;
    }
    rs_environment *environment =
        rs_alloc(1, sizeof *environment + (size_t)width * height * 3 * sizeof(float), err);
    if (!environment) return NULL;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    environment->identity = (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
    environment->width = width;
    environment->height = height;
    return environment;
}

static bool fill(rs_environment *environment, const float *rgb, rs_error *err) {
    const size_t width = environment->width;
    for (size_t i = 0; i < 3 * width * environment->height; i++) {
        if (!isfinite(rgb[i]) || rgb[i] < 0)
            return rs_fail(err, RS_ERR_ARGUMENT,
                           "rgb has %g at pixel (%zu, %zu); light is finite and not negative",
                           rgb[i], i / 3 % width, i / 3 / width);
        environment->rgb[i] = fminf(rgb[i], RS_MAX_RADIANCE);
    }
    return true;
}

rs_environment *rs_environment_create(uint32_t width, uint32_t height, const float *rgb,
                                      rs_error *err) {
    if (!rs_given(rgb, err)) return NULL;
    rs_environment *environment = rs_environment_blank(width, height, err);
    if (environment && fill(environment, rgb, err)) return environment;
    free(environment);
    return NULL;
}

void rs_environment_destroy(rs_environment *environment) {
    free(environment);
}
