#include "render/scene/upload.h"

#include <stdlib.h>

#include "render/scene/hierarchy.h"
#include "render/scene/packer.h"
#include "render/scene/records.h"
#include "render/scene/render_passes.h"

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

/* Tables whose entries point to other things are gathered on the host and sent whole, after those
 * things, so that all writes run forwards through the arena and can be merged. */
static void *send_table(walk *up, void *items, size_t count, size_t item_size) {
    void *table = rs_pack_copy(&up->out, items, count, item_size);
    free(items);
    return table;
}

static void *host_table(walk *up, size_t count, size_t item_size) {
    void *items = up->out.failed ? NULL : rs_alloc(count, item_size, up->out.err);
    up->out.failed = !items;
    return items;
}

static void send_meshes(walk *up) {
    rs_resident *resident = up->resident;
    resident->meshes = rs_pack_copy(&up->out, resident->cache.meshes.items, up->scene->meshes.count,
                                    sizeof *resident->meshes);
}

/* `texels` remembers, for each image, where the software sampler finds it. */
static const rs_texture_record *send_texture(walk *up, const rs_texture *texture, bool tests_alpha,
                                             const uint32_t **texels) {
    if (!texture->image.id) return NULL;
    rs_device *device = up->out.allocator->device;
    const uint32_t index = texture->image.id - 1;
    const rs_image_data *image = &up->scene->images.items[index];
    if (!texels[index] && (tests_alpha || !device->bind_texture)) {
        const void *shared = rs_pack_shared(&up->out, image->texels, rs_image_data_bytes(image), 1);
        texels[index] = up->out.writing ? shared : image->texels;
    }
    rs_texture_record record = rs_texture_record_of(texture, image);
    record.texels = texels[index];
    if (rs_packer_writes(&up->out) && device->bind_texture)
        up->out.failed = !device->bind_texture(
            device, up->resident->cache.images.items[image->serial - 1], &record, up->out.err);
    return rs_pack_copy(&up->out, &record, 1, sizeof record);
}

static void send_materials(walk *up) {
    const size_t count = up->scene->materials.count;
    const uint32_t **texels = host_table(up, up->scene->images.count, sizeof *texels);
    rs_material_record *records = host_table(up, count, sizeof *records);
    for (size_t i = 0; i < count && records; i++) {
        const rs_material_desc *material = &up->scene->materials.items[i];
        records[i] = rs_material_record_of(up->scene, material);
        for (int map = 0; map < RS_MAP_COUNT; map++)
            records[i].maps[map] = send_texture(
                up, &material->textures[map],
                material->alpha_mode != RS_ALPHA_OPAQUE && map == RS_MAP_BASE_COLOR, texels);
    }
    free((void *)texels);
    up->resident->materials = send_table(up, records, count, sizeof *records);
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
        record.pass = resident->instance_passes[i];
        record.primitive = (uint8_t)rs_mesh_of(up->scene, instance)->topology;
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
    for (size_t i = 0; i < scene->instances.count; i++) {
        const uint32_t material = scene->instances.items[i].material.id - 1;
        const rs_material_record record =
            rs_material_record_of(scene, &scene->materials.items[material]);
        const bool stroke_glows =
            rs_largest(record.emissive) > 0 &&
            rs_mesh_of(scene, &scene->instances.items[i])->topology != RS_TRIANGLES;
        tables->has_extended |= record.extended || stroke_glows;
        tables->has_transmission |= record.transmits;
        const uint8_t pass_bit = (uint8_t)(1 << up->resident->instance_passes[i]);
        tables->passes |= pass_bit;
        if (mesh_at(scene, i)->topology != RS_TRIANGLES) tables->stroke_passes |= pass_bit;
        last_id += mesh_at(scene, i)->triangle_count;
    }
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
    send_materials(up);
    send_lights(up);
    send_instances(up);
    return !up->out.failed;
}

static void release_tables(rs_resident *resident, rs_allocator *allocator) {
    if (allocator->device->unbind_textures) allocator->device->unbind_textures(allocator->device);
    rs_arena_release(&resident->arena, allocator);
    free(resident->instance_passes);
    resident->instance_passes = NULL;
    resident->tables = (rs_scene_tables){0};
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
                    rs_hierarchy_plan(scene, &resident->bounds, &up.hierarchy, err) &&
                    send_tables(&up) && rs_packer_fit(&up.out) && send_tables(&up);
    free(up.hierarchy.order);
    resident->uploads += ok;
    return ok;
}

static bool send_transforms(rs_resident *resident, rs_allocator *allocator, const rs_scene *scene,
                            rs_error *err) {
    walk up = {resident, scene, .out = {&resident->arena, allocator, .writing = true, .err = err}};
    store_lights(&up);
    store_instances(&up);
    resident->bounds = rs_scene_loose_bounds(scene, resident->moved);
    return !up.out.failed;
}

void rs_resident_claim(rs_resident *resident, rs_allocator *allocator, const rs_scene *scene) {
    if (resident->scene == scene && resident->identity == scene->identity &&
        resident->mesh_revision == scene->mesh_revision)
        return;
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
    const bool has_tables =
        resident->instance_passes && resident->content_revision == scene->content_revision;
    if (has_tables && resident->transform_revision == transforms) return true;
    if (!(has_tables ? send_transforms : send_scene)(resident, allocator, scene, err)) {
        rs_resident_release(resident, allocator);
        return rs_fail_in(err, "cannot upload the scene");
    }
    resident->changes++;
    resident->content_revision = scene->content_revision;
    resident->transform_revision = transforms;
    return true;
}

void rs_resident_release(rs_resident *resident, rs_allocator *allocator) {
    release_tables(resident, allocator);
    rs_resource_cache_release(&resident->cache, allocator);
    *resident = (rs_resident){.uploads = resident->uploads, .changes = resident->changes};
}
