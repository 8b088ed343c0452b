#include "render/scene/upload.h"

#include <stdlib.h>

#include "render/scene/hierarchy.h"
#include "render/scene/packer.h"
#include "render/scene/records.h"
#include "render/scene/render_passes.h"
#include "render/scene/splat_tables.h"

RS_SAME_CHOICE(RS_PRIMITIVE_LINE, RS_LINES);
RS_SAME_CHOICE(RS_PRIMITIVE_POINT, RS_POINTS);

enum {
    MAX_ID_BITS = 48 /* leaves depth 8 bits of mantissa */
};

typedef struct walk {
    rs_resident *resident;
    const rs_scene *scene;
    rs_packer out;
    rs_hierarchy hierarchy;
} walk;

static void store_attributes(walk *up) {
    rs_resident *resident = up->resident;
    for (size_t i = 0; i < up->scene->meshes.count && rs_packer_writes(&up->out); i++) {
        rs_mesh_attribute attribute = {0};
        up->out.failed = !rs_resource_cache_find_attribute(
            &resident->cache, up->out.allocator, &up->scene->meshes.items[i],
            up->scene->attribute_channels, &attribute, up->out.err);
        rs_pack_entry(&up->out, resident->attributes, i, &attribute, sizeof attribute);
    }
}

static void send_meshes(walk *up) {
    rs_resident *resident = up->resident;
    const size_t count = up->scene->meshes.count;
    rs_mesh_record *records = resident->cache.meshes.items;
    resident->attributes = rs_pack_room(&up->out, count, sizeof *resident->attributes);
    store_attributes(up);
    for (size_t i = 0; i < count && up->out.writing; i++) {
        records[i].attribute = &resident->attributes[i];
        resident->tables.has_large_meshes |=
            rs_is_large_mesh(up->out.allocator->device, &up->scene->meshes.items[i]);
        resident->tables.has_packed_meshes |= records[i].bvh.packed != NULL;
    }
    resident->meshes = rs_pack_copy(&up->out, records, count, sizeof *records);
}

static void store_lights(walk *up) {
    for (size_t i = 0; i < up->scene->lights.count; i++) {
        const rs_light_record record = rs_light_record_of(&up->scene->lights.items[i]);
        rs_pack_entry(&up->out, up->resident->tables.lights, i, &record, sizeof record);
    }
}

static void send_lights(walk *up) {
    rs_scene_tables *tables = &up->resident->tables;
    tables->light_count = (uint32_t)up->scene->lights.count;
    tables->lights = rs_pack_room(&up->out, tables->light_count, sizeof *tables->lights);
    store_lights(up);
}

static void store_instances(walk *up) {
    rs_resident *resident = up->resident;
    uint64_t id = 1;
    for (size_t i = 0; i < up->scene->instances.count && up->out.writing; i++) {
        const rs_instance_data *instance = &up->scene->instances.items[i];
        const rs_transform world = rs_instance_to_world(up->scene, resident->moved, instance);
        rs_instance_record record = rs_instance_record_of(&world, id);
        record.mesh = &resident->meshes[instance->mesh.id - 1];
        record.material = &resident->materials[instance->material.id - 1];
        record.pass = rs_is_drawn(up->scene, instance) ? resident->instance_passes[i]
                                                       : (uint8_t)RS_RENDER_PASSES;
        record.primitive = (uint8_t)rs_mesh_of(up->scene, instance)->topology;
        record.shows_splats = rs_mesh_of(up->scene, instance)->splats && !instance->hidden;
        rs_pack_entry(&up->out, resident->tables.instances, i, &record, sizeof record);
        id += rs_mesh_of(up->scene, instance)->triangle_count;
    }
}

static const rs_mesh_data *mesh_at(const rs_scene *scene, size_t instance) {
    return rs_mesh_of(scene, &scene->instances.items[instance]);
}

static void send_roots(walk *up) {
    const rs_hierarchy *plan = &up->hierarchy;
    rs_scene_tables *tables = &up->resident->tables;
    tables->root_count = 0;
    for (uint32_t i = 0; i < plan->ungrouped_count; i++) {
        const rs_cluster_bvh *bvh = &mesh_at(up->scene, plan->order[i])->bvh;
        tables->root_count += rs_bvh_level_size(bvh, rs_root_level(bvh, plan->root_level));
    }
    tables->roots = rs_pack_room(&up->out, tables->root_count, sizeof *tables->roots);

    size_t stored = 0;
    for (uint32_t i = 0; i < plan->ungrouped_count && up->out.writing; i++) {
        const rs_instance_data *instance = &up->scene->instances.items[plan->order[i]];
        const rs_cluster_bvh *bvh = &rs_mesh_of(up->scene, instance)->bvh;
        rs_subtree root = {&up->resident->meshes[instance->mesh.id - 1].bvh, plan->order[i],
                           rs_root_level(bvh, plan->root_level), 0};
        for (; root.index < rs_bvh_level_size(bvh, root.level); root.index++)
            rs_pack_entry(&up->out, tables->roots, stored++, &root, sizeof root);
    }
}

