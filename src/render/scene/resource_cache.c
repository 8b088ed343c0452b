#include "render/scene/resource_cache.h"

#include <stdlib.h>

#include "render/scene/packer.h"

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

/* Culling reads the hierarchy in every frame, so that is never streamed. */
static void pack_bvh(mesh_packer *out, const rs_cluster_bvh *bvh, rs_cluster_bvh *copy) {
    const size_t clusters = rs_bvh_level_size(bvh, 0);
    *copy = *bvh;
    copy->clusters = pack_array(out, bvh->clusters, clusters, sizeof(rs_cluster));
    copy->nodes =
        rs_pack_shared(&out->resident, bvh->nodes, bvh->level_start[bvh->levels], sizeof(rs_node));
    copy->triangles_before =
        rs_pack_shared(&out->resident, bvh->triangles_before, clusters + 1, sizeof(uint32_t));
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

/* Shading reads arrays here and there, which suits the bus least, so they get the room first. */
static bool pack_meshes(mesh_packer *out, rs_resource_cache *cache, const rs_mesh_data *meshes,
                        size_t count) {
    out->resident.arena->used = out->streamed.used = 0;
    for (const rs_mesh_data *mesh = meshes; mesh < meshes + count; mesh++) {
        rs_mesh_record *kept = &cache->meshes.items[mesh->id - 1], record = *kept;
        if (mesh->indices && !record.indices) pack_arrays(out, mesh, &record);
        if (mesh->bvh.levels && !record.bvh.levels) pack_bvh(out, &mesh->bvh, &record.bvh);
        if (out->resident.writing) *kept = record;
        if (rs_splat_count(mesh) && !cache->splats.items[mesh->id - 1].gaussians)
            pack_splats(out, mesh->splats, &cache->splats.items[mesh->id - 1]);
    }
    return !out->resident.failed;
}

static bool measure_meshes(mesh_packer *out, rs_resource_cache *cache, const rs_mesh_data *meshes,
                           size_t count) {
    const rs_packer *resident = &out->resident;
    out->room = UINT64_MAX;
    if (!pack_meshes(out, cache, meshes, count)) return false;
    const uint64_t wanted = resident->arena->used;
    if (wanted == 0) return true;
    if (!rs_room_on_device(resident->allocator, rs_resource_cache_bytes(cache), wanted, &out->room,
                           resident->err))
        return false;
    return out->room == wanted || pack_meshes(out, cache, meshes, count);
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
    if (!RS_LIST_PUSH(&cache->blocks, (rs_arena){0}, err)) return false;
    rs_arena *block = &cache->blocks.items[cache->blocks.count - 1];
    mesh_packer out = {.resident = {block, allocator, .err = err}};
    const bool ok =
        measure_meshes(&out, cache, meshes, count) && rs_packer_fit(&out.resident) &&
        rs_streamed_arrays_fit(&cache->streamed, &out.streamed, allocator->device, err) &&
        pack_meshes(&out, cache, meshes, count);
    if (!block->memory) cache->blocks.count--;
    return ok;
}

static bool add_image(rs_resource_cache *cache, rs_allocator *allocator, const rs_image_data *image,
                      rs_error *err) {
    while (cache->images.count < image->serial)
        if (!RS_LIST_PUSH(&cache->images, NULL, err)) return false;
    void **copy = &cache->images.items[image->serial - 1];
    if (*copy) return true;
    if (!rs_allocator_charge(allocator, rs_image_data_bytes(image), err)) return false;
    cache->image_bytes += rs_image_data_bytes(image);
    *copy = allocator->device->add_image(allocator->device, image, err);
    return *copy != NULL;
}

bool rs_resource_cache_add_images(rs_resource_cache *cache, rs_allocator *allocator,
                                  const rs_image_data *images, size_t count, rs_error *err) {
    for (size_t i = 0; i < count && allocator->device->add_image; i++)
        if (!add_image(cache, allocator, &images[i], err)) return false;
    return true;
}

bool rs_resource_cache_find_attribute(rs_resource_cache *cache, rs_allocator *allocator,
                                      const rs_mesh_data *mesh, uint32_t channels,
                                      const float **values, rs_error *err) {
    *values = mesh->attribute;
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
    *values = (const float *)copy->arena.memory;
    return true;
}

uint64_t rs_resource_cache_bytes(const rs_resource_cache *cache) {
    uint64_t bytes =
        cache->image_bytes + cache->materials.arena.capacity + cache->textures.arena.capacity;
    for (size_t i = 0; i < cache->alpha_images.count; i++)
        bytes += cache->alpha_images.items[i].capacity;
    for (size_t i = 0; i < cache->attributes.count; i++)
        bytes += cache->attributes.items[i].arena.capacity;
    for (size_t i = 0; i < cache->blocks.count; i++) bytes += cache->blocks.items[i].capacity;
    return bytes;
}

void rs_resource_cache_release(rs_resource_cache *cache, rs_allocator *allocator) {
    if (allocator->device->unbind_textures) allocator->device->unbind_textures(allocator->device);
    for (size_t i = 0; i < cache->images.count; i++)
        if (cache->images.items[i])
            allocator->device->drop_image(allocator->device, cache->images.items[i]);
    allocator->in_use -= cache->image_bytes;
    for (size_t i = 0; i < cache->blocks.count; i++)
        rs_arena_release(&cache->blocks.items[i], allocator);
    rs_streamed_arrays_release(&cache->streamed, allocator->device);
    for (size_t i = 0; i < cache->alpha_images.count; i++)
        rs_arena_release(&cache->alpha_images.items[i], allocator);
    for (size_t i = 0; i < cache->attributes.count; i++)
        rs_arena_release(&cache->attributes.items[i].arena, allocator);
    rs_arena_release(&cache->materials.arena, allocator);
    rs_arena_release(&cache->textures.arena, allocator);
    free(cache->alpha_images.items);
    free(cache->attributes.items);
    free(cache->host_materials.items);
    free(cache->meshes.items);
    free(cache->splats.items);
    free((void *)cache->images.items);
    free(cache->blocks.items);
    *cache = (rs_resource_cache){0};
}
