/* Light culling. Each axis of the world is cut into slices, and a slice has a bit for each light
 * whose range reaches it. A point needs only the lights that all three of its slices have.
 *
 * These are Drobot's separable bitmasks (Improved Culling for Tiled and Clustered Rendering, 2017).
 * In world space, one grid serves all views, lenses and transparent layers. */
#ifndef RS_LIGHT_LIGHT_GRID_H
#define RS_LIGHT_LIGHT_GRID_H

#include "kernels/scene/draw.h"

enum {
    RS_LIGHT_SLICE_BITS = 8,
    RS_LIGHT_SLICES = 1 << RS_LIGHT_SLICE_BITS,
    RS_LIGHT_GRID_WORDS = 3 * RS_LIGHT_SLICES, /* that hold the same lights */
    RS_LIGHTS_PER_WORD = 64
};

/* The outermost slices have no end, so its placement changes only the speed. */
typedef struct rs_light_grid {
    uint64_t *masks; /* [world][word][axis][slice]; NULL if there are too few lights to cull */
    double origin[3];
    float slices_per_unit[3];
    uint32_t words; /* of a mask */
} rs_light_grid;

typedef struct rs_light_cell {
    const uint64_t *masks; /* of its world, or NULL */
    uint32_t slices;       /* a byte for each axis */
} rs_light_cell;

/* In slices, from the start of the first. */
RS_SHARED float rs_light_place(const rs_light_grid *grid, int axis, double coordinate) {
    return (float)((coordinate - grid->origin[axis]) * grid->slices_per_unit[axis]);
}

RS_SHARED uint32_t rs_light_slice(const rs_light_grid *grid, int axis, double coordinate) {
    return (uint32_t)rs_min(rs_max(rs_light_place(grid, axis, coordinate), 0), RS_LIGHT_SLICES - 1);
}

RS_SHARED rs_light_cell rs_light_cell_at(const rs_draw *draw, const rs_light_grid *grid,
                                         uint32_t view, rs_vec3 from_eye) {
    rs_light_cell cell = {grid->masks, 0};
    if (!cell.masks) return cell;
    const rs_projection *camera = rs_camera_of(draw, view);
    if (draw->scene.worlds.lights)
        cell.masks += (size_t)camera->world * grid->words * RS_LIGHT_GRID_WORDS;
    cell.slices = rs_light_slice(grid, 0, camera->eye[0] + from_eye.x) |
                  rs_light_slice(grid, 1, camera->eye[1] + from_eye.y) << RS_LIGHT_SLICE_BITS |
                  rs_light_slice(grid, 2, camera->eye[2] + from_eye.z) << 2 * RS_LIGHT_SLICE_BITS;
    return cell;
}

/* The first light from `first` on that may reach the cell, or a number past the last light. */
RS_SHARED uint32_t rs_next_light(const rs_light_grid *grid, rs_light_cell cell, uint32_t first) {
    if (!cell.masks) return first;
    const uint32_t x = cell.slices % RS_LIGHT_SLICES,
                   y = RS_LIGHT_SLICES + (cell.slices >> RS_LIGHT_SLICE_BITS) % RS_LIGHT_SLICES,
                   z = 2 * RS_LIGHT_SLICES + (cell.slices >> 2 * RS_LIGHT_SLICE_BITS);
    uint64_t lights = UINT64_MAX << first % RS_LIGHTS_PER_WORD;
    RS_ROLLED
    for (uint32_t word = first / RS_LIGHTS_PER_WORD; word < grid->words; word++) {
        const uint64_t *masks = cell.masks + (size_t)word * RS_LIGHT_GRID_WORDS;
        lights &= masks[x] & masks[y] & masks[z];
        if (lights) return word * RS_LIGHTS_PER_WORD + (uint32_t)rs_lowest_bit64(lights);
        lights = UINT64_MAX;
    }
    return UINT32_MAX;
}

#endif
