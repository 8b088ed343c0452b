/* 3MF's properties and images, to materials. */
#include <stdlib.h>

#include "io/3mf/model.h"
#include "kernels/core/color.h"

enum { MAX_BACKDROPS = 16 }; /* for one image; each costs a copy of it */

/* ---- Images --------------------------------------------------------------------------------- */

bool rs_3mf_decode_images(rs_3mf_model *model) {
    const rs_reader *reader = model->reader;
    const size_t count = model->images.count;
    model->jobs = rs_alloc(count, sizeof *model->jobs, reader->err);
    if (!model->jobs) return false;
    for (size_t i = 0; i < count; i++) {
        const uint32_t part = model->images.items[i].part;
        model->jobs[i].intermediate = true;
        if (!rs_package_read(&model->package, part, &model->jobs[i].encoded, reader->err))
            return rs_fail_in(reader->err, "%s", rs_package_name(&model->package, part));
    }
    if (!rs_decode_images(reader->scene, model->jobs, count,
                          rs_percent(reader->progress, count ? 10 : 0), reader->err))
        return false;
    for (size_t i = 0; i < count; i++) {
        const rs_error *why = &model->jobs[i].error;
        if (why->status == RS_ERR_MEMORY)
            return rs_fail(reader->err, why->status, "%s", why->message);
        if (why->status == RS_OK) continue;
        reader->scene->missing_textures++;
        rs_warn(reader, "texture %s: %s; drawing without it",
                rs_package_name(&model->package, model->images.items[i].part), why->message);
    }
    return true;
}

void rs_3mf_free_images(rs_3mf_model *model) {
    for (size_t i = 0; model->jobs && i < model->images.count; i++) {
        free((void *)model->jobs[i].encoded.data);
        if (!model->images.items[i].handle.id)
            rs_scene_discard_image(model->reader->scene, &model->jobs[i].image);
    }
    free(model->jobs);
    free(model->images.items);
}

/* ---- Properties ----------------------------------------------------------------------------- */

static void set_color(rs_3mf_surface *surface, const float rgb[3]) {
    *surface = (rs_3mf_surface){.texture = RS_3MF_NONE, .color = {rgb[0], rgb[1], rgb[2], 1}};
}

static void apply_color(rs_3mf_model *model, const float color[4], bool multiplies,
                        rs_3mf_surface *surface) {
    if (multiplies) {
        for (int i = 0; i < 3; i++) surface->color[i] *= color[i];
    } else if (color[3] == 1) {
        set_color(surface, color);
    } else if (surface->texture == RS_3MF_NONE) {
        for (int i = 0; i < 3; i++) surface->color[i] += (color[i] - surface->color[i]) * color[3];
    } else if (color[3] > 0) {
        model->layers_differ = true;
    }
}

static void apply_texture(rs_3mf_model *model, uint32_t index, bool multiplies, bool is_opaque,
                          rs_3mf_surface *surface) {
    const rs_3mf_texture *texture = &model->resources.items[index].texture;
    const bool covers = is_opaque || (model->jobs[texture->image].image.opaque &&
                                      !texture->bordered[0] && !texture->bordered[1]);
    const rs_3mf_surface below = *surface;
    if (below.texture != RS_3MF_NONE && (multiplies || !covers)) {
        model->layers_differ = true;
        return;
    }
    if (!multiplies) set_color(surface, (float[]){1, 1, 1});
    surface->texture = index;
    surface->has_backdrop = !multiplies && !covers;
    if (surface->has_backdrop) memcpy(surface->backdrop, below.color, sizeof surface->backdrop);
}

static bool check_index(const rs_3mf_model *model, const rs_3mf_resource *group, uint32_t index) {
    return index < group->group.count || rs_fail(model->reader->err, RS_ERR_FORMAT,
                                                 "property %u is out of range: group %u has %zu",
                                                 index, group->id, group->group.count);
}

/* The alpha of a colour or a texture counts only over another layer. */
static bool apply_layer(rs_3mf_model *model, rs_3mf_layer layer, uint32_t index, bool is_opaque,
                        rs_3mf_corner *corner) {
    const rs_3mf_resource *resource = &model->resources.items[layer.group];
    const rs_3mf_group *group = &resource->group;
    if (resource->kind < RS_3MF_MATERIALS || resource->kind == RS_3MF_LAYERS) {
        model->lacks_group = true;
        return true;
    }
    if (!check_index(model, resource, index)) return false;
    if (resource->kind != RS_3MF_TEXTURE_COORDINATES) {
        const float *color = group->values.items + 4 * (size_t)index;
        if (is_opaque)
            set_color(&corner->surface, color);
        else
            apply_color(model, color, layer.multiplies, &corner->surface);
        if (resource->kind == RS_3MF_MATERIALS) corner->surface.color[3] = color[3];
        return true;
    }
    const rs_3mf_resource *texture = &model->resources.items[group->texture];
    model->lacks_group |= texture->kind != RS_3MF_TEXTURE;
    if (texture->kind != RS_3MF_TEXTURE || texture->texture.image == RS_3MF_NONE ||
        !model->jobs[texture->texture.image].image.texels)
        return true;
    apply_texture(model, group->texture, layer.multiplies && !is_opaque, is_opaque,
                  &corner->surface);
    if (corner->surface.texture == group->texture)
        memcpy(corner->uv, group->values.items + 2 * (size_t)index, sizeof corner->uv);
    return true;
}

