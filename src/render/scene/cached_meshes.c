/* The resource cache's meshes: plain, packed or streamed, as the device's memory allows. */
#include <stdlib.h>

#include "render/scene/mesh_packing.h"
#include "render/scene/packer.h"
#include "render/scene/resource_cache.h"

enum {
    PLAIN_BYTES = 41, /* for each triangle of a usual mesh */
    LARGE_SHARE = 64, /* of the memory; packing a smaller mesh is not worth its time */
    LARGE_TRIANGLES = 2000000,
    CLUSTERS_PER_BLOCK = 1 << 15
};

/* ---- Blocks --------------------------------------------------------------------------------- */

typedef struct mesh_packer {
    rs_packer resident;
    uint64_t room; /* in that, for arrays; the others are streamed */
    rs_arena streamed;
} mesh_packer;

static const void *pack_array(mesh_packer *out, const void *items, size_t count, size_t item_size) {
    const size_t bytes = count * item_size; /* the scene has them, so this fits */
    if (!items || !bytes || out->resident.arena->used + bytes <= out->room)
        return rs_pack_shared(&out->resident, items, count, item_size);
    void *copy = rs_arena_take(&out->streamed, count, item_size);
    if (rs_packer_writes(&out->resident)) rs_copy_large(copy, items, bytes);
    return copy;
}

/* Lays `what` out. It is called to measure, perhaps twice, and then to write. */
typedef void block_contents(mesh_packer *out, void *what);

static bool lay_out(mesh_packer *out, block_contents *contents, void *what) {
    out->resident.arena->used = out->streamed.used = 0;
    contents(out, what);
    return !out->resident.failed;
}

static bool measure(mesh_packer *out, const rs_resource_cache *cache, block_contents *contents,
                    void *what) {
    const rs_packer *resident = &out->resident;
    out->room = UINT64_MAX;
    if (!lay_out(out, contents, what)) return false;
    const uint64_t wanted = resident->arena->used;
    if (wanted == 0) return true;
    if (!rs_room_on_device(resident->allocator, rs_resource_cache_bytes(cache), wanted, &out->room,
                           resident->err))
        return false;
    return out->room == wanted || lay_out(out, contents, what);
}

static bool add_block(rs_resource_cache *cache, rs_allocator *allocator, uint32_t packed_mesh,
                      block_contents *contents, void *what, rs_error *err) {
    if (!RS_LIST_PUSH(&cache->blocks, (rs_mesh_block){.packed_mesh = packed_mesh}, err))
        return false;
    rs_arena *block = &cache->blocks.items[cache->blocks.count - 1].arena;
    mesh_packer out = {.resident = {block, allocator, .err = err}};
    const bool ok =
        measure(&out, cache, contents, what) && rs_packer_fit(&out.resident) &&
        rs_streamed_arrays_fit(&cache->streamed, &out.streamed, allocator->device, err) &&
        lay_out(&out, contents, what);
    if (!block->memory) cache->blocks.count--;
    return ok;
}

/* ---- Packed meshes -------------------------------------------------------------------------- */

typedef struct host_array {
    const void *items;
    size_t bytes;
    const void *copy;
} host_array;

static void pack_part(mesh_packer *out, void *what) {
    host_array *array = what;
    array->copy = pack_array(out, array->items, array->bytes, 1);
}

/* Gives an array of a packed mesh a block of its own. NULL on failure. */
static const void *add_part(rs_resource_cache *cache, rs_allocator *allocator,
                            const rs_mesh_data *mesh, host_array array, rs_error *err) {
    return add_block(cache, allocator, mesh->id, pack_part, &array, err) ? array.copy : NULL;
}

