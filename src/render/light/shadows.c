#include "render/light/shadows.h"

#include <stdlib.h>

enum {
    TEXEL_BUDGET = 1 << 26, /* 256 MiB, which holds the most lights at a side of 256 */
    NARROWEST = 512,        /* a map's side, unless the budget lowers it */
    WIDEST = 4096,
    FEW_LIGHTS = 8,   /* with more, only suns have cascades */
    WIDEST_SPOT = 60, /* degrees from the axis, past which one map would waste most of its texels */
    TABLE_BYTES = 8192 /* more than a light needs in a view, beside its depths */
};

enum { SUNS, LAMPS, CUBE_FACES }; /* the batches */

static bool is_cube(const rs_light_desc *light) {
    return light->type == RS_LIGHT_POINT ||
           (light->type == RS_LIGHT_SPOT && light->outer_degrees > WIDEST_SPOT);
}

static uint32_t cascades_of(const rs_frame_lights *lights, const rs_light_desc *light) {
    if (light->type == RS_LIGHT_DIRECTIONAL) return RS_SHADOW_CASCADES;
    return lights->count <= FEW_LIGHTS ? 1 : 0;
}

/* Of all the maps that the lights can have in so many worlds and views, so that moving a light
 * allocates nothing. */
static uint64_t count_texels(const rs_frame_lights *lights, uint32_t side, uint64_t worlds,
                             uint64_t views) {
    uint64_t quarters = 0; /* of a map */
    for (size_t i = 0; i < lights->count; i++) {
        const rs_light_desc *light = rs_frame_light(lights, i);
        quarters += worlds * (is_cube(light) ? RS_SHADOW_BASES : 4) +
                    views * 4 * cascades_of(lights, light);
    }
    return quarters * side * side / 4;
}

/* About a texel to a pixel, halved until all the lights fit. */
static uint32_t choose_side(const rs_frame_lights *lights, const rs_view *view) {
    uint32_t side = NARROWEST;
    while (side < WIDEST && (side < view->width || side < view->height)) side *= 2;
    while (count_texels(lights, side, 1, 1) > TEXEL_BUDGET) side /= 2;
    return side;
}

uint32_t rs_shadows_room(const rs_frame_lights *lights, const rs_view *view, bool has_worlds,
                         uint64_t bytes) {
    if (lights->count == 0) return RS_MAX_VIEWS;
    const uint64_t per_view =
        count_texels(lights, choose_side(lights, view), has_worlds, 1) * sizeof(float) +
        lights->count * TABLE_BYTES;
    return bytes / per_view < RS_MAX_VIEWS ? rs_umax((uint32_t)(bytes / per_view), 1)
                                           : RS_MAX_VIEWS;
}

/* Returns the memory for all depths. */
static float *lay_out(rs_shadows *self, const rs_frame_lights *lights, uint32_t worlds) {
    const size_t count = lights->count, views = self->views;
    const size_t slots = count * (worlds * (size_t)RS_SHADOW_BASES + views * RS_SHADOW_CASCADES);
    rs_shadow_buffers *buffers = &self->buffers;
    rs_arena *arena = &self->arena;
    arena->used = 0;
    buffers->plans = rs_arena_take(arena, count, sizeof *buffers->plans);
    buffers->lights = rs_arena_take(arena, worlds * count, sizeof *buffers->lights);
    buffers->histograms = rs_arena_take(arena, views * count, sizeof *buffers->histograms);
    buffers->ranges = rs_arena_take(arena, views * count, sizeof *buffers->ranges);
    buffers->maps = rs_arena_take(arena, views * count * RS_MAPS_PER_LIGHT, sizeof *buffers->maps);
    buffers->slots = rs_arena_take(arena, slots, sizeof *buffers->slots);
    buffers->cameras = rs_arena_take(arena, slots, sizeof *buffers->cameras);
    return rs_arena_take(arena, count_texels(lights, self->side, worlds, views), sizeof(float));
}

static int batch_of(const rs_light_desc *light, bool is_cascade) {
    if (light->type == RS_LIGHT_DIRECTIONAL) return SUNS;
    return !is_cascade && is_cube(light) ? CUBE_FACES : LAMPS;
}

/* Appends to a batch its lights' cascades or base maps, for so many owners, and advances `depths`
 * past them. */
static void add_slots(rs_shadows *self, const rs_frame_lights *lights, int index, bool are_cascades,
                      uint32_t owners, float **depths) {
    rs_shadow_batch *batch = &self->batches[index];
    const size_t area = (size_t)batch->side * batch->side;
    uint32_t stride = 0;
    for (int measured = 0; measured < 2; measured++) {
        uint32_t placed = 0;
        for (size_t i = 0; i < lights->count; i++) {
            if (batch_of(rs_frame_light(lights, i), are_cascades) != index) continue;
            rs_slot_range *range =
                are_cascades ? &self->plans.items[i].cascades : &self->plans.items[i].bases;
            *range =
                (rs_slot_range){range->count, batch->side, batch->first + batch->count + placed,
                                stride, *depths + placed * area};
            placed += range->count;
        }
        stride = placed;
    }
    batch->count += owners * stride;
    *depths += area * owners * stride;
}

