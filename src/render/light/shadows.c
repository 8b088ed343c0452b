#include "render/light/shadows.h"

#include <stdlib.h>

#include "render/light/shadow_passes.h"

enum {
    TEXEL_BUDGET = 1 << 26, /* 256 MiB, which holds the most lights at a side of 256 */
    NARROWEST = 512,        /* a map's side, unless the budget lowers it */
    WIDEST = 4096,
    FEW_LIGHTS = 8,     /* with more, only suns have details */
    BASE_BORDER = 2,    /* texels over which a base fades into the next face */
    DETAIL_BORDERS = 16 /* a detail fades out over this fraction of its width */
};

typedef struct light_slots {
    rs_shadow_slot bases[RS_SHADOW_BASES], details[RS_SHADOW_DETAILS];
} light_slots;

typedef struct rs_shadow_state {
    uint64_t changes; /* of the resident scene, when the slots were laid out */
    uint32_t side;
    rs_view view; /* that the tables were written for; zero if none */
    rs_shadow_map *maps;
    uint32_t *first_maps;
    size_t receiver_count;
    rs_receiver_sample receivers[RS_MAX_RECEIVERS];
    light_slots lights[RS_MAX_SHADOW_LIGHTS];
} shadow_state;

static uint32_t details_of(const rs_scene *scene, const rs_light_desc *light) {
    if (light->type == RS_LIGHT_DIRECTIONAL) return RS_SHADOW_DETAILS;
    return scene->lights.count <= FEW_LIGHTS ? 1 : 0;
}

/* About a texel to a pixel, halved until all the lights fit. */
static uint32_t choose_side(const rs_scene *scene, const rs_view *view) {
    uint64_t quarters = 0; /* of a map */
    for (size_t i = 0; i < scene->lights.count; i++) {
        const rs_light_desc *light = &scene->lights.items[i];
        quarters += (rs_shadow_is_cube(light) ? RS_SHADOW_BASES : 4) + 4 * details_of(scene, light);
    }
    uint32_t side = NARROWEST;
    while (side < WIDEST && (side < view->width || side < view->height)) side *= 2;
    while (quarters * side * side / 4 > TEXEL_BUDGET) side /= 2;
    return side;
}

/* Gives every slot its memory, and empties it. */
static void lay_out(shadow_state *state, rs_pool *pool, const rs_scene *scene) {
    const size_t texels = (size_t)state->side * state->side, count = scene->lights.count;
    pool->used = 0;
    state->maps =
        rs_pool_take(pool, count * (RS_SHADOW_BASES + RS_SHADOW_DETAILS), sizeof *state->maps);
    state->first_maps = rs_pool_take(pool, count + 1, sizeof *state->first_maps);
    for (size_t i = 0; i < count; i++) {
        const bool cube = rs_shadow_is_cube(&scene->lights.items[i]);
        light_slots *slots = &state->lights[i];
        *slots = (light_slots){0};
        for (int k = 0; k < (cube ? RS_SHADOW_BASES : 1); k++)
            slots->bases[k].depths = rs_pool_take(pool, cube ? texels / 4 : texels, sizeof(float));
        for (uint32_t k = 0; k < details_of(scene, &scene->lights.items[i]); k++)
            slots->details[k].depths = rs_pool_take(pool, texels, sizeof(float));
    }
}

static bool start_afresh(rs_shadows *self, rs_context *context, const rs_scene *scene,
                         uint32_t side, rs_error *err) {
    shadow_state *state = self->state;
    state->changes = context->resident.changes;
    state->side = side;
    state->view = (rs_view){0};
    lay_out(state, &self->pool, scene);
    if (!rs_pool_fit(&self->pool, &context->heap, err)) return false;
    lay_out(state, &self->pool, scene);
    return true;
}

static bool same_vector(rs_dvec3 a, rs_dvec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* Of one light, in one state of the scene. */
static bool same_window(const rs_shadow_window *a, const rs_shadow_window *b) {
    return a->texel == b->texel && a->center_x == b->center_x && a->center_y == b->center_y &&
           same_vector(a->axes.forward, b->axes.forward);
}

static bool same_sight(const rs_view *a, const rs_view *b) {
    /* A camera has no padding, and zeros of unequal sign would only cost a survey. */
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c)
    return memcmp(&a->camera, &b->camera, sizeof a->camera) == 0 && a->width == b->width &&
           a->height == b->height && a->cull == b->cull;
}

