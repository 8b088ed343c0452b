/* Drawing worlds in tests. What these return is released when the test ends. */
#ifndef RS_TESTS_WORLD_FRAMES_H
#define RS_TESTS_WORLD_FRAMES_H

#include "harness.h"

typedef struct world_frames {
    frame *views; /* with ALL_OUTPUTS */
    uint32_t *faults;
} world_frames;

world_frames draw_worlds(rs_renderer *renderer, const rs_scene *scene, rs_view view,
                         const rs_worlds *worlds);

/* The view with a ground under it, and few directions of an environment. */
rs_view over_ground(rs_view view);

/* A ground's height is found to a float's precision, so a shadow may differ by a little. */
void assert_same_ground(const frame *world, const frame *alone);

void *read_all(rs_renderer *renderer, rs_output output);

static inline rs_array floats(const void *data) {
    return (rs_array){data, .type = RS_SCALAR_FLOAT32};
}

/* Rounds a transform to floats, and stores those as [row][column]. */
void store_matrix(float out[16], rs_transform *transform);

#endif