/* Their boxes are fitted on the device, where meshes deform. */
static void send_groups(walk *up) {
    rs_scene_tables *tables = &up->resident->tables;
    tables->ungrouped_count = up->hierarchy.ungrouped_count;
    tables->member_count = tables->instance_count - tables->ungrouped_count;
    tables->group_count = (tables->member_count + RS_GROUP - 1) / RS_GROUP;
    if (tables->group_count == 0) return;
    tables->ungrouped = rs_pack_copy(&up->out, up->hierarchy.order, tables->instance_count,
                                     sizeof *tables->ungrouped);
    if (up->out.writing) tables->members = tables->ungrouped + tables->ungrouped_count;
    tables->groups = rs_pack_room(&up->out, tables->group_count, sizeof *tables->groups);
    rs_dvec3_store(tables->group_origin, rs_box_center(&up->resident->bounds));
}

/* With several entries to an instance, most ids need no search at all. */
static void send_id_index(walk *up, uint64_t last_id) {
    const rs_scene *scene = up->scene;
    rs_scene_tables *tables = &up->resident->tables;
    tables->id_index_shift = 0;
    while (last_id >> tables->id_index_shift > 4096 + 4 * scene->instances.count)
        tables->id_index_shift++;
    const size_t count = (last_id >> tables->id_index_shift) + 2;
    tables->id_index = rs_pack_room(&up->out, count, sizeof *tables->id_index);

    uint32_t instance = 0;
    uint64_t first_id = 1;
    for (size_t i = 0; i < count && up->out.writing; i++) {
        while (instance + 1 < scene->instances.count &&
               first_id + mesh_at(scene, instance)->triangle_count <= i << tables->id_index_shift)
            first_id += mesh_at(scene, instance++)->triangle_count;
        rs_pack_entry(&up->out, tables->id_index, i, &instance, sizeof instance);
    }
}

static void send_instances(walk *up) {
    const rs_scene *scene = up->scene;
    rs_scene_tables *tables = &up->resident->tables;
    uint64_t last_id = 0;
    for (size_t i = 0; i < scene->instances.count; i++)
        last_id += mesh_at(scene, i)->triangle_count;
    tables->last_id = last_id;

    if (last_id >> MAX_ID_BITS)
        up->out.failed =
            !rs_fail(up->out.err, RS_ERR_LIMIT, "the scene draws %.3g triangles; the limit is 2^%d",
                     (double)last_id, MAX_ID_BITS);

    tables->instance_count = (uint32_t)scene->instances.count;
    tables->instances = rs_pack_room(&up->out, tables->instance_count, sizeof *tables->instances);
    store_instances(up);
    send_roots(up);
    send_id_index(up, last_id);
    send_groups(up);
}

static bool send_tables(walk *up) {
    send_meshes(up);
    send_lights(up);
    send_instances(up);
    up->resident->tables.splats = rs_pack_splat_tables(&up->out, &up->resident->cache, up->scene);
    return !up->out.failed;
}

static void release_tables(rs_resident *resident, rs_allocator *allocator) {
    rs_arena_release(&resident->arena, allocator);
    free(resident->instance_passes);
    resident->instance_passes = NULL;
    resident->tables = (rs_scene_tables){0};
}

/* Finds the passes and shaders that a frame needs. Hidden instances count, so showing one changes
 * nothing but its record. */
static void survey_materials(rs_resident *resident, const rs_scene *scene) {
    rs_scene_tables *tables = &resident->tables;
    tables->has_plain = tables->has_extended = false;
    tables->needs_full_shader = tables->has_transmission = false;
    tables->has_lit = tables->has_points = tables->has_featureless_points = false;
    tables->passes = tables->stroke_passes = 0;
    for (size_t i = 0; i < scene->instances.count; i++) {
        if (mesh_at(scene, i)->splats) continue;
        const rs_material_record *material =
            &resident->cache.host_materials.items[scene->instances.items[i].material.id - 1];
        const rs_mesh_data *mesh = mesh_at(scene, i);
        const bool is_stroke = mesh->topology != RS_TRIANGLES,
                   is_cloud = mesh->topology == RS_POINTS;
        tables->has_lit |= !material->unlit && (!is_stroke || mesh->normals);
        tables->has_points |= is_cloud;
        tables->has_featureless_points |=
            is_cloud && rs_is_featureless(mesh->colors || mesh->normals, material);
        tables->has_plain |= !rs_needs_extended_shader(material, is_stroke);
        tables->has_extended |= rs_needs_extended_shader(material, is_stroke);
        tables->needs_full_shader |= material->needs_full_shader;
        tables->has_transmission |= material->transmits;
        const uint8_t pass_bit = (uint8_t)(1 << resident->instance_passes[i]);
        tables->passes |= pass_bit;
        if (is_stroke) tables->stroke_passes |= pass_bit;
    }
}

static bool update_materials(rs_resident *resident, rs_allocator *allocator, const rs_scene *scene,
                             rs_error *err) {
    if (!rs_resource_cache_update_materials(&resident->cache, allocator, scene, err)) return false;
    resident->materials = (rs_material_record *)resident->cache.materials.arena.memory;
    return true;
}

