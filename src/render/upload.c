#include "render/upload.h"

#include <stdlib.h>

#include "render/hierarchy.h"
#include "render/layers.h"
#include "render/records.h"

RS_SAME_CHOICE(RS_PRIMITIVE_LINE, RS_LINES);
RS_SAME_CHOICE(RS_PRIMITIVE_POINT, RS_POINTS);

enum {

    MIN_ID_BITS = 33,
    MAX_ID_BITS = 48 /* leaves depth 8 bits of mantissa */
};

/* One walk over the scene. The first only measures; the second has memory, and writes. */
typedef struct walk {
    rs_resident *resident;
    rs_device *device;
    const rs_scene *scene;
    bool writing, ok;
    rs_error *err;
    rs_hierarchy hierarchy;
} walk;

/* Sets entry `index` of a reserved table. */
static void store(walk *up, const void *table, size_t index, const void *item, size_t size) {
    if (up->writing && up->ok)
        up->ok =
            up->device->write(up->device, (uint8_t *)table + index * size, item, size, up->err);
}

static void *reserve(walk *up, size_t count, size_t item_size) {
    rs_pool *pool = &up->resident->pool;
    const size_t end = pool->used;
    uint8_t *memory = rs_pool_take(pool, count, item_size);
    /* Writing the padding too lets the back end merge its neighbours into one copy. */
    static const uint8_t zeros[RS_POOL_ALIGNMENT] = {0};
    if (up->writing) store(up, pool->memory + end, 0, zeros, (size_t)(memory - pool->memory) - end);
    return memory;
}

/* One of the scene's own arrays, where the back end can read it. */
static const void *share(walk *up, const void *items, size_t count, size_t item_size) {
    if (!items || up->device->reads_host_memory) return items;
    const void *copy = reserve(up, count, item_size);
    store(up, copy, 0, items, count * item_size);
    return copy;
}

/* Tables whose entries point to other things are gathered on the host and sent whole, after those
 * things, so that all writes run forwards through the pool and can be merged. */
static void *send_table(walk *up, void *items, size_t count, size_t item_size) {
    void *table = reserve(up, count, item_size);
    store(up, table, 0, items, count * item_size);
    free(items);
    return table;
}

static void *host_table(walk *up, size_t count, size_t item_size) {
    void *items = up->ok ? rs_alloc(count, item_size, up->err) : NULL;
    up->ok = items != NULL;
    return items;
}

static void send_meshes(walk *up) {
    const size_t count = up->scene->meshes.count;
    rs_mesh_record *records = host_table(up, count, sizeof *records);
    for (size_t i = 0; i < count && records; i++) {
        const rs_mesh_data *mesh = &up->scene->meshes.items[i];
        const rs_cluster_tree *tree = &mesh->tree;
        rs_mesh_record *record = &records[i];
        record->tree = *tree;
        record->tree.clusters =
            share(up, tree->clusters, rs_tree_level_size(tree, 0), sizeof(rs_cluster));
        record->tree.nodes =
            share(up, tree->nodes, tree->level_start[tree->levels], sizeof(rs_node));
        record->tree.triangles_before =
            share(up, tree->triangles_before, rs_tree_level_size(tree, 0) + 1, sizeof(uint32_t));
        record->indices = share(up, mesh->indices, mesh->triangle_count, 3 * sizeof(uint32_t));
        record->positions = share(up, mesh->positions, mesh->vertex_count, sizeof(rs_vec3));
        record->normals = share(up, mesh->normals, mesh->vertex_count, sizeof(rs_vec3));
        record->tangents = share(up, mesh->tangents, mesh->vertex_count, sizeof(rs_vec4));
        record->colors = share(up, mesh->colors, mesh->vertex_count, sizeof(rs_vec4));
        for (int set = 0; set < 2; set++)
            record->uvs[set] = share(up, mesh->uvs[set], mesh->vertex_count, sizeof(rs_vec2));
    }
    up->resident->meshes = send_table(up, records, count, sizeof *records);
}

