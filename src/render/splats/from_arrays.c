/* Adds splats to a scene from the caller's arrays, which may be on a GPU. */
#include <stdlib.h>

#include "base/parallel.h"
#include "kernels/core/atomics.h"
#include "render/arrays.h"
#include "scene/splats/splat_set.h"

enum { POSITIONS, SCALES, ROTATIONS, OPACITIES, HARMONICS, COLORS, ARRAYS };
enum { SPLATS_PER_TASK = 1 << 12, COLOR_SAMPLES = 1 << 12 };

typedef struct packing {
    rs_splat_set *set;
    rs_array_ref arrays[ARRAYS];
    void *copies[ARRAYS];
    uint32_t faulty; /* the count less the first bad splat's number, or 0 */
} packing;

static float value_or(const rs_array_ref *array, uint32_t splat, uint32_t index, float absent) {
    return array->data ? (float)rs_number_at(array, splat, index, 0, 0) : absent;
}

static void read_splat(const packing *job, uint32_t i, rs_splat_values *values) {
    const rs_array_ref *arrays = job->arrays;
    const uint32_t coefficients = (job->set->degree + 1) * (job->set->degree + 1);
    values->opacity = value_or(&arrays[OPACITIES], i, 0, 1);
    for (uint32_t j = 0; j < 4; j++) values->rotation[j] = value_or(&arrays[ROTATIONS], i, j, 0);
    for (uint32_t j = 0; j < 3; j++) {
        values->position[j] = value_or(&arrays[POSITIONS], i, j, 0);
        values->scale[j] = value_or(&arrays[SCALES], i, j, 0);
        for (uint32_t k = 0; k < coefficients; k++)
            values->harmonics[k][j] =
                arrays[COLORS].data
                    ? (rs_channel_at(&arrays[COLORS], i, j, 0, 0) - 0.5F) / RS_HARMONIC_0
                    : (float)rs_number_at(&arrays[HARMONICS], i, k, j, 0);
    }
}

/* Logarithms and logits, as trainers store them, are the likely mistakes. */
static const char *fault_of(const rs_splat_values *values) {
    if (values->scale[0] < 0 || values->scale[1] < 0 || values->scale[2] < 0)
        return "a negative scale; give standard deviations, not their logarithms";
    return values->opacity < 0 || values->opacity > 1
               ? "an opacity outside 0 to 1; apply the sigmoid to logits"
               : NULL;
}

static void pack_some(void *context, size_t task) {
    packing *job = context;
    const uint32_t count = job->set->count, first = (uint32_t)task * SPLATS_PER_TASK;
    for (uint32_t i = first; i < rs_umin(first + SPLATS_PER_TASK, count); i++) {
        rs_splat_values values;
        read_splat(job, i, &values);
        if (!fault_of(&values) && rs_splat_set_put(job->set, i, &values)) continue;
        rs_atomic_max32(&job->faulty, count - i);
        return;
    }
}

static bool pack(packing *job, rs_error *err) {
    const uint32_t count = job->set->count;
    rs_parallel_for(0, (count + SPLATS_PER_TASK - 1) / SPLATS_PER_TASK, pack_some, job);
    if (!job->faulty) return true;
    rs_splat_values values;
    read_splat(job, count - job->faulty, &values);
    return rs_fail(err, RS_ERR_ARGUMENT, "splat %u has %s", count - job->faulty,
                   fault_of(&values) ? fault_of(&values) : "a number that is not finite");
}

/* As for a material, 2 or more is taken for a slip of bytes for floats. Training leaves a few
 * splats that bright, so they must be most of those that are not black. */
