/* Shares out a frame's times by its counts. A first frame counts, which gives the time of each unit
 * of work, and a second paints those times where the work falls. */
#include <stdlib.h>

#include "kernels/profile/shading_cost.h"
#include "render/cost_counters.h"
#include "render/light/frame_lights.h"
#include "render/renderer.h"

static const double HEAT_PER_MS = 1e12;

typedef struct estimate {
    rs_renderer *renderer;
    rs_context *context;
    const rs_scene *scene;
    rs_view view;
    rs_phase_times times;
    rs_error *err;

    rs_arena arena;
    rs_cost_tables tables;
    rs_instance_counts *instances; /* on the host */
    rs_light_counts *lights;
    double rates[RS_RENDER_PASSES][RS_COST_UNITS]; /* ms for a unit */
} estimate;

/* The units whose sum shares one time are listed under the same render pass. */
static rs_render_pass pool_of(uint32_t pass, rs_cost_unit unit) {
    const bool own = unit == RS_UNIT_SHADE ? pass == RS_PASS_BLENDED
                                           : unit < RS_UNIT_SHADE && pass >= RS_PASS_MASKED;
    return own ? (rs_render_pass)pass : RS_PASS_OPAQUE;
}

static double phase_ms(const rs_phase_times *times, rs_phase phase) {
    double ms = 0;
    for (int stage = 0; stage < RS_STAGE_COUNT; stage++) ms += times->ms[phase][stage];
    return ms;
}

static double pool_ms(const rs_phase_times *times, rs_render_pass pool, rs_cost_unit unit) {
    const float *ms = times->ms[rs_phase_of(pool)];
    switch (unit) {
    case RS_UNIT_GEOMETRY: return ms[RS_STAGE_GEOMETRY];
    case RS_UNIT_RASTER: return ms[RS_STAGE_RASTER];
    case RS_UNIT_SHADE: return ms[pool == RS_PASS_BLENDED ? RS_STAGE_ROP : RS_STAGE_SHADE];
    case RS_UNIT_TRANSMISSION: return phase_ms(times, RS_PHASE_TRANSMISSION);
    case RS_UNIT_SHADOW_GEOMETRY: return times->ms[RS_PHASE_SHADOWS][RS_STAGE_GEOMETRY];
    default: return times->ms[RS_PHASE_SHADOWS][RS_STAGE_RASTER];
    }
}

static bool is_transmissive(const rs_scene *scene, const rs_instance_data *instance) {
    rs_material_desc material;
    return !instance->hidden && rs_scene_material(scene, instance->material, &material, NULL) &&
           !material.unlit && material.transmission > 0;
}

static void find_rates(estimate *self) {
    double totals[RS_RENDER_PASSES][RS_COST_UNITS] = {0};
    totals[RS_PASS_OPAQUE][RS_UNIT_SHADE] =
        (double)self->view.width * self->view.height * RS_COST_EMPTY_PIXEL;
    const bool transmits = phase_ms(&self->times, RS_PHASE_TRANSMISSION) > 0;
    for (size_t i = 0; i < self->scene->instances.count; i++) {
        rs_instance_counts *counts = &self->instances[i];
        /* Glass causes that phase even from outside the view. */
        if (transmits && is_transmissive(self->scene, &self->scene->instances.items[i]))
            counts->units[RS_UNIT_TRANSMISSION]++;
        for (rs_cost_unit unit = 0; unit < RS_COST_UNITS; unit++)
            totals[pool_of(counts->pass, unit)][unit] += (double)counts->units[unit];
    }
    for (uint32_t pass = 0; pass < RS_RENDER_PASSES; pass++)
        for (rs_cost_unit unit = 0; unit < RS_COST_UNITS; unit++) {
            const rs_render_pass pool = pool_of(pass, unit);
            const double total = totals[pool][unit];
            self->rates[pass][unit] = total > 0 ? pool_ms(&self->times, pool, unit) / total : 0;
            self->tables.rates[pass][unit] = (float)(self->rates[pass][unit] * HEAT_PER_MS);
        }
}

static void add_up(rs_cost *cost) {
    cost->ms = cost->geometry_ms + cost->raster_ms + cost->shade_ms + cost->shadows_ms +
               cost->transmission_ms;
}