/* `texels` remembers, for each image, where the software sampler finds it. */
static const rs_texture_record *send_texture(walk *up, const rs_texture *texture, bool tests_alpha,
                                             const uint32_t **texels) {
    if (!texture->image.id) return NULL;
    const uint32_t index = texture->image.id - 1;
    const rs_image_data *image = &up->scene->images.items[index];
    if (!texels[index] && (tests_alpha || !up->device->bind_texture)) {
        const void *shared = share(up, image->texels, rs_image_data_bytes(image), 1);
        texels[index] = up->writing ? shared : image->texels;
    }
    rs_texture_record record = rs_texture_record_of(texture, image);
    record.texels = texels[index];
    if (up->writing && up->ok && up->device->bind_texture)
        up->ok = up->device->bind_texture(up->device, index, &record, up->err);
    const rs_texture_record *place = reserve(up, 1, sizeof record);
    store(up, place, 0, &record, sizeof record);
    return place;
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
        store(up, up->resident->tables.lights, i, &record, sizeof record);
    }
}

static void send_lights(walk *up) {
    rs_scene_tables *tables = &up->resident->tables;
    tables->light_count = (uint32_t)up->scene->lights.count;
    tables->lights = reserve(up, tables->light_count, sizeof *tables->lights);
    store_lights(up);
}

static void store_instances(walk *up) {
    rs_resident *resident = up->resident;
    uint64_t id = 1;
    for (size_t i = 0; i < up->scene->instances.count && up->writing; i++) {
        const rs_instance_data *instance = &up->scene->instances.items[i];
        rs_instance_record record = rs_instance_record_of(instance, id);
        record.mesh = &resident->meshes[instance->mesh.id - 1];
        record.material = &resident->materials[instance->material.id - 1];
        record.layer = resident->layers[i];
        record.primitive = (uint8_t)rs_mesh_of(up->scene, instance)->topology;
        store(up, resident->tables.instances, i, &record, sizeof record);
        id += rs_mesh_of(up->scene, instance)->triangle_count;
    }
}

static const rs_mesh_data *mesh_at(const rs_scene *scene, size_t instance) {
    return rs_mesh_of(scene, &scene->instances.items[instance]);
}

static void send_seeds(walk *up) {
    const rs_hierarchy *plan = &up->hierarchy;
    rs_scene_tables *tables = &up->resident->tables;
    tables->seed_count = 0;
    for (uint32_t i = 0; i < plan->loose_count; i++) {
        const rs_cluster_tree *tree = &mesh_at(up->scene, plan->order[i])->tree;
        tables->seed_count += rs_tree_level_size(tree, rs_seed_level(tree, plan->seed_level));
    }
    tables->seeds = reserve(up, tables->seed_count, sizeof *tables->seeds);

    size_t stored = 0;
    for (uint32_t i = 0; i < plan->loose_count && up->writing; i++) {
        const rs_instance_data *instance = &up->scene->instances.items[plan->order[i]];
        const rs_cluster_tree *tree = &rs_mesh_of(up->scene, instance)->tree;
        rs_seed seed = {&up->resident->meshes[instance->mesh.id - 1].tree, plan->order[i],
                        rs_seed_level(tree, plan->seed_level), 0};
        for (; seed.index < rs_tree_level_size(tree, seed.level); seed.index++)
            store(up, tables->seeds, stored++, &seed, sizeof seed);
    }
}

