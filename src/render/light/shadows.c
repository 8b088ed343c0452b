#include "render/light/shadows.h"

#include <stdlib.h>

#include "render/light/shadow_bases.h"

enum {
    TEXEL_BUDGET = 1 << 26, /* 256 MiB, which holds the most lights at a side of 256 */
    NARROWEST = 512,        /* a map's side, unless the budget lowers it */
    WIDEST = 4096,
    FEW_LIGHTS = 8 /* with more, only suns have cascades */
};

enum { SUNS, LAMPS, CUBE_FACES }; /* the batches */

static uint32_t cascades_of(const rs_scene *scene, const rs_light_desc *light) {
    if (light->type == RS_LIGHT_DIRECTIONAL) return RS_SHADOW_CASCADES;
    return scene->lights.count <= FEW_LIGHTS ? 1 : 0;
}

/* Of all the maps that the lights can have, so that moving a light allocates nothing. */
static uint64_t count_texels(const rs_scene *scene, uint32_t side) {
    uint64_t quarters = 0; /* of a map */
    for (size_t i = 0; i < scene->lights.count; i++) {
        const rs_light_desc *light = &scene->lights.items[i];
        quarters +=
            (rs_shadow_is_cube(light) ? RS_SHADOW_BASES : 4) + 4 * cascades_of(scene, light);
    }
    return quarters * side * side / 4;
}

/* About a texel to a pixel, halved until all the lights fit. */
static uint32_t choose_side(const rs_scene *scene, const rs_view *view) {
    uint32_t side = NARROWEST;
    while (side < WIDEST && (side < view->width || side < view->height)) side *= 2;
    while (count_texels(scene, side) > TEXEL_BUDGET) side /= 2;
    return side;
}

/* Returns the memory for all depths. */
static float *lay_out(rs_shadows *self, const rs_scene *scene) {
    const size_t lights = scene->lights.count, maps = lights * RS_MAPS_PER_LIGHT;
    rs_shadow_buffers *buffers = &self->buffers;
    rs_arena *arena = &self->arena;
    arena->used = 0;
    buffers->lights = rs_arena_take(arena, lights, sizeof *buffers->lights);
    buffers->ranges = rs_arena_take(arena, lights, sizeof *buffers->ranges);
    buffers->slots = rs_arena_take(arena, maps, sizeof *buffers->slots);
    buffers->histograms = rs_arena_take(arena, lights, sizeof *buffers->histograms);
    buffers->cameras = rs_arena_take(arena, maps, sizeof *buffers->cameras);
    buffers->maps = rs_arena_take(arena, maps, sizeof *buffers->maps);
    return rs_arena_take(arena, count_texels(scene, self->side), sizeof(float));
}

static int batch_of(const rs_light_desc *light, bool is_cascade) {
    if (light->type == RS_LIGHT_DIRECTIONAL) return SUNS;
    return !is_cascade && rs_shadow_is_cube(light) ? CUBE_FACES : LAMPS;
}

/* Appends empty slots for a batch's cascades or base maps, and advances `depths` past them. */
static void add_slots(rs_shadows *self, const rs_scene *scene, int batch, bool are_cascades,
                      float **depths) {
    const size_t side = self->batches[batch].side;
    for (uint32_t i = 0; i < scene->lights.count; i++) {
        if (batch_of(&scene->lights.items[i], are_cascades) != batch) continue;
        const rs_shadow_light *light = &self->lights.items[i];
        for (uint32_t k = 0; k < (are_cascades ? light->cascade_count : light->base_count); k++) {
            self->slots.items[self->slot_count++] = (rs_shadow_slot){
                .depths = *depths, .light = i, .index = k, .is_cascade = are_cascades};
            *depths += side * side;
        }
    }
}