static bool send_scene(rs_resident *resident, rs_allocator *allocator, const rs_scene *scene,
                       rs_error *err) {
    release_tables(resident, allocator);
    resident->instance_passes = rs_choose_render_passes(scene, err);
    resident->bounds = rs_scene_loose_bounds(scene, resident->moved);
    resident->clusters = rs_count_nodes(scene, 0);
    rs_resource_cache *cache = &resident->cache;
    walk up = {resident, scene, .out = {&resident->arena, allocator, .err = err}};
    const bool ok = resident->instance_passes &&
                    rs_resource_cache_add_meshes(cache, allocator, scene->meshes.items,
                                                 scene->meshes.count, err) &&
                    rs_resource_cache_add_images(cache, allocator, scene->images.items,
                                                 scene->images.count, err) &&
                    update_materials(resident, allocator, scene, err) &&
                    rs_hierarchy_plan(scene, &resident->bounds, &up.hierarchy, err) &&
                    send_tables(&up) && rs_packer_fit(&up.out) && send_tables(&up);
    free(up.hierarchy.order);
    if (ok) survey_materials(resident, scene);
    resident->uploads += ok;
    return ok;
}

/* With `has_moved` it writes every table that a replay does, as replays come between frames unseen.
 */
static bool send_edits(rs_resident *resident, rs_allocator *allocator, const rs_scene *scene,
                       bool has_moved, rs_error *err) {
    const rs_material_record *materials = resident->materials;
    if (!update_materials(resident, allocator, scene, err)) return false;
    const bool reassigned = resident->assignment_revision != scene->assignment_revision;
    bool instances_differ = has_moved || reassigned || resident->materials != materials;
    if (reassigned || resident->material_revision != scene->material_revision) {
        instances_differ |= rs_update_render_passes(scene, resident->instance_passes);
        survey_materials(resident, scene);
    }
    walk up = {resident, scene, .out = {&resident->arena, allocator, .writing = true, .err = err}};
    if (resident->attribute_revision != scene->attribute_revision ||
        (has_moved && scene->attribute_channels))
        store_attributes(&up);
    if (has_moved || resident->light_revision != scene->light_revision) store_lights(&up);
    if (instances_differ) store_instances(&up);
    if (has_moved) resident->bounds = rs_scene_loose_bounds(scene, resident->moved);
    return !up.out.failed;
}

static bool is_edited(const rs_resident *resident, const rs_scene *scene) {
    return resident->assignment_revision != scene->assignment_revision ||
           resident->material_revision != scene->material_revision ||
           resident->light_revision != scene->light_revision ||
           resident->attribute_revision != scene->attribute_revision;
}

static bool belongs_to(const rs_resident *resident, const rs_scene *scene) {
    return resident->scene == scene && resident->identity == scene->identity &&
           resident->mesh_revision == scene->mesh_revision;
}

bool rs_resident_has_tables(const rs_resident *resident, const rs_scene *scene) {
    return belongs_to(resident, scene) && resident->instance_passes &&
           resident->content_revision == scene->content_revision &&
           !rs_resource_cache_must_unpack(&resident->cache, scene);
}

void rs_resident_claim(rs_resident *resident, rs_allocator *allocator, const rs_scene *scene) {
    if (belongs_to(resident, scene)) return;
    rs_resident_release(resident, allocator);
    resident->scene = scene;
    resident->identity = scene->identity;
    resident->mesh_revision = scene->mesh_revision;
}

bool rs_resident_update(rs_resident *resident, rs_allocator *allocator, const rs_scene *scene,
                        const rs_moved_meshes *moved, rs_error *err) {
    rs_resident_claim(resident, allocator, scene);
    resident->moved = moved;
    const uint64_t transforms = scene->transform_revision + (moved ? moved->origin_revision : 0);
    const bool has_tables = rs_resident_has_tables(resident, scene);
    const bool has_moved = resident->transform_revision != transforms;
    if (has_tables && !has_moved && !is_edited(resident, scene)) return true;
    if (has_tables && !send_edits(resident, allocator, scene, has_moved, err)) {
        resident->transform_revision = UINT64_MAX; /* the next update writes all that this began */
        return rs_fail_in(err, "cannot update the scene");
    }
    if (!has_tables && !send_scene(resident, allocator, scene, err)) {
        rs_resident_release(resident, allocator);
        return rs_fail_in(err, "cannot upload the scene");
    }
    resident->changes++;
    resident->content_revision = scene->content_revision;
    resident->transform_revision = transforms;
    resident->assignment_revision = scene->assignment_revision;
    resident->material_revision = scene->material_revision;
    resident->light_revision = scene->light_revision;
    resident->attribute_revision = scene->attribute_revision;
    return true;
}

void rs_resident_release(rs_resident *resident, rs_allocator *allocator) {
    release_tables(resident, allocator);
    rs_resource_cache_release(&resident->cache, allocator);
    *resident = (rs_resident){.uploads = resident->uploads, .changes = resident->changes};
}
