/* MTL's Phong materials, and its PBR keys, as metallic-roughness ones. */
#include <stdlib.h>

#include "io/obj/images.h"
#include "scene/clusters/clusters.h"

enum { ALPHA = 3 };

typedef struct converter {
    const rs_obj_model *model;
    rs_mtl_images images;
} converter;

static float given_or(float value, float otherwise) {
    return isnan(value) ? otherwise : value;
}

static float saturate(float value) {
    return fminf(fmaxf(value, 0), 1);
}

static bool is_black(const float color[3]) {
    return color[0] <= 0 && color[1] <= 0 && color[2] <= 0;
}

static bool is_grey(const float color[3]) {
    return fabsf(color[0] - color[1]) < 1e-3F && fabsf(color[1] - color[2]) < 1e-3F;
}

static bool is_loaded(const rs_mtl_map *map) {
    return map->source != RS_OBJ_NONE;
}

/* The channel of a map that gives one number, unless the file asks for another. */
static uint32_t channel_of(const rs_mtl_map *map, uint32_t usual) {
    static const char letters[] = "rgbm";
    const char *letter = map->channel ? strchr(letters, map->channel) : NULL;
    return letter ? (uint32_t)(letter - letters) : usual;
}

static bool set_texture(converter *c, rs_texture *texture, const rs_mtl_map *map,
                        rs_mtl_conversion conversion) {
    const rs_wrap wrap = map->clamp ? RS_WRAP_CLAMP : RS_WRAP_REPEAT;
    /* MTL scales and offsets a v that points up, and ours points down. */
    *texture = (rs_texture){.image = rs_mtl_images_make(&c->images, conversion),
                            .wrap_u = wrap,
                            .wrap_v = wrap,
                            .transform = {map->scale[0], 0, 0, map->scale[1], map->offset[0],
                                          1 - map->scale[1] - map->offset[1]}};
    return texture->image.id;
}

static rs_mtl_conversion as_it_is(const rs_mtl_map *map) {
    return (rs_mtl_conversion){.method = RS_MTL_AS_IT_IS, .sources = {map->source}};
}

/* A colour multiplies its map, but Maya and others write black for one that the map replaces. */
static void convert_color(const float given[3], const rs_mtl_map *map, float color[3]) {
    if (map->file && (isnan(given[0]) || is_black(given))) {
        if (is_loaded(map)) color[0] = color[1] = color[2] = 1;
    } else if (!isnan(given[0])) {
        for (int i = 0; i < 3; i++) color[i] = fmaxf(given[i], 0);
    }
}

/* Scanning tools write "Tr 1" for opaque, and others "d 0" beside the map that replaces it. */
static float opacity_of(const rs_mtl *mtl) {
    const float opacity =
        given_or(mtl->dissolve, mtl->transparency < 1 ? 1 - mtl->transparency : 1);
    return opacity <= 0 && mtl->maps[RS_MAP_OPACITY].file ? 1 : saturate(opacity);
}

static bool convert_base_color(converter *c, const rs_mtl *mtl, rs_material_desc *desc) {
    const rs_mtl_map *diffuse = &mtl->maps[RS_MAP_DIFFUSE], *opacity = &mtl->maps[RS_MAP_OPACITY];
    rs_texture *texture = &desc->textures[RS_SLOT_BASE_COLOR];
    convert_color(mtl->diffuse, diffuse, desc->base_color);
    /* Beside a map, exporters write whatever grey is their default. */
    const bool placeholder = is_loaded(diffuse) && is_grey(mtl->diffuse);
    for (int i = 0; i < 3; i++)
        desc->base_color[i] = placeholder ? 1 : saturate(desc->base_color[i]);
    desc->base_color[ALPHA] = opacity_of(mtl);
    if (desc->base_color[ALPHA] < 1) desc->alpha_mode = RS_ALPHA_BLEND;
    if (!is_loaded(opacity))
        return !is_loaded(diffuse) || set_texture(c, texture, diffuse, as_it_is(diffuse));

    /* The colour map named again means its alpha, even if it has none. */
    const bool same = opacity->source == diffuse->source;
    const bool has_alpha = c->images.sources.items[opacity->source].has_alpha;
    const uint32_t channel = channel_of(opacity, same || has_alpha ? ALPHA : 1);
    if (has_alpha || channel != ALPHA) desc->alpha_mode = RS_ALPHA_BLEND;
    const rs_mtl_conversion merged = {
        RS_MTL_WITH_OPACITY, {diffuse->source, opacity->source}, {0, channel}};
    return set_texture(c, texture, is_loaded(diffuse) ? diffuse : opacity,
                       same && channel == ALPHA ? as_it_is(diffuse) : merged);
}