static void fill_tables(rs_shadows *self, const rs_scene *scene, const rs_box *bounds) {
    for (uint32_t i = 0; i < scene->lights.count; i++) {
        const rs_light_desc *light = &scene->lights.items[i];
        self->lights.items[i] =
            rs_shadow_fit_bases(light, bounds, self->side, cascades_of(scene, light));
        const uint32_t first = rs_first_base_map(i);
        self->ranges.items[i] = (rs_shadow_range){first, first + self->lights.items[i].base_count};
    }
    float *depths = lay_out(self, scene);
    self->slot_count = 0;
    for (int i = 0; i < RS_SHADOW_BATCHES; i++) {
        rs_shadow_batch *batch = &self->batches[i];
        *batch = (rs_shadow_batch){.first = self->slot_count,
                                   .side = i == CUBE_FACES ? self->side / 2 : self->side,
                                   .perspective = i != SUNS};
        add_slots(self, scene, i, true, &depths);
        self->cascades[i] = self->slot_count - batch->first;
        add_slots(self, scene, i, false, &depths);
        batch->count = self->slot_count - batch->first;
    }
}

/* Fits the base maps, and empties every slot. */
static bool reset(rs_shadows *self, rs_context *context, const rs_scene *scene, uint32_t side,
                  rs_error *err) {
    const size_t lights = scene->lights.count;
    self->changes = context->resident.changes;
    self->side = side;
    (void)lay_out(self, scene);
    if (!rs_arena_fit(&self->arena, &context->allocator, err) ||
        !RS_LIST_RESERVE(&self->lights, lights, err) ||
        !RS_LIST_RESERVE(&self->ranges, lights, err) ||
        !RS_LIST_RESERVE(&self->slots, lights * RS_MAPS_PER_LIGHT, err))
        return false;
    fill_tables(self, scene, &context->resident.bounds);
    rs_device *device = context->allocator.device;
#define WRITE(table, count)                                                                        \
    device->write(device, self->buffers.table, self->table.items,                                  \
                  (count) * sizeof *self->table.items, err)
    return WRITE(lights, lights) && WRITE(ranges, lights) &&
           (self->slot_count == 0 || WRITE(slots, self->slot_count));
}

static bool draw_maps(rs_shadows *self, rs_context *context, const rs_view *view, bool with_bases,
                      uint32_t tile_samples, rs_error *err) {
    const bool has_cascades = self->cascades[SUNS] || self->cascades[LAMPS];
    if ((has_cascades && !rs_shadow_prepass(context, &self->buffers, view, err)) ||
        !rs_shadow_fit(context, &self->buffers, self->slot_count, self->side, view, err))
        return false;
    for (int i = 0; i < RS_SHADOW_BATCHES; i++) {
        rs_shadow_batch batch = self->batches[i];
        if (!with_bases) batch.count = self->cascades[i];
        if (batch.count && !rs_shadow_draw(context, &self->buffers, batch, tile_samples, err))
            return false;
    }
    return true;
}

bool rs_shadows_update(rs_shadows *self, rs_context *context, const rs_scene *scene,
                       const rs_view *view, uint32_t tile_samples, rs_frame *frame, rs_error *err) {
    if (scene->lights.count > RS_MAX_SHADOW_LIGHTS)
        return rs_fail(err, RS_ERR_LIMIT, "the scene has %zu lights; the limit with shadows is %d",
                       scene->lights.count, RS_MAX_SHADOW_LIGHTS);
    if (scene->lights.count == 0 || scene->instances.count == 0) return true;

    const uint32_t side = choose_side(scene, view);
    const bool stale = self->changes != context->resident.changes || self->side != side;
    if ((stale && !reset(self, context, scene, side, err)) ||
        !draw_maps(self, context, view, stale, tile_samples, err)) {
        rs_shadows_release(self, &context->allocator);
        return rs_fail_in(err, "cannot draw shadows");
    }
    frame->lighting.shadows = (rs_shadow_tables){self->buffers.maps, self->buffers.ranges};
    return true;
}

void rs_shadows_release(rs_shadows *self, rs_allocator *allocator) {
    rs_arena_release(&self->arena, allocator);
    free(self->lights.items);
    free(self->slots.items);
    free(self->ranges.items);
    *self = (rs_shadows){0};
}
