/* Fills the light grid. */
#ifndef RS_LIGHT_LIGHT_GRID_JOBS_H
#define RS_LIGHT_LIGHT_GRID_JOBS_H

#include "kernels/core/job.h"
#include "kernels/light/light_grid.h"

/* An item is a word of the masks. */
typedef struct rs_light_grid_args {
    rs_scene_tables scene;
    rs_light_grid grid;
} rs_light_grid_args;

RS_SHARED bool rs_reaches_slice(const rs_light_grid *grid, const rs_light_record *light, int axis,
                                uint32_t slice) {
    const float place = rs_light_place(grid, axis, light->position[axis]);
    const float before = slice > 0 ? (float)slice - place : 0;
    const float beyond = slice < RS_LIGHT_SLICES - 1 ? place - (float)(slice + 1) : 0;
    /* Both margins are for rounding, here and in shading. */
    const float gap = rs_max(before, beyond) - 1e-3F;
    return light->directional |
           !(gap * light->inverse_range > 1.001F * grid->slices_per_unit[axis]);
}

RS_SHARED void rs_cull_lights(const rs_light_grid_args *args, uint32_t item) {
    const rs_light_grid *grid = &args->grid;
    const uint32_t slice = item % RS_LIGHT_SLICES, axis = item / RS_LIGHT_SLICES % 3,
                   word = item / RS_LIGHT_GRID_WORDS % grid->words,
                   world = item / RS_LIGHT_GRID_WORDS / grid->words;
    const uint32_t first = word * RS_LIGHTS_PER_WORD,
                   count = rs_umin(args->scene.light_count - first, RS_LIGHTS_PER_WORD);
    const rs_light_record *lights = rs_lights_of_world(&args->scene, world) + first;
    uint64_t mask = 0;
    for (uint32_t i = 0; i < count; i++)
        mask |= (uint64_t)rs_reaches_slice(grid, &lights[i], (int)axis, slice) << i;
    grid->masks[item] = mask;
}

RS_JOB(cull_lights, rs_light_grid_args)

#endif
