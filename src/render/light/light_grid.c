#include "render/light/light_grid.h"

#include "kernels/light/light_grid_jobs.h"

enum { FEWEST_CULLED = 16 }; /* fewer are quicker to test one by one */

/* Spreads the slices over the lights that have a range, and counts those. */
static uint32_t place_grid(rs_light_grid *grid, const rs_scene *scene) {
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    float shortest = INFINITY;
    uint32_t count = 0;
    for (size_t i = 0; i < scene->lights.count; i++) {
        const rs_light_desc *light = &scene->lights.items[i];
        if (light->type == RS_LIGHT_DIRECTIONAL || !(light->range > 0)) continue;
        count++;
        shortest = rs_min(shortest, light->range);
        for (int axis = 0; axis < 3; axis++) {
            if (light->position[axis] < low[axis]) low[axis] = light->position[axis];
            if (light->position[axis] > high[axis]) high[axis] = light->position[axis];
        }
    }
    for (int axis = 0; count && axis < 3; axis++) {
        const double extent = high[axis] - low[axis] + 2.0 * shortest;
        grid->origin[axis] = low[axis] - shortest;
        grid->slices_per_unit[axis] = (float)fmin(RS_LIGHT_SLICES / extent, 1e30);
    }
    return count;
}

bool rs_light_grid_attach(rs_arena *arena, rs_context *context, const rs_scene *scene,
                          const rs_run_views *views, rs_frame *frame, rs_error *err) {
    rs_light_grid grid = {0};
    if (place_grid(&grid, scene) < FEWEST_CULLED) return true;
    const rs_scene_tables *tables = &frame->draw.scene;
    const size_t worlds = tables->worlds.lights ? rs_world_count(&views->table) : 1;
    grid.words = (tables->light_count + RS_LIGHTS_PER_WORD - 1) / RS_LIGHTS_PER_WORD;
    const size_t items = worlds * grid.words * RS_LIGHT_GRID_WORDS;
    /* Tiny views of very many worlds have fewer pixels to light than the masks have words. */
    if (worlds > 1 && items > rs_pixel_count(&frame->draw.target)) return true;
    arena->used = items * sizeof *grid.masks;
    if (!rs_arena_fit(arena, &context->allocator, err))
        return rs_fail_in(err, "cannot hold the light grid");
    grid.masks = (uint64_t *)arena->memory;
    frame->lighting.light_grid = grid;
    const rs_light_grid_args args = {*tables, grid};
    return rs_run_job(context, RS_STAGE_SHADE, &rs_cull_lights_job, &args, (uint32_t)items, err);
}