static void charge_instances(const estimate *self, rs_costs *costs) {
    for (uint32_t i = 0; i < costs->instance_count; i++) {
        const rs_instance_counts *counts = &self->instances[i];
        double ms[RS_COST_UNITS];
        for (int unit = 0; unit < RS_COST_UNITS; unit++)
            ms[unit] = (double)counts->units[unit] * self->rates[counts->pass][unit];
        rs_cost *cost = &costs->instances[i];
        *cost = (rs_cost){.geometry_ms = ms[RS_UNIT_GEOMETRY],
                          .raster_ms = ms[RS_UNIT_RASTER],
                          .shade_ms = ms[RS_UNIT_SHADE],
                          .shadows_ms = ms[RS_UNIT_SHADOW_GEOMETRY] + ms[RS_UNIT_SHADOW_RASTER],
                          .transmission_ms = ms[RS_UNIT_TRANSMISSION],
                          .primitives = counts->units[RS_UNIT_GEOMETRY],
                          .fragments = counts->fragments};
        add_up(cost);
        rs_cost *material = &costs->materials[self->scene->instances.items[i].material.id - 1];
        material->shade_ms += cost->shade_ms;
        material->transmission_ms += cost->transmission_ms;
        material->primitives += cost->primitives;
        material->fragments += cost->fragments;
        add_up(material);
    }
}

static uint32_t splats_shown(const rs_scene *scene, uint32_t index) {
    const rs_instance_data *instance = &scene->instances.items[index];
    return instance->hidden ? 0 : rs_splat_count(rs_mesh_of(scene, instance));
}

/* Splats have no counters, so their phase is shared by their numbers. */
static void charge_splats(const estimate *self, rs_costs *costs) {
    const float *ms = self->times.ms[RS_PHASE_SPLATS];
    double total = 0;
    for (uint32_t i = 0; i < costs->instance_count; i++) total += splats_shown(self->scene, i);
    for (uint32_t i = 0; i < costs->instance_count; i++) {
        const uint32_t splats = splats_shown(self->scene, i);
        if (!splats) continue;
        costs->instances[i] = (rs_cost){.geometry_ms = ms[RS_STAGE_GEOMETRY] * (splats / total),
                                        .raster_ms = ms[RS_STAGE_RASTER] * (splats / total),
                                        .shade_ms = ms[RS_STAGE_ROP] * (splats / total),
                                        .primitives = splats};
        add_up(&costs->instances[i]);
    }
}

static void charge_lights(const estimate *self, rs_costs *costs) {
    const rs_shadows *shadows = rs_renderer_shadows(self->renderer);
    const double shadows_ms = phase_ms(&self->times, RS_PHASE_SHADOWS);
    double maps = 0;
    for (uint32_t i = 0; shadows_ms > 0 && i < costs->light_count; i++)
        maps += rs_shadows_maps_drawn(shadows, i);
    for (uint32_t i = 0; i < costs->light_count; i++) {
        const rs_light_counts *counts = &self->lights[i];
        const double share =
            maps > 0 ? rs_shadows_maps_drawn(shadows, i) / maps : 1.0 / costs->light_count;
        costs->lights[i] = (rs_cost){
            .shade_ms = (double)counts->opaque_units * self->rates[RS_PASS_OPAQUE][RS_UNIT_SHADE] +
                        (double)counts->blended_units * self->rates[RS_PASS_BLENDED][RS_UNIT_SHADE],
            .shadows_ms = shadows_ms * share,
            .fragments = counts->fragments};
        add_up(&costs->lights[i]);
    }
}

static bool read_back(const estimate *self, void *to, const void *from, size_t bytes) {
    rs_device *device = self->context->allocator.device;
    return !bytes || device->read(device, to, from, bytes, self->err);
}

static bool draw_with_tables(const estimate *self) {
    self->context->costs = &self->tables;
    const bool ok = rs_render(self->renderer, self->scene, &self->view, self->err);
    self->context->costs = NULL;
    return ok;
}

static size_t heat_entries(const rs_costs *costs) {
    return ((size_t)costs->width + 1) * costs->height;
}

