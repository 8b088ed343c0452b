#include "render/scene/resource_cache.h"

#include <stdlib.h>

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

uint64_t rs_resource_cache_bytes(const rs_resource_cache *cache) {
    uint64_t bytes =
        cache->image_bytes + cache->materials.arena.capacity + cache->textures.arena.capacity;
    for (size_t i = 0; i < cache->alpha_images.count; i++)
        bytes += cache->alpha_images.items[i].capacity;
    for (size_t i = 0; i < cache->attributes.count; i++)
        bytes += cache->attributes.items[i].arena.capacity;
    for (size_t i = 0; i < cache->blocks.count; i++) bytes += cache->blocks.items[i].arena.capacity;
    return bytes;
}

void rs_resource_cache_release(rs_resource_cache *cache, rs_allocator *allocator) {
    if (allocator->device->unbind_textures) allocator->device->unbind_textures(allocator->device);
    for (size_t i = 0; i < cache->images.count; i++)
        if (cache->images.items[i])
            allocator->device->drop_image(allocator->device, cache->images.items[i]);
    allocator->in_use -= cache->image_bytes;
    for (size_t i = 0; i < cache->blocks.count; i++)
        rs_arena_release(&cache->blocks.items[i].arena, allocator);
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
