#include "render/scene/resource_cache.h"

#include <stdlib.h>

#include "render/scene/packer.h"

static void pack_bvh(rs_packer *out, const rs_cluster_bvh *bvh, rs_cluster_bvh *copy) {
    const size_t clusters = rs_bvh_level_size(bvh, 0);
    *copy = *bvh;
    copy->clusters = rs_pack_shared(out, bvh->clusters, clusters, sizeof(rs_cluster));
    copy->nodes = rs_pack_shared(out, bvh->nodes, bvh->level_start[bvh->levels], sizeof(rs_node));
    copy->triangles_before =
        rs_pack_shared(out, bvh->triangles_before, clusters + 1, sizeof(uint32_t));
}

static void pack_arrays(rs_packer *out, const rs_mesh_data *mesh, rs_mesh_record *record) {
    const size_t vertices = mesh->vertex_count;
    record->indices = rs_pack_shared(out, mesh->indices, mesh->triangle_count, sizeof(uint32_t[3]));
    record->positions = rs_pack_shared(out, mesh->positions, vertices, sizeof(rs_vec3));
    record->normals = rs_pack_shared(out, mesh->normals, vertices, sizeof(rs_vec3));
    record->tangents = rs_pack_shared(out, mesh->tangents, vertices, sizeof(rs_vec4));
    record->colors = rs_pack_shared(out, mesh->colors, vertices, sizeof(rs_vec4));
    for (int set = 0; set < 2; set++)
        record->uvs[set] = rs_pack_shared(out, mesh->uvs[set], vertices, sizeof(rs_vec2));
}

static void pack_splats(rs_packer *out, const rs_splat_set *set, rs_splat_instance *kept) {
    rs_splat_instance record = {0};
    record.gaussians = rs_pack_shared(out, set->gaussians, set->count, sizeof *set->gaussians);
    record.colors = rs_pack_shared(out, set->colors, set->count,
                                   rs_color_blocks(set->degree) * sizeof *set->colors);
    record.clusters = rs_pack_shared(out, set->clusters, rs_splat_cluster_count(set->count),
                                     sizeof *set->clusters);
    if (out->writing) *kept = record;
}

static bool pack_meshes(rs_packer *out, rs_resource_cache *cache, const rs_mesh_data *meshes,
                        size_t count) {
    for (const rs_mesh_data *mesh = meshes; mesh < meshes + count; mesh++) {
        rs_mesh_record *kept = &cache->meshes.items[mesh->id - 1], record = *kept;
        if (mesh->bvh.levels && !record.bvh.levels) pack_bvh(out, &mesh->bvh, &record.bvh);
        if (mesh->indices && !record.indices) pack_arrays(out, mesh, &record);
        if (out->writing) *kept = record;
        if (rs_splat_count(mesh) && !cache->splats.items[mesh->id - 1].gaussians)
            pack_splats(out, mesh->splats, &cache->splats.items[mesh->id - 1]);
    }
    return !out->failed;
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
    rs_packer out = {&cache->blocks.items[cache->blocks.count - 1], allocator, .err = err};
    const bool ok = pack_meshes(&out, cache, meshes, count) && rs_packer_fit(&out) &&
                    pack_meshes(&out, cache, meshes, count);
    if (!out.arena->memory) cache->blocks.count--;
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
