/* The resource cache's materials. Their textures lie in one array, material by material and map by
 * map, so the records can be written again with no texture bound anew. */
#include <stdlib.h>

#include "render/scene/records.h"
#include "render/scene/resource_cache.h"

typedef RS_LIST(rs_texture_record) texture_list;

static bool add_alpha_image(rs_resource_cache *cache, rs_allocator *allocator,
                            const rs_scene *scene, rs_image handle, rs_error *err) {
    while (cache->alpha_images.count < handle.id)
        if (!RS_LIST_PUSH(&cache->alpha_images, (rs_arena){0}, err)) return false;
    rs_arena *copy = &cache->alpha_images.items[handle.id - 1];
    if (copy->memory) return true;
    rs_device *device = allocator->device;
    if (!rs_check_not_capturing(device, "a texture's first alpha test", err)) return false;
    const rs_image_data *image = &scene->images.items[handle.id - 1];
    cache->textures.revision = 0; /* they are to point to it */
    (void)rs_arena_take(copy, rs_image_data_bytes(image), 1);
    if (rs_arena_fit(copy, allocator, err) &&
        device->write(device, copy->memory, image->texels, rs_image_data_bytes(image), err))
        return true;
    rs_arena_release(copy, allocator);
    return false;
}

static bool add_alpha_images(rs_resource_cache *cache, rs_allocator *allocator,
                             const rs_scene *scene, rs_error *err) {
    for (size_t i = 0; i < scene->materials.count && allocator->device->bind_texture; i++) {
        const rs_material_desc *material = &scene->materials.items[i];
        const rs_image image = material->textures[RS_MAP_BASE_COLOR].image;
        if (image.id && material->alpha_mode != RS_ALPHA_OPAQUE &&
            !add_alpha_image(cache, allocator, scene, image, err))
            return false;
    }
    return true;
}

static bool add_texture(const rs_resource_cache *cache, rs_device *device, const rs_scene *scene,
                        const rs_texture *texture, texture_list *list, rs_error *err) {
    const uint32_t index = texture->image.id - 1;
    const rs_image_data *image = &scene->images.items[index];
    rs_texture_record record = rs_texture_record_of(texture, image);
    if (device->bind_texture) {
        if (index < cache->alpha_images.count)
            record.texels = (const uint32_t *)cache->alpha_images.items[index].memory;
        if (!device->bind_texture(device, cache->images.items[image->serial - 1], &record, err))
            return false;
    } else {
        record.texels = (const uint32_t *)image->texels;
    }
    return RS_LIST_PUSH(list, record, err);
}

static bool send_textures(rs_resource_cache *cache, rs_allocator *allocator, const rs_scene *scene,
                          rs_error *err) {
    rs_device *device = allocator->device;
    if (!rs_check_not_capturing(device, "a material's new texture", err)) return false;
    if (device->unbind_textures) device->unbind_textures(device);
    texture_list list = {0};
    bool ok = true;
    for (size_t i = 0; i < scene->materials.count; i++)
        for (int map = 0; ok && map < RS_MAP_COUNT; map++) {
            const rs_texture *texture = &scene->materials.items[i].textures[map];
            if (texture->image.id) ok = add_texture(cache, device, scene, texture, &list, err);
        }
    ok = ok && rs_versioned_buffer_write(&cache->textures, allocator, scene->texture_revision,
                                         list.items, list.count, sizeof *list.items, err);
    free(list.items);
    return ok;
}

static bool send_materials(rs_resource_cache *cache, rs_allocator *allocator, const rs_scene *scene,
                           rs_error *err) {
    const size_t count = scene->materials.count;
    if (!RS_LIST_RESERVE(&cache->host_materials, count, err)) return false;
    cache->host_materials.count = count;
    rs_material_record *records = cache->host_materials.items;
    const rs_texture_record *next = (const rs_texture_record *)cache->textures.arena.memory;
    for (size_t i = 0; i < count; i++) {
        const rs_material_desc *material = &scene->materials.items[i];
        records[i] = rs_material_record_of(scene, material);
        for (int map = 0; map < RS_MAP_COUNT; map++)
            if (material->textures[map].image.id) records[i].maps[map] = next++;
    }
    return rs_versioned_buffer_write(&cache->materials, allocator, scene->material_revision,
                                     records, count, sizeof *records, err);
}

bool rs_resource_cache_update_materials(rs_resource_cache *cache, rs_allocator *allocator,
                                        const rs_scene *scene, rs_error *err) {
    return cache->materials.revision == scene->material_revision ||
           (add_alpha_images(cache, allocator, scene, err) &&
            (cache->textures.revision == scene->texture_revision ||
             send_textures(cache, allocator, scene, err)) &&
            send_materials(cache, allocator, scene, err));
}
