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

void *read_all(rs_renderer *renderer, rs_output output);

static inline rs_array floats(const void *data) {
    return (rs_array){data, .type = RS_SCALAR_FLOAT32};
}

/* Rounds a transform to floats, and stores those as [row][column]. */
void store_matrix(float out[16], rs_transform *transform);

#endif