static rs_shadow_plan plan_for(const rs_frame_lights *lights, const rs_light_desc *light) {
    return (rs_shadow_plan){.bases.count = is_cube(light) ? RS_SHADOW_BASES : 1,
                            .cascades.count = cascades_of(lights, light),
                            .limit = is_cube(light) ? 1
                                     : light->type == RS_LIGHT_SPOT
                                         ? tan(rs_radians(light->outer_degrees))
                                         : INFINITY,
                            .range = light->range};
}

/* Gives every map a slot. */
static bool plan_slots(rs_shadows *self, rs_context *context, const rs_frame_lights *lights,
                       uint32_t worlds, rs_error *err) {
    const size_t count = lights->count;
    (void)lay_out(self, lights, worlds);
    if (!rs_arena_fit(&self->arena, &context->allocator, err) ||
        !RS_LIST_RESERVE(&self->plans, count, err))
        return false;
    self->plans.count = count;
    float *depths = lay_out(self, lights, worlds);
    for (size_t i = 0; i < count; i++)
        self->plans.items[i] = plan_for(lights, rs_frame_light(lights, i));
    uint32_t first = 0;
    for (int i = 0; i < RS_SHADOW_BATCHES; i++) {
        rs_shadow_batch *batch = &self->batches[i];
        *batch = (rs_shadow_batch){.first = first,
                                   .side = i == CUBE_FACES ? self->side / 2 : self->side,
                                   .perspective = i != SUNS};
        add_slots(self, lights, i, true, self->views, &depths);
        self->cascades[i] = batch->count;
        add_slots(self, lights, i, false, worlds, &depths);
        first += batch->count;
    }
    rs_device *device = context->allocator.device;
    return device->write(device, self->buffers.plans, self->plans.items,
                         count * sizeof *self->plans.items, err);
}

static bool draw_maps(const rs_shadows *self, const rs_shadow_run *run, rs_error *err) {
    if (!rs_shadow_fit(run, self->cascades[SUNS] || self->cascades[LAMPS], err)) return false;
    for (int i = 0; i < RS_SHADOW_BATCHES; i++) {
        rs_shadow_batch batch = self->batches[i];
        if (!run->stale) batch.count = self->cascades[i];
        if (batch.count && !rs_shadow_draw(run, batch, err)) return false;
    }
    return true;
}

bool rs_shadows_update(rs_shadows *self, rs_context *context, const rs_frame_lights *lights,
                       const rs_view *view, const rs_run_views *views, uint32_t tile_samples,
                       rs_frame *frame, rs_error *err) {
    if (lights->count > RS_MAX_SHADOW_LIGHTS)
        return rs_fail(err, RS_ERR_LIMIT, "the scene has %zu lights; the limit with shadows is %d",
                       lights->count, RS_MAX_SHADOW_LIGHTS);
    if (lights->count == 0 || lights->scene->instances.count == 0) return true;

    const uint32_t side = choose_side(lights, view);
    const uint64_t changes = views->table.world_bounds ? 0 : context->resident.changes;
    const rs_dvec3 extra_direction = rs_dvec3_load(lights->extra.direction);
    const bool stale = !changes || self->changes != changes || self->side != side ||
                       self->views != views->table.count ||
                       rs_dlength(rs_dsub(self->extra_direction, extra_direction)) > 0;
    const rs_shadow_run run = {context, &self->buffers, views, view, frame, stale, tile_samples};
    self->changes = changes;
    self->drew_bases = stale;
    self->side = side;
    self->extra_direction = extra_direction;
    self->views = views->table.count;
    if ((stale && !plan_slots(self, context, lights, rs_world_count(&views->table), err)) ||
        !draw_maps(self, &run, err)) {
        rs_shadows_release(self, &context->allocator);
        return rs_fail_in(err, "cannot draw shadows");
    }
    frame->lighting.shadows = (rs_shadow_tables){self->buffers.maps, self->buffers.ranges};
    return true;
}

uint32_t rs_shadows_maps_drawn(const rs_shadows *self, uint32_t light) {
    if (light >= self->plans.count) return 0;
    const rs_shadow_plan *plan = &self->plans.items[light];
    return plan->cascades.count + (self->drew_bases ? plan->bases.count : 0);
}

void rs_shadows_release(rs_shadows *self, rs_allocator *allocator) {
    rs_arena_release(&self->arena, allocator);
    free(self->plans.items);
    *self = (rs_shadows){0};
}