bool rs_3mf_resolve(rs_3mf_model *model, uint32_t group, uint32_t index, rs_3mf_corner *corner) {
    *corner = (rs_3mf_corner){.surface = model->plain};
    if (group == RS_3MF_NONE) return true;
    const rs_3mf_resource *resource = &model->resources.items[group];
    if (resource->kind != RS_3MF_LAYERS)
        return apply_layer(model, (rs_3mf_layer){.group = group}, index, true, corner);
    if (!check_index(model, resource, index)) return false;
    const rs_3mf_layer *layers = resource->group.layers.items;
    const size_t count = resource->group.layers.count;
    const bool on_material = model->resources.items[layers[0].group].kind == RS_3MF_MATERIALS;
    for (size_t i = 0; i < count; i++) {
        /* A material takes no part in a product: the layer above covers it. */
        const bool is_opaque = i == 0 || (i == 1 && on_material && layers[1].multiplies);
        if (!apply_layer(model, layers[i], resource->group.indices.items[index * count + i],
                         is_opaque, corner))
            return false;
    }
    return true;
}

/* ---- Materials ------------------------------------------------------------------------------ */

/* The image over a colour, blended in linear light, with a border of that colour. */
static void composite(const rs_image_data *image, const float backdrop[3], const uint32_t border[2],
                      uint8_t *texel) {
    float linear[256];
    for (int i = 0; i < 256; i++) linear[i] = rs_srgb_decode((float)i / 255);
    for (uint32_t y = 0; y < image->height + 2 * border[1]; y++) {
        for (uint32_t x = 0; x < image->width + 2 * border[0]; x++, texel += 4) {
            static const uint8_t clear[4] = {0};
            const uint32_t u = x - border[0], v = y - border[1]; /* -1 wraps */
            const uint8_t *from = u < image->width && v < image->height
                                      ? image->texels + 4 * ((size_t)v * image->width + u)
                                      : clear;
            memcpy(texel, from, 3);
            texel[3] = 255;
            for (int i = 0; from[3] < 255 && i < 3; i++) {
                const float mixed =
                    backdrop[i] + (linear[from[i]] - backdrop[i]) * (float)from[3] / 255;
                texel[i] = (uint8_t)lroundf(255 * rs_srgb_encode(mixed));
            }
        }
    }
}

static bool add_composite(const rs_3mf_model *model, const rs_3mf_texture *from,
                          const float backdrop[3], rs_texture *texture) {
    const rs_reader *reader = model->reader;
    const rs_image_data *image = &model->jobs[from->image].image;
    const uint32_t border[2] = {from->bordered[0], from->bordered[1]};
    rs_image_desc desc = {.width = image->width + 2 * border[0],
                          .height = image->height + 2 * border[1]};
    uint8_t *texels = rs_alloc((size_t)desc.width * desc.height, 4, reader->err);
    if (!texels) return false;
    composite(image, backdrop, border, texels);
    desc.rgba = texels;
    texture->image = rs_scene_add_image(reader->scene, &desc, reader->err);
    free(texels);
    texture->transform[0] = (float)image->width / (float)desc.width;
    texture->transform[3] = (float)image->height / (float)desc.height;
    texture->transform[4] = (float)border[0] / (float)desc.width;
    texture->transform[5] = (float)border[1] / (float)desc.height;
    texture->no_mipmaps = border[0] || border[1]; /* they would spread the edge past the border */
    return texture->image.id;
}

static bool add_texture(rs_3mf_model *model, const rs_3mf_surface *surface, rs_texture *texture) {
    const rs_3mf_texture *from = &model->resources.items[surface->texture].texture;
    rs_3mf_image *image = &model->images.items[from->image];
    *texture = from->sampler;
    if (surface->has_backdrop && image->backdrops++ < MAX_BACKDROPS)
        return add_composite(model, from, surface->backdrop, texture);
    model->layers_differ |= surface->has_backdrop;
    if (!image->handle.id) {
        /* The job keeps its view of the texels, for composites. */
        rs_image_data data = model->jobs[from->image].image;
        image->handle = rs_scene_adopt_image(model->reader->scene, &data, model->reader->err);
        if (!image->handle.id) model->jobs[from->image].image = (rs_image_data){0};
    }
    texture->image = image->handle;
    return image->handle.id;
}

rs_material rs_3mf_material(rs_3mf_model *model, const rs_3mf_surface *surface) {
    const rs_reader *reader = model->reader;
    const rs_material none = {0};
    uint32_t number;
    if (!rs_names_number(&model->material_numbers, surface, sizeof *surface, &number, reader->err))
        return none;
    if (number < model->materials.count) return model->materials.items[number];
    rs_material_desc desc = rs_default_material();
    desc.two_sided = true;
    memcpy(desc.base_color, surface->color, sizeof surface->color);
    if (surface->color[3] < 1) desc.alpha_mode = RS_ALPHA_BLEND;
    if (surface->texture != RS_3MF_NONE &&
        !add_texture(model, surface, &desc.textures[RS_SLOT_BASE_COLOR]))
        return none;
    const rs_material material = rs_scene_add_material(reader->scene, &desc, reader->err);
    return RS_LIST_PUSH(&model->materials, material, reader->err) ? material : none;
}