/* Their boxes are fitted on the device, where meshes deform. */
static void send_groups(walk *up) {
    rs_scene_tables *tables = &up->resident->tables;
    tables->loose_count = up->hierarchy.loose_count;
    tables->member_count = tables->instance_count - tables->loose_count;
    tables->group_count = (tables->member_count + RS_GROUP - 1) / RS_GROUP;
    if (tables->group_count == 0) return;
    tables->loose = reserve(up, tables->instance_count, sizeof *tables->loose);
    store(up, tables->loose, 0, up->hierarchy.order,
          tables->instance_count * sizeof *tables->loose);
    if (up->writing) tables->members = tables->loose + tables->loose_count;
    tables->groups = reserve(up, tables->group_count, sizeof *tables->groups);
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
    tables->id_index = reserve(up, count, sizeof *tables->id_index);

    uint32_t instance = 0;
    uint64_t first_id = 1;
    for (size_t i = 0; i < count && up->writing; i++) {
        while (instance + 1 < scene->instances.count &&
               first_id + mesh_at(scene, instance)->triangle_count <= i << tables->id_index_shift)
            first_id += mesh_at(scene, instance++)->triangle_count;
        store(up, tables->id_index, i, &instance, sizeof instance);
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
        tables->has_extended |= record.extended;
        tables->has_transmission |= record.transmits;
        const uint8_t layer_bit = (uint8_t)(1 << up->resident->layers[i]);
        tables->layers |= layer_bit;
        if (mesh_at(scene, i)->topology != RS_TRIANGLES) tables->stroke_layers |= layer_bit;
        last_id += mesh_at(scene, i)->triangle_count;
    }
    tables->last_id = last_id;
    for (tables->id_bits = MIN_ID_BITS; last_id >> tables->id_bits;) tables->id_bits++;
    if (tables->id_bits > MAX_ID_BITS)
        up->ok = rs_fail(up->err, RS_ERR_LIMIT, "the scene draws %.3g triangles; the limit is 2^%d",
                         (double)last_id, MAX_ID_BITS);

    tables->instance_count = (uint32_t)scene->instances.count;
    tables->instances = reserve(up, tables->instance_count, sizeof *tables->instances);
    store_instances(up);
    send_seeds(up);
    send_id_index(up, last_id);
    send_groups(up);
}

static bool send_tables(walk *up) {
    send_meshes(up);
    send_materials(up);
    send_lights(up);
    send_instances(up);
    return up->ok;
}

static bool send_images(walk *up, rs_heap *heap) {
    for (size_t i = 0; i < up->scene->images.count && up->device->add_image; i++) {
        const rs_image_data *image = &up->scene->images.items[i];
        if (!rs_heap_charge(heap, rs_image_data_bytes(image), up->err)) return false;
        up->resident->image_bytes += rs_image_data_bytes(image);
        if (!up->device->add_image(up->device, image, up->err)) return false;
    }
    return true;
}

static bool send_scene(walk *up, rs_heap *heap) {
    rs_resident *resident = up->resident;
    rs_resident_release(resident, heap);
    up->writing = false;
    resident->layers = rs_choose_layers(up->scene, up->err);
    resident->bounds = rs_scene_loose_bounds(up->scene);
    if (!resident->layers ||
        !rs_hierarchy_plan(up->scene, &resident->bounds, &up->hierarchy, up->err) ||
        !send_tables(up) || !rs_pool_fit(&resident->pool, heap, up->err))
        return false;
    up->writing = true;
    if (!send_images(up, heap) || !send_tables(up)) return false;
    resident->clusters = rs_count_nodes(up->scene, 0);
    resident->uploads++;
    return true;
}

bool rs_resident_update(rs_resident *resident, rs_heap *heap, const rs_scene *scene,
                        rs_error *err) {
    walk up = {resident, heap->device, scene, .writing = true, .ok = true, .err = err};
    if (resident->scene != scene || resident->identity != scene->identity ||
        resident->content_revision != scene->content_revision) {
        up.ok = send_scene(&up, heap);
        free(up.hierarchy.order);
    } else if (resident->transform_revision != scene->transform_revision) {
        store_lights(&up);
        store_instances(&up);
        resident->bounds = rs_scene_loose_bounds(scene);
    } else {
        return true;
    }
    if (!up.ok) {
        rs_resident_release(resident, heap);
        return rs_fail_in(err, "cannot upload the scene");
    }
    resident->changes++;
    resident->scene = scene;
    resident->identity = scene->identity;
    resident->content_revision = scene->content_revision;
    resident->transform_revision = scene->transform_revision;
    return true;
}

void rs_resident_release(rs_resident *resident, rs_heap *heap) {
    if (heap->device->drop_images) heap->device->drop_images(heap->device);
    free(resident->layers);
    heap->in_use -= resident->image_bytes;
    rs_pool_release(&resident->pool, heap);
    *resident = (rs_resident){.uploads = resident->uploads, .changes = resident->changes};
}
