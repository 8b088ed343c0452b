/* Where the copies of an object go. An object without a grid is a grid of one. */
#ifndef RS_IO_SCENE_FILE_GRID_H
#define RS_IO_SCENE_FILE_GRID_H

#include "io/scene_file/fields.h"
#include "scene/transform.h"

typedef struct rs_grid {
    uint32_t count[3], copies, seed;
    double spacing[3];
    double vary_translate[3], vary_rotate[3], vary_scale[3]; /* the most, either way */
    bool keeps_proportions;
} rs_grid;

bool rs_read_grid(const rs_json *node, rs_grid *grid);

/* Moves `to_world` to the copy's cell, and varies it about its own origin. */
rs_transform rs_grid_place(const rs_grid *grid, uint32_t copy, const rs_transform *to_world);

/* Which of so many materials the copy takes. */
size_t rs_grid_pick(const rs_grid *grid, uint32_t copy, size_t choices);

/* Scales, turns by degrees about X, then Y, then Z, and moves. */
rs_transform rs_transform_from_angles(const double translate[3], const double degrees[3],
                                      const double scale[3]);

#endif