static bool count(estimate *self, rs_costs *costs) {
    const rs_cost_tables *tables = &self->tables;
    if (!rs_cost_tables_create(&self->tables, &self->arena, &self->context->allocator, self->scene,
                               heat_entries(costs), self->err) ||
        !draw_with_tables(self) ||
        !read_back(self, self->instances, tables->instances,
                   costs->instance_count * sizeof *self->instances) ||
        !read_back(self, self->lights, tables->lights, costs->light_count * sizeof *self->lights))
        return false;
    find_rates(self);
    charge_instances(self, costs);
    charge_splats(self, costs);
    charge_lights(self, costs);
    return true;
}

static bool paint(estimate *self, rs_costs *costs) {
    self->tables.paints = true;
    uint64_t *steps = rs_alloc(heat_entries(costs), sizeof *steps, self->err);
    const bool ok = steps && draw_with_tables(self) &&
                    read_back(self, steps, self->tables.heat, heat_entries(costs) * sizeof *steps);
    for (size_t y = 0; ok && y < costs->height; y++) {
        uint64_t heat = 0;
        for (size_t x = 0; x < costs->width; x++) {
            heat += steps[y * (costs->width + 1) + x];
            costs->pixel_ms[y * costs->width + x] = (float)((double)heat / HEAT_PER_MS);
        }
    }
    free(steps);
    return ok;
}

static bool allocate(estimate *self, rs_costs *costs) {
    const rs_scene *scene = self->scene;
    *costs = (rs_costs){.instance_count = (uint32_t)scene->instances.count,
                        .light_count = (uint32_t)rs_frame_lights_of(scene, &self->view).count,
                        .material_count = (uint32_t)scene->materials.count,
                        .width = self->view.width,
                        .height = self->view.height};
#define ALLOCATE(list, count) (((list) = rs_alloc((count) + 1, sizeof *(list), self->err)) != NULL)
    return ALLOCATE(self->instances, scene->instances.count) &&
           ALLOCATE(self->lights, (size_t)costs->light_count) &&
           ALLOCATE(costs->instances, scene->instances.count) &&
           ALLOCATE(costs->lights, (size_t)costs->light_count) &&
           ALLOCATE(costs->materials, scene->materials.count) &&
           ALLOCATE(costs->pixel_ms, (size_t)costs->width * costs->height);
}

static bool check_times(const rs_phase_times *times, rs_error *err) {
    for (int phase = 0; phase < RS_PHASE_COUNT; phase++)
        for (int stage = 0; stage < RS_STAGE_COUNT; stage++)
            if (!(times->ms[phase][stage] >= 0 && times->ms[phase][stage] <= 1e6F))
                return rs_fail(err, RS_ERR_ARGUMENT, "a time is %g ms; use 0 to 1,000,000",
                               (double)times->ms[phase][stage]);
    return true;
}

bool rs_estimate_costs(rs_renderer *renderer, const rs_scene *scene, const rs_view *view,
                       const rs_phase_times *times, rs_costs *costs, rs_error *err) {
    if (!rs_given(costs, err)) return false;
    *costs = (rs_costs){0};
    if (!rs_given(renderer, err) || !rs_given(scene, err) || !rs_given(times, err) ||
        !check_times(times, err))
        return false;
    /* The times are copied, as they may be the renderer's own, which the next frame clears. */
    estimate self = {renderer, rs_renderer_context(renderer), scene, .times = *times, .err = err};
    if (view) self.view = *view;
    self.view.outputs = RS_OUTPUT_COLOR;
    self.view.time_kernels = self.view.count_work = false;
    rs_device *device = self.context->allocator.device;
    if (!rs_view_resolve(&self.view, err) || !device->enter(device, NULL, err)) return false;
    bool ok = allocate(&self, costs) && count(&self, costs) && paint(&self, costs);
    ok = device->wait(device, ok ? err : NULL) && ok;
    rs_arena_release(&self.arena, &self.context->allocator);
    ok = device->leave(device, ok ? err : NULL) && ok;
    free(self.instances);
    free(self.lights);
    if (!ok) rs_costs_free(costs);
    return ok;
}

void rs_costs_free(rs_costs *costs) {
    if (!costs) return;
    free(costs->instances);
    free(costs->lights);
    free(costs->materials);
    free(costs->pixel_ms);
    *costs = (rs_costs){0};
}
