#include "render/worlds/varying.h"

#include <stdlib.h>

#include "render/scene/records.h"
#include "scene/animation/deformer.h"
#include "scene/snapshot.h"

/* The tables, on the host. */
typedef struct draft {
    const rs_scene *scene;
    const rs_resident *resident;
    const rs_snapshot *snapshot;
    bool with_subject;
    uint32_t *slots;
    RS_LIST(rs_varying_instance) instances;
    rs_alpha_rule *alpha_rules;
    rs_error *err;
} draft;

static bool names_instances(const rs_worlds *worlds) {
    return worlds->transforms.data || worlds->visible.data || worlds->colors.data ||
           worlds->materials.data;
}

bool rs_check_instance_count(const rs_scene *scene, const rs_worlds *worlds, rs_error *err) {
    const uint32_t count = worlds->instance_count;
    return worlds->instances || count == 0 || count == scene->instances.count ||
           rs_fail(err, RS_ERR_ARGUMENT,
                   "instance_count is %u, but without `instances` the arrays are for all %zu",
                   count, scene->instances.count);
}

static bool make_key(rs_varying *self, const rs_resident *resident, const rs_worlds *worlds,
                     const rs_world_meshes *meshes, bool with_subject, rs_error *err) {
    const uint32_t listed = worlds->instances ? worlds->instance_count : 0;
    const uint64_t start[] = {resident->changes,    names_instances(worlds),
                              !worlds->colors.data, !worlds->materials.data,
                              !worlds->instances,   listed,
                              with_subject};
    const size_t list_words = (listed + (size_t)1) / 2;
    const size_t count = RS_COUNT_OF(start) + list_words + meshes->used.count;
    if (!RS_LIST_RESERVE(&self->next_key, count, err)) return false;
    uint64_t *key = self->next_key.items;
    self->next_key.count = count;
    memset(key, 0, count * sizeof *key);
    memcpy(key, start, sizeof start);
    if (listed)
        memcpy(key + RS_COUNT_OF(start), worlds->instances, listed * sizeof *worlds->instances);
    for (size_t i = 0; i < meshes->used.count; i++)
        key[RS_COUNT_OF(start) + list_words + i] = meshes->used.items[i].index;
    return true;
}

static bool add_instance(draft *made, uint32_t index, uint32_t column) {
    const rs_instance_data *instance = &made->scene->instances.items[index];
    const double *m = made->snapshot ? made->snapshot->transforms[index].m : instance->transform.m;
    const rs_mesh_data *mesh = rs_mesh_of(made->scene, instance);
    rs_varying_instance entry = {
        .instance = index,
        .column = column,
        .mesh = RS_NOT_VARYING,
        .is_empty = mesh->triangle_count == 0,
        .deforms = mesh->deformer != NULL,
        .has_splats = mesh->splats && mesh->splats->box.low[0] <= mesh->splats->box.high[0],
        .transform = {{rs_dvec3_load(m), rs_dvec3_load(m + 4), rs_dvec3_load(m + 8),
                       rs_dvec3_load(m + 12)}},
        .mesh_origin = rs_mesh_origin(made->scene, made->resident, instance->mesh.id - 1)};
    if (entry.deforms) entry.box = mesh->deformer->bounds;
    if (entry.has_splats) entry.box = mesh->splats->subject;
    made->slots[index] = (uint32_t)made->instances.count;
    return RS_LIST_PUSH(&made->instances, entry, made->err);
}

static bool add_named(draft *made, const rs_worlds *worlds) {
    for (uint32_t i = 0; names_instances(worlds) && i < rs_named_count(made->scene, worlds); i++) {
        const uint32_t index = worlds->instances ? worlds->instances[i] : i;
        if (index >= made->scene->instances.count)
            return rs_fail(made->err, RS_ERR_ARGUMENT, "there is no instance %u: the scene has %zu",
                           index, made->scene->instances.count);
        if (made->slots[index] != RS_NOT_VARYING)
            return rs_fail(made->err, RS_ERR_ARGUMENT, "instance %u is named twice", index);
        if (!add_instance(made, index, i)) return false;
    }
    return true;
}

static bool add_users_of_meshes(draft *made, const rs_world_meshes *meshes) {
    const rs_scene *scene = made->scene;
    uint32_t *places = rs_alloc(scene->meshes.count, sizeof *places, made->err); /* plus one */
    bool ok = places != NULL;
    for (uint32_t i = 0; ok && i < meshes->used.count; i++) {
        const uint32_t mesh = meshes->used.items[i].index;
        ok = !places[mesh] ||
             rs_fail(made->err, RS_ERR_ARGUMENT, "mesh %u is given vertices twice", mesh + 1);
        places[mesh] = i + 1;
    }
    for (uint32_t i = 0; ok && i < scene->instances.count; i++) {
        const uint32_t place = places[scene->instances.items[i].mesh.id - 1];
        if (!place) continue;
        ok = made->slots[i] != RS_NOT_VARYING || add_instance(made, i, RS_NOT_VARYING);
        if (ok) made->instances.items[made->slots[i]].mesh = place - 1;
    }
    free(places);
    return ok;
}

static rs_alpha_rule alpha_rule_of(const rs_scene *scene, const rs_material_desc *material) {
    const uint32_t image = material->textures[RS_SLOT_BASE_COLOR].image.id;
    const bool blends = material->alpha_mode == RS_ALPHA_BLEND;
    return (rs_alpha_rule){.pass = material->alpha_mode == RS_ALPHA_OPAQUE ? RS_PASS_OPAQUE
                                   : blends                                ? RS_PASS_BLENDED
                                                                           : RS_PASS_MASKED,
                           .opaque_alpha = blends ? 1 : material->alpha_cutoff,
                           .clear_texels = image && !scene->images.items[image - 1].opaque};
}