/* A block at a time, so that the host never holds all of them. */
static bool add_packed_clusters(rs_resource_cache *cache, rs_allocator *allocator,
                                const rs_mesh_data *mesh, const uint8_t **addresses,
                                rs_error *err) {
    const uint32_t total = rs_bvh_level_size(&mesh->bvh, 0);
    rs_packed_clusters packed = {0};
    bool ok = true;
    for (uint32_t first = 0; ok && first < total; first += CLUSTERS_PER_BLOCK) {
        const uint32_t count = rs_umin(total - first, CLUSTERS_PER_BLOCK);
        const uint8_t *copy = NULL;
        if (rs_pack_clusters(mesh, first, count, &packed, err))
            copy = add_part(cache, allocator, mesh,
                            (host_array){packed.bytes.items, .bytes = packed.bytes.count}, err);
        ok = copy != NULL;
        for (uint32_t i = 0; ok && i < count; i++)
            addresses[first + i] = copy + packed.starts.items[i];
    }
    rs_packed_clusters_free(&packed);
    return ok;
}

typedef struct packed_tables {
    const rs_mesh_data *mesh;
    const uint8_t **addresses;
    rs_packed_map map;
    rs_mesh_record record;
} packed_tables;

/* Culling reads the hierarchy in every frame, so that is never streamed. */
static void pack_hierarchy(mesh_packer *out, const rs_cluster_bvh *bvh, rs_cluster_bvh *copy) {
    copy->nodes =
        rs_pack_shared(&out->resident, bvh->nodes, bvh->level_start[bvh->levels], sizeof(rs_node));
    copy->triangles_before = rs_pack_shared(&out->resident, bvh->triangles_before,
                                            rs_bvh_level_size(bvh, 0) + 1, sizeof(uint32_t));
}

static void pack_tables(mesh_packer *out, void *what) {
    packed_tables *tables = what;
    const rs_mesh_data *mesh = tables->mesh;
    const rs_packed_map *map = &tables->map;
    const void *addresses = rs_pack_copy(&out->resident, (const void *)tables->addresses,
                                         rs_bvh_level_size(&mesh->bvh, 0), sizeof(void *));
    rs_mesh_record *record = &tables->record;
    *record =
        (rs_mesh_record){.normals = mesh->normals ? addresses : NULL,
                         .tangents = mesh->tangents ? addresses : NULL,
                         .colors = mesh->colors ? addresses : NULL,
                         .uvs = {mesh->uvs[0] ? addresses : NULL, mesh->uvs[1] ? addresses : NULL},
                         .bvh = mesh->bvh};
    record->bvh.clusters = NULL;
    record->bvh.packed = (const rs_cluster *const *)addresses;
    pack_hierarchy(out, &mesh->bvh, &record->bvh);
    record->map.runs = pack_array(out, map->runs, map->run_count, sizeof *map->runs);
    record->map.words = pack_array(out, map->words, map->word_count, sizeof *map->words);
}

static bool add_packed(rs_resource_cache *cache, rs_allocator *allocator, const rs_mesh_data *mesh,
                       rs_error *err) {
    const uint32_t clusters = rs_bvh_level_size(&mesh->bvh, 0);
    packed_tables tables = {mesh,
                            .addresses = (const uint8_t **)rs_alloc(clusters, sizeof(void *), err)};
    const bool ok = tables.addresses &&
                    add_packed_clusters(cache, allocator, mesh, tables.addresses, err) &&
                    rs_pack_map(mesh, &tables.map, err) &&
                    add_block(cache, allocator, mesh->id, pack_tables, &tables, err);
    if (ok) cache->meshes.items[mesh->id - 1] = tables.record;
    rs_packed_map_free(&tables.map);
    free((void *)tables.addresses);
    return ok;
}

static void drop_packed(rs_resource_cache *cache, rs_allocator *allocator, uint32_t id) {
    for (size_t i = 0; i < cache->blocks.count; i++) {
        rs_mesh_block *block = &cache->blocks.items[i];
        if (block->packed_mesh != id) continue;
        rs_arena_release(&block->arena, allocator);
        block->packed_mesh = 0;
    }
    cache->meshes.items[id - 1] = (rs_mesh_record){0};
}