static bool convert_emission(converter *c, const rs_mtl *mtl, rs_material_desc *desc) {
    const rs_mtl_map *map = &mtl->maps[RS_MAP_EMISSION];
    if (map->file && !is_loaded(map)) return true; /* or the whole surface would glow */
    convert_color(mtl->emission, map, desc->emissive);
    return !map->file || set_texture(c, &desc->textures[RS_SLOT_EMISSIVE], map, as_it_is(map));
}

static bool convert_normals(converter *c, const rs_mtl *mtl, rs_material_desc *desc) {
    const bool has_normals = is_loaded(&mtl->maps[RS_MAP_NORMAL]);
    const rs_mtl_map *map = &mtl->maps[has_normals ? RS_MAP_NORMAL : RS_MAP_BUMP];
    if (!is_loaded(map)) return true;
    desc->normal_scale = map->strength;
    const bool heights = !has_normals && c->images.sources.items[map->source].is_grey;
    const rs_mtl_conversion derived = {
        RS_MTL_FROM_HEIGHTS, {map->source, RS_OBJ_NONE}, {channel_of(map, 1), 0}};
    return set_texture(c, &desc->textures[RS_SLOT_NORMAL], map, heights ? derived : as_it_is(map));
}

/* A Phong exponent n is as wide a highlight as alpha = sqrt(2 / (n + 2)), which is roughness
 * squared. */
static float phong_roughness(const rs_mtl *mtl, float otherwise) {
    if (is_black(mtl->specular)) return 1;
    return isnan(mtl->shininess) ? otherwise : sqrtf(sqrtf(2 / (fmaxf(mtl->shininess, 0) + 2)));
}

static bool convert_finish(converter *c, const rs_mtl *mtl, rs_material_desc *desc) {
    const rs_mtl_map *rough = &mtl->maps[RS_MAP_ROUGHNESS], *metal = &mtl->maps[RS_MAP_METALNESS];
    const float roughness = given_or(mtl->roughness, phong_roughness(mtl, desc->roughness));
    desc->roughness = is_loaded(rough) ? 1 : saturate(roughness);
    desc->metallic = is_loaded(metal) ? 1 : saturate(given_or(mtl->metalness, 0));
    if (!is_loaded(rough) && !is_loaded(metal)) return true;
    /* Green and blue suit both a grey image and one packed for glTF. */
    const rs_mtl_conversion packed = {RS_MTL_PACKED,
                                      {rough->source, metal->source},
                                      {channel_of(rough, 1), channel_of(metal, 2)}};
    return set_texture(c, &desc->textures[RS_SLOT_METALLIC_ROUGHNESS],
                       is_loaded(rough) ? rough : metal, packed);
}

static rs_material add_material(converter *c, const rs_mtl *mtl, rs_text name, bool on_colors) {
    const rs_reader *reader = c->model->reader;
    char *copy = rs_text_copy(name, reader->err);
    rs_material_desc desc = rs_default_material();
    desc.name = copy;
    desc.two_sided = true;
    if (on_colors) desc.base_color[0] = desc.base_color[1] = desc.base_color[2] = 1;
    const bool ok = copy && convert_base_color(c, mtl, &desc) && convert_emission(c, mtl, &desc) &&
                    convert_normals(c, mtl, &desc) && convert_finish(c, mtl, &desc);
    const rs_material material =
        ok ? rs_scene_add_material(reader->scene, &desc, reader->err) : (rs_material){0};
    free(copy);
    return material;
}

static bool add_materials(converter *c, const rs_mtl_set *set, rs_material *handles) {
    const rs_obj_model *model = c->model;
    /* Two of each: one that gives no colour is grey, but must not dim vertex colours. */
    rs_material *added = rs_alloc(set->count, 2 * sizeof *added, model->reader->err);
    bool ok = added;
    for (size_t i = 0; ok && i < model->parts.count; i++) {
        const size_t number = model->parts.items[i].material;
        const rs_mtl *mtl = &set->materials[number];
        const bool on_colors = model->parts.items[i].mesh.colors && isnan(mtl->diffuse[0]);
        rs_material *material = &added[2 * number + on_colors];
        if (!material->id)
            *material = add_material(c, mtl, model->materials.items[number], on_colors);
        handles[i] = *material;
        ok = material->id;
    }
    free(added);
    return ok;
}

bool rs_obj_add_materials(const rs_obj_model *model, rs_material *handles) {
    rs_mtl_set set = {0};
    converter c = {.model = model,
                   .images.reader = model->reader,
                   .images.cluster_cost = (double)model->triangle_count * RS_CLUSTER_COST};
    const bool ok = rs_mtl_read(model, &set) && rs_mtl_images_load(&c.images, &set) &&
                    add_materials(&c, &set, handles);
    rs_mtl_images_free(&c.images);
    rs_mtl_set_free(&set);
    return ok;
}
