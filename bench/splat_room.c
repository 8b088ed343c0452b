#include "splat_room.h"

#include "base/parallel.h"
#include "scene/splats/splat_set.h"

enum { SPLATS_PER_TASK = 1 << 14, BALLS_ACROSS = 8, NORMALS = 1 << 12 };

static const float SIDE = 20, HEIGHT = 6, RADIUS = 0.5F, BALL_SPACING = 2;

/* Variates come from tables, as 100 million splats take five billion. */
typedef struct room {
    rs_splat_set *set;
    float normals[2 * NORMALS]; /* twice over, so that a run may start anywhere in the first */
    float spreads[NORMALS];     /* exp(0.7 times those) */
} room;

/* SplitMix64. */
static uint32_t random_bits(uint64_t *state) {
    uint64_t z = *state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    return (uint32_t)((z ^ z >> 27) * 0x94D049BB133111EBU >> 32);
}

static float uniform(uint64_t *state) {
    return (float)(random_bits(state) >> 8) * 0x1p-24F;
}

static float area_of_sides(void) {
    return 2 * SIDE * SIDE + 4 * SIDE * HEIGHT;
}

static void place_on_side(uint64_t *state, float at[3]) {
    const float sizes[3] = {SIDE, HEIGHT, SIDE}, chosen = uniform(state) * area_of_sides() / 2;
    const int axis = chosen < SIDE * HEIGHT ? 0 : chosen < 2 * SIDE * HEIGHT ? 2 : 1;
    for (int i = 0; i < 3; i++) {
        const float share = i == axis ? (float)(random_bits(state) & 1) : uniform(state);
        at[i] = (share - (i == 1 ? 0 : 0.5F)) * sizes[i];
    }
}

static void place_on_ball(uint64_t *state, float at[3]) {
    const float up = 2 * uniform(state) - 1, turn = 2 * RS_PI * uniform(state);
    const float level = RADIUS * sqrtf(1 - up * up), middle = (BALLS_ACROSS - 1) / 2.0F;
    at[0] =
        ((float)(random_bits(state) % BALLS_ACROSS) - middle) * BALL_SPACING + level * cosf(turn);
    at[1] = RADIUS * (1 + up);
    at[2] =
        ((float)(random_bits(state) % BALLS_ACROSS) - middle) * BALL_SPACING + level * sinf(turn);
}

static void generate(void *context, size_t task) {
    const room *job = context;
    const uint32_t count = job->set->count, first = (uint32_t)task * SPLATS_PER_TASK;
    const float areas[2] = {area_of_sides(),
                            BALLS_ACROSS * BALLS_ACROSS * 4 * RS_PI * RADIUS * RADIUS};
    uint64_t state = (uint64_t)task << 40;
    for (uint32_t i = first; i < rs_umin(first + SPLATS_PER_TASK, count); i++) {
        rs_splat_values splat;
        const bool on_ball = i >= count / 2;
        (on_ball ? place_on_ball : place_on_side)(&state, splat.position);
        const float spacing = sqrtf(areas[on_ball] / ((float)count / 2));
        for (int j = 0; j < 3; j++)
            splat.scale[j] = spacing * job->spreads[random_bits(&state) % NORMALS];
        for (int j = 0; j < 4; j++) splat.rotation[j] = job->normals[random_bits(&state) % NORMALS];
        splat.opacity = 0.1F + 0.89F * uniform(&state);
        const float *run = job->normals + random_bits(&state) % NORMALS;
        for (int k = 0; k < 16; k++)
            for (int j = 0; j < 3; j++) splat.harmonics[k][j] = (k ? 0.1F : 1) * run[3 * k + j];
        (void)rs_splat_set_put(job->set, i, &splat);
    }
}

rs_mesh splat_room_create(rs_scene *scene, uint32_t count, rs_error *err) {
    room job = {.set = rs_splat_set_create(count, 3, err)};
    if (!job.set) return (rs_mesh){0};
    uint64_t state = UINT64_MAX;
    for (int i = 0; i < NORMALS; i++) { /* Box and Muller's method */
        const float radius = sqrtf(-2 * logf(1 - uniform(&state)));
        job.normals[i] = job.normals[i + NORMALS] = radius * cosf(2 * RS_PI * uniform(&state));
        job.spreads[i] = expf(0.7F * job.normals[i]);
    }
    rs_parallel_for(0, (count + SPLATS_PER_TASK - 1) / SPLATS_PER_TASK, generate, &job);
    return rs_scene_adopt_splats(scene, job.set, RS_NO_PROGRESS, err);
}