bool rs_resource_cache_must_unpack(const rs_resource_cache *cache, const rs_scene *scene) {
    for (size_t i = 0; i < cache->blocks.count; i++) {
        const uint32_t id = cache->blocks.items[i].packed_mesh;
        if (id && scene->meshes.items[id - 1].dynamic) return true;
    }
    return false;
}

static bool is_whole(const rs_mesh_data *mesh) {
    return mesh->indices && mesh->bvh.levels;
}

static bool fills_share(const rs_mesh_data *mesh, uint64_t memory) {
    return memory && (uint64_t)mesh->triangle_count * PLAIN_BYTES > memory / LARGE_SHARE;
}

bool rs_is_large_mesh(const rs_device *device, const rs_mesh_data *mesh) {
    return mesh->triangle_count > LARGE_TRIANGLES || fills_share(mesh, device->info.memory_bytes);
}

static bool is_worth_packing(const rs_allocator *allocator, const rs_mesh_data *mesh) {
    const rs_device *device = allocator->device;
    return !device->reads_host_memory && rs_is_large_mesh(device, mesh) && rs_can_pack(mesh) &&
           (fills_share(mesh, device->info.memory_bytes) || fills_share(mesh, allocator->limit));
}

/* A mesh that must be streamed anyway stays plain, as shading then reads fewer lines of it. */
static bool pack_if_large(rs_resource_cache *cache, rs_allocator *allocator,
                          const rs_mesh_data *mesh, rs_error *err) {
    const rs_mesh_record *record = &cache->meshes.items[mesh->id - 1];
    if (record->bvh.packed && mesh->dynamic) drop_packed(cache, allocator, mesh->id);
    if (record->indices || record->bvh.levels || !is_whole(mesh) ||
        !is_worth_packing(allocator, mesh))
        return true;
    const uint64_t wanted = rs_estimate_packed_bytes(mesh);
    if (wanted >= rs_unpacked_bytes(mesh)) return true; /* as with many seams */
    uint64_t room;
    return rs_room_on_device(allocator, rs_resource_cache_bytes(cache), wanted, &room, err) &&
           (room < wanted || add_packed(cache, allocator, mesh, err));
}

/* ---- Plain meshes --------------------------------------------------------------------------- */

static void pack_bvh(mesh_packer *out, const rs_cluster_bvh *bvh, rs_cluster_bvh *copy) {
    *copy = *bvh;
    copy->clusters = pack_array(out, bvh->clusters, rs_bvh_level_size(bvh, 0), sizeof(rs_cluster));
    pack_hierarchy(out, bvh, copy);
}

static void pack_arrays(mesh_packer *out, const rs_mesh_data *mesh, rs_mesh_record *record) {
    const size_t vertices = mesh->vertex_count;
    record->indices = pack_array(out, mesh->indices, mesh->triangle_count, sizeof(uint32_t[3]));
    record->positions = pack_array(out, mesh->positions, vertices, sizeof(rs_vec3));
    record->normals = pack_array(out, mesh->normals, vertices, sizeof(rs_vec3));
    record->tangents = pack_array(out, mesh->tangents, vertices, sizeof(rs_vec4));
    record->colors = pack_array(out, mesh->colors, vertices, sizeof(rs_vec4));
    for (int set = 0; set < 2; set++)
        record->uvs[set] = pack_array(out, mesh->uvs[set], vertices, sizeof(rs_vec2));
}

static void pack_splats(mesh_packer *out, const rs_splat_set *set, rs_splat_instance *kept) {
    rs_splat_instance record = {0};
    record.gaussians = pack_array(out, set->gaussians, set->count, sizeof *set->gaussians);
    record.colors = pack_array(out, set->colors, set->count,
                               rs_color_blocks(set->degree) * sizeof *set->colors);
    record.clusters = rs_pack_shared(&out->resident, set->clusters,
                                     rs_splat_cluster_count(set->count), sizeof *set->clusters);
    if (out->resident.writing) *kept = record;
}

