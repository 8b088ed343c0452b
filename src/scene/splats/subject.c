#include "scene/splats/subject.h"

#include <stdlib.h>

#include "scene/box.h"

enum { MAX_SAMPLES = 8192, FEWEST_WITH_STRAYS = 16 };

/* Tukey's fences lie so many interquartile ranges beyond the quartiles. */
static const double FENCE = 2;
/* Of the splats within them, this share at each end counts only as far as the margin reaches. */
static const double TAIL = 0.005, MARGIN = 0.1;
static const double VISIBLE_DEVIATIONS = 3;

typedef struct sample {
    const rs_gaussian *gaussians[MAX_SAMPLES];
    float sorted[MAX_SAMPLES];
    size_t count;
} sample;

enum { SIZE = 3 }; /* after the axes */

static int ascending(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static void sort_by(sample *self, int key) {
    for (size_t i = 0; i < self->count; i++) {
        const uint16_t *scale = self->gaussians[i]->scale;
        self->sorted[i] = key == SIZE
                              ? rs_unpack_scale(rs_umax(scale[0], rs_umax(scale[1], scale[2])))
                              : self->gaussians[i]->position[key];
    }
    qsort(self->sorted, self->count, sizeof *self->sorted, ascending);
}

static double quantile(const sample *self, double share) {
    return self->sorted[lround(share * (double)(self->count - 1))];
}

/* The widest axis sets the fences of all, since a floor leaves the vertical one no spread. */
static void drop_strays(sample *self, double least_spread) {
    double low[3], high[3], spread = least_spread;
    for (int axis = 0; axis < 3; axis++) {
        sort_by(self, axis);
        low[axis] = quantile(self, 0.25);
        high[axis] = quantile(self, 0.75);
        spread = fmax(spread, high[axis] - low[axis]);
    }
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        const float *position = self->gaussians[i]->position;
        double beyond = 0;
        for (int axis = 0; axis < 3; axis++)
            beyond = fmax(beyond, fmax(low[axis] - position[axis], position[axis] - high[axis]));
        if (beyond <= FENCE * spread) self->gaussians[kept++] = self->gaussians[i];
    }
    if (kept) self->count = kept;
}

static rs_box enclose(sample *self) {
    sort_by(self, SIZE);
    const double radius = VISIBLE_DEVIATIONS * quantile(self, 0.5);
    if (self->count >= FEWEST_WITH_STRAYS) drop_strays(self, radius);
    rs_box box;
    for (int axis = 0; axis < 3; axis++) {
        sort_by(self, axis);
        const double low = quantile(self, TAIL), high = quantile(self, 1 - TAIL);
        box.low[axis] = fmax(quantile(self, 0), low - MARGIN * (high - low)) - radius;
        box.high[axis] = fmin(quantile(self, 1), high + MARGIN * (high - low)) + radius;
    }
    return box;
}

bool rs_find_subject(rs_splat_set *set, rs_error *err) {
    sample *self = rs_alloc(1, sizeof *self, err);
    if (!self) return false;
    const uint64_t taken = rs_umin(set->count, MAX_SAMPLES);
    for (uint64_t i = 0; i < taken; i++) {
        const rs_gaussian *gaussian = &set->gaussians[i * set->count / taken];
        if (gaussian->opacity) self->gaussians[self->count++] = gaussian;
    }
    set->subject = self->count ? enclose(self) : set->box;
    free(self);
    return true;
}

rs_dvec3 rs_scene_up(const rs_scene *scene) {
    for (size_t i = 0; i < scene->instances.count; i++) {
        const rs_instance_data *instance = &scene->instances.items[i];
        const rs_splat_set *set = rs_mesh_of(scene, instance)->splats;
        if (!set || instance->hidden) continue;
        const rs_dvec3 placed =
            rs_dnormalize(rs_transform_direction(&instance->transform, set->up));
        if (rs_ddot(placed, set->up) > 0.999) return set->up;
    }
    return (rs_dvec3){0, 1, 0};
}