static bool check_colors(const packing *job, rs_error *err) {
    const rs_array_ref *colors = &job->arrays[COLORS];
    const uint64_t count = job->set->count, taken = rs_umin(job->set->count, COLOR_SAMPLES);
    uint32_t too_bright = 0, others = 0;
    for (uint64_t i = 0; colors->data && i < taken; i++) {
        float brightest = 0;
        for (uint32_t j = 0; j < 3; j++)
            brightest =
                rs_max(brightest, rs_channel_at(colors, (uint32_t)(i * count / taken), j, 0, 0));
        too_bright += brightest >= 2;
        others += brightest > 0 && brightest < 2;
    }
    return too_bright <= others ||
           rs_fail(err, RS_ERR_ARGUMENT,
                   "colors: these floats seem to run from 0 to 255; divide them by 255, or give "
                   "unsigned bytes");
}

static rs_dvec3 center_as_given(const void *positions, uint32_t i) {
    return (rs_dvec3){rs_number_at(positions, i, 0, 0, 0), rs_number_at(positions, i, 1, 0, 0),
                      rs_number_at(positions, i, 2, 0, 0)};
}

static bool keep_digits(packing *job, rs_error *err) {
    const rs_array_ref *positions = &job->arrays[POSITIONS];
    return positions->type == RS_FLOAT32 ||
           rs_splat_set_keep_digits(job->set, center_as_given, positions, err);
}

static bool bind(packing *job, const rs_splats_desc *desc, rs_error *err) {
    const uint32_t coefficients = (desc->degree + 1) * (desc->degree + 1);
    const struct {
        const char *name;
        const rs_array *array;
        uint32_t rows, columns;
    } given[ARRAYS] = {{"positions", &desc->positions, 3, 1},
                       {"scales", &desc->scales, 3, 1},
                       {"rotations", &desc->rotations, 4, 1},
                       {"opacities", &desc->opacities, 1, 1},
                       {"harmonics", &desc->harmonics, coefficients, 3},
                       {"colors", &desc->colors, 3, 1}};
    for (int i = 0; i < ARRAYS; i++) {
        const rs_array_shape shape = {{desc->count, given[i].rows, given[i].columns, 1}};
        if (!rs_array_on_host(given[i].array, shape, &job->arrays[i], &job->copies[i], err))
            return rs_fail_in(err, "%s", given[i].name);
    }
    return true;
}

static bool check(const rs_splats_desc *desc, rs_error *err) {
    if (!(desc->blur >= 0 && desc->blur <= 1e4F))
        return rs_fail(err, RS_ERR_ARGUMENT, "blur is %g; use 0 to 10000", desc->blur);
    if (desc->count == 0) return true;
    if (!desc->positions.data || !desc->scales.data)
        return rs_fail(err, RS_ERR_ARGUMENT, "splats need positions and scales");
    if (!desc->harmonics.data == !desc->colors.data)
        return rs_fail(err, RS_ERR_ARGUMENT, "splats need either harmonics or colors");
    if (desc->colors.data && desc->degree)
        return rs_fail(err, RS_ERR_ARGUMENT, "splats with colors have degree 0, not %u",
                       desc->degree);
    return !desc->colors.data || desc->colors.type <= RS_SCALAR_UINT8 ||
           rs_fail(err, RS_ERR_ARGUMENT, "colors: give floats from 0 to 1, or unsigned bytes");
}

rs_mesh rs_scene_add_splats(rs_scene *scene, const rs_splats_desc *desc, rs_error *err) {
    if (!rs_given(scene, err) || !rs_given(desc, err) || !check(desc, err)) return (rs_mesh){0};
    packing job = {.set = rs_splat_set_create(desc->count, desc->degree, err)};
    const bool ok = job.set && bind(&job, desc, err) && pack(&job, err) &&
                    (desc->linear || check_colors(&job, err)) && keep_digits(&job, err);
    for (int i = 0; i < ARRAYS; i++) rs_free_large(job.copies[i]);
    if (!ok) {
        rs_splat_set_destroy(job.set);
        return (rs_mesh){0};
    }
    job.set->antialiased = desc->antialiased;
    job.set->linear = desc->linear;
    if (desc->blur > 0) job.set->blur = desc->blur;
    return rs_scene_adopt_splats(scene, job.set, RS_NO_PROGRESS, err);
}