typedef struct mesh_batch {
    rs_resource_cache *cache;
    const rs_mesh_data *meshes;
    size_t count;
} mesh_batch;

/* Shading reads arrays here and there, which suits the bus least, so they get the room first. */
static void pack_meshes(mesh_packer *out, void *what) {
    const mesh_batch *batch = what;
    rs_resource_cache *cache = batch->cache;
    for (const rs_mesh_data *mesh = batch->meshes; mesh < batch->meshes + batch->count; mesh++) {
        rs_mesh_record *kept = &cache->meshes.items[mesh->id - 1], record = *kept;
        const bool undecided = !is_whole(mesh) && is_worth_packing(out->resident.allocator, mesh);
        if (record.bvh.packed || undecided) continue;
        if (mesh->indices && !record.indices) pack_arrays(out, mesh, &record);
        if (mesh->bvh.levels && !record.bvh.levels) pack_bvh(out, &mesh->bvh, &record.bvh);
        if (out->resident.writing) *kept = record;
        if (rs_splat_count(mesh) && !cache->splats.items[mesh->id - 1].gaussians)
            pack_splats(out, mesh->splats, &cache->splats.items[mesh->id - 1]);
    }
}

bool rs_resource_cache_add_meshes(rs_resource_cache *cache, rs_allocator *allocator,
                                  const rs_mesh_data *meshes, size_t count, rs_error *err) {
    if (count == 0) return true;
    for (size_t i = 0; i < count; i++)
        while (cache->meshes.count < meshes[i].id)
            if (!RS_LIST_PUSH(&cache->meshes, (rs_mesh_record){0}, err)) return false;
    for (size_t i = 0; i < count; i++)
        while (meshes[i].splats && cache->splats.count < meshes[i].id)
            if (!RS_LIST_PUSH(&cache->splats, (rs_splat_instance){0}, err)) return false;
    for (size_t i = 0; i < count; i++)
        if (!pack_if_large(cache, allocator, &meshes[i], err)) return false;
    return add_block(cache, allocator, 0, pack_meshes, &(mesh_batch){cache, meshes, count}, err);
}

/* A packed mesh has no indices until its attribute needs them. */
bool rs_resource_cache_find_attribute(rs_resource_cache *cache, rs_allocator *allocator,
                                      const rs_mesh_data *mesh, uint32_t channels,
                                      rs_mesh_attribute *found, rs_error *err) {
    rs_mesh_record *record = &cache->meshes.items[mesh->id - 1];
    if (mesh->attribute && !record->indices) {
        if (!rs_check_not_capturing(allocator->device, "a large mesh's first attribute", err))
            return false;
        const host_array indices = {mesh->indices,
                                    .bytes = mesh->triangle_count * sizeof(uint32_t[3])};
        record->indices = add_part(cache, allocator, mesh, indices, err);
        if (!record->indices) return false;
    }
    *found = (rs_mesh_attribute){record->indices, mesh->attribute};
    if (allocator->device->reads_host_memory || !mesh->attribute_revision) return true;
    while (cache->attributes.count < mesh->id)
        if (!RS_LIST_PUSH(&cache->attributes, (rs_versioned_buffer){0}, err)) return false;
    rs_versioned_buffer *copy = &cache->attributes.items[mesh->id - 1];
    if (!mesh->attribute) {
        rs_arena_release(&copy->arena, allocator);
    } else if (copy->revision != mesh->attribute_revision &&
               !rs_versioned_buffer_write(copy, allocator, mesh->attribute_revision,
                                          mesh->attribute, mesh->vertex_count,
                                          channels * sizeof(float), err)) {
        return false;
    }
    found->values = (const float *)copy->arena.memory;
    return true;
}