/* The host cannot see which material or alpha a world chooses, so it allows for each. */
static void allow_for(rs_scene_tables *tables, const draft *made, uint32_t material, bool strokes) {
    const rs_material_record record =
        rs_material_record_of(made->scene, &made->scene->materials.items[material]);
    const uint8_t passes = (uint8_t)(1 << RS_PASS_OPAQUE | 1 << made->alpha_rules[material].pass);
    tables->passes |= passes;
    if (strokes) tables->stroke_passes |= passes;
    tables->has_plain |= !record.extended;
    tables->has_extended |= rs_needs_extended_shader(&record, strokes);
    tables->needs_full_shader |= record.needs_full_shader;
    tables->has_transmission |= record.transmits;
    tables->has_lit |= !record.unlit && !strokes;
}

static void allow_for_all(rs_scene_tables *tables, const draft *made, const rs_worlds *worlds) {
    const rs_scene *scene = made->scene;
    bool any_strokes = false;
    for (size_t i = 0; i < made->instances.count; i++) {
        const uint32_t index = made->instances.items[i].instance;
        const rs_instance_data *instance = &scene->instances.items[index];
        const bool strokes = rs_mesh_of(scene, instance)->topology != RS_TRIANGLES;
        any_strokes |= strokes;
        if (worlds->colors.data || worlds->materials.data || instance->hidden)
            allow_for(tables, made, instance->material.id - 1, strokes);
    }
    for (uint32_t i = 0; worlds->materials.data && i < scene->materials.count; i++)
        allow_for(tables, made, i, any_strokes);
}

static rs_atomic_box atomic_box_of(rs_box box) {
    rs_atomic_box shared = {{0}, {0}};
    for (int axis = 0; axis < 3 && box.low[0] <= box.high[0]; axis++)
        rs_extend_box(&shared, axis, box.low[axis], box.high[axis]);
    return shared;
}

static bool pack(rs_varying *self, rs_packer *out, const draft *made) {
    const rs_scene *scene = made->scene;
    const uint32_t count = (uint32_t)made->instances.count;
    self->arena.used = 0;
    self->tables.count = self->scene.worlds.instances_per_world = count;
    if (count == 0) return true;
    self->tables.instances =
        rs_pack_copy(out, made->instances.items, count, sizeof *made->instances.items);
    self->tables.alpha_rules =
        rs_pack_copy(out, made->alpha_rules, scene->materials.count, sizeof *made->alpha_rules);
    self->scene.worlds.slots =
        rs_pack_copy(out, made->slots, scene->instances.count, sizeof *made->slots);
    return !out->failed;
}

static bool remake(rs_varying *self, rs_context *context, draft *made, const rs_worlds *worlds,
                   const rs_world_meshes *meshes) {
    const rs_scene *scene = made->scene;
    made->slots = rs_alloc(scene->instances.count, sizeof *made->slots, made->err);
    made->alpha_rules = rs_alloc(scene->materials.count, sizeof *made->alpha_rules, made->err);
    if (!made->slots || !made->alpha_rules) return false;
    for (size_t i = 0; i < scene->instances.count; i++) made->slots[i] = RS_NOT_VARYING;
    for (size_t i = 0; i < scene->materials.count; i++)
        made->alpha_rules[i] = alpha_rule_of(scene, &scene->materials.items[i]);
    if (!add_named(made, worlds) || !add_users_of_meshes(made, meshes)) return false;

    self->scene = context->resident.tables;
    self->scene.worlds.has_meshes = meshes->used.count > 0;
    allow_for_all(&self->scene, made, worlds);
    const rs_moved_meshes *moved = made->resident->moved;
    self->shared_bounds = atomic_box_of(rs_scene_loose_bounds_without(scene, moved, made->slots));
    if (made->with_subject)
        self->shared_subject =
            atomic_box_of(rs_scene_subject_bounds_without(scene, moved, made->slots));
    rs_packer out = {&self->arena, &context->allocator, .err = made->err};
    return pack(self, &out, made) && rs_packer_fit(&out) && pack(self, &out, made);
}

bool rs_varying_update(rs_varying *self, rs_context *context, const rs_scene *scene,
                       const rs_worlds *worlds, const rs_world_meshes *meshes,
                       const rs_snapshot *snapshot, bool with_subject, rs_error *err) {
    if (!rs_check_instance_count(scene, worlds, err) ||
        !make_key(self, &context->resident, worlds, meshes, with_subject, err))
        return false;
    const size_t bytes = self->next_key.count * sizeof *self->key.items;
    if (!snapshot && self->key.count == self->next_key.count &&
        memcmp(self->key.items, self->next_key.items, bytes) == 0)
        return true;

    self->key.count = 0;
    draft made = {scene, &context->resident, snapshot, with_subject, .err = err};
    const bool ok = remake(self, context, &made, worlds, meshes) &&
                    RS_LIST_RESERVE(&self->key, self->next_key.count, err);
    free(made.slots);
    free(made.instances.items);
    free(made.alpha_rules);
    if (!ok || snapshot) return ok;
    memcpy(self->key.items, self->next_key.items, bytes);
    self->key.count = self->next_key.count;
    return true;
}

void rs_varying_release(rs_varying *self, rs_allocator *allocator) {
    rs_arena_release(&self->arena, allocator);
    free(self->key.items);
    free(self->next_key.items);
}