/* The tables, while they are written. */
typedef struct writer {
    rs_shadows *self;
    rs_context *context;
    rs_dvec3 eye;
    uint32_t count;
    rs_error *err;
} writer;

/* Appends the map of a window, which is drawn unless its slot holds it already. */
static bool add_map(writer *out, const rs_light_desc *light, const rs_shadow_window *window,
                    rs_shadow_slot *slot, double border) {
    if (window->width == 0) return true;
    if (!same_window(window, &slot->window)) {
        slot->window = *window;
        if (!rs_shadow_draw(out->context, light->range, slot, out->err)) return false;
    }
    const rs_shadow_map map =
        rs_shadow_map_of(slot, &out->context->resident.bounds, out->eye, border);
    rs_device *device = out->context->heap.device;
    return device->write(device, &out->self->state->maps[out->count++], &map, sizeof map, out->err);
}

/* -1 when none is left. */
static int finest_detail(const rs_shadow_plan *plan) {
    int finest = -1;
    for (int i = 0; i < RS_SHADOW_DETAILS; i++)
        if (plan->details[i].width &&
            (finest < 0 || plan->details[i].texel < plan->details[finest].texel))
            finest = i;
    return finest;
}

static bool add_light(writer *out, const rs_scene *scene, size_t index) {
    shadow_state *state = out->self->state;
    const rs_light_desc *light = &scene->lights.items[index];
    light_slots *slots = &state->lights[index];
    rs_shadow_plan plan = rs_shadow_plan_bases(light, &out->context->resident.bounds, state->side);
    rs_shadow_plan_details(&plan, light, state->side, details_of(scene, light), state->receivers,
                           state->receiver_count);
    for (int i = finest_detail(&plan); i >= 0; i = finest_detail(&plan)) {
        if (!add_map(out, light, &plan.details[i], &slots->details[i],
                     (double)state->side / DETAIL_BORDERS))
            return false;
        plan.details[i].width = 0;
    }
    for (int i = 0; i < RS_SHADOW_BASES; i++)
        if (!add_map(out, light, &plan.bases[i], &slots->bases[i], BASE_BORDER)) return false;
    return true;
}

static bool write_tables(rs_shadows *self, rs_context *context, const rs_scene *scene,
                         const rs_view *view, rs_error *err) {
    shadow_state *state = self->state;
    const size_t count = scene->lights.count;
    bool has_details = false;
    for (size_t i = 0; i < count; i++)
        has_details |= details_of(scene, &scene->lights.items[i]) > 0;
    if (has_details &&
        !rs_shadow_prepass(context, view, state->receivers, &state->receiver_count, err))
        return false;

    writer out = {self, context, rs_dvec3_load(view->camera.eye), .err = err};
    uint32_t first_maps[RS_MAX_SHADOW_LIGHTS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        if (!add_light(&out, scene, i)) return false;
        first_maps[i + 1] = out.count;
    }
    state->view = *view;
    rs_device *device = context->heap.device;
    return device->write(device, state->first_maps, first_maps, (count + 1) * sizeof *first_maps,
                         err);
}

bool rs_shadows_update(rs_shadows *self, rs_context *context, const rs_scene *scene,
                       const rs_view *view, rs_frame *frame, rs_error *err) {
    if (scene->lights.count > RS_MAX_SHADOW_LIGHTS)
        return rs_fail(err, RS_ERR_LIMIT, "the scene has %zu lights; the limit with shadows is %d",
                       scene->lights.count, RS_MAX_SHADOW_LIGHTS);
    if (scene->lights.count == 0 || scene->instances.count == 0) return true;
    if (!self->state) self->state = rs_alloc(1, sizeof *self->state, err);
    const shadow_state *state = self->state;
    if (!state) return false;

    const uint32_t side = choose_side(scene, view);
    const bool holds = state->changes == context->resident.changes && state->side == side;
    if (!(holds || start_afresh(self, context, scene, side, err)) ||
        !(same_sight(&state->view, view) || write_tables(self, context, scene, view, err))) {
        rs_shadows_release(self, &context->heap);
        return rs_fail_in(err, "cannot draw shadows");
    }
    frame->lighting.shadows = (rs_shadow_tables){state->maps, state->first_maps};
    return true;
}

void rs_shadows_release(rs_shadows *self, rs_heap *heap) {
    rs_pool_release(&self->pool, heap);
    free(self->state);
    *self = (rs_shadows){0};
}
