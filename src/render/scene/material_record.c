/* A material, in the form that shading reads: what it needs, and what it can skip. */
#include <float.h>

#include "render/scene/records.h"

RS_SAME_CHOICE(RS_MAP_EMISSIVE, RS_SLOT_EMISSIVE);
RS_SAME_CHOICE(RS_MAP_COAT_NORMAL, RS_SLOT_CLEARCOAT_NORMAL);
RS_SAME_CHOICE(RS_MAP_SPECULAR_GLOSSINESS, RS_SLOT_SPECULAR_GLOSSINESS);
RS_SAME_CHOICE(RS_MAP_DIFFUSE_TRANSMISSION_COLOR, RS_SLOT_DIFFUSE_TRANSMISSION_COLOR);

/* Whether a pixel covers the same texels of both. */
static bool have_same_footprint(const rs_scene *scene, const rs_texture *a, const rs_texture *b) {
    if (!a->image.id || !b->image.id) return false;
    const rs_image_data *first = &scene->images.items[a->image.id - 1];
    const rs_image_data *second = &scene->images.items[b->image.id - 1];
    for (size_t i = 0; i < RS_COUNT_OF(a->transform); i++)
        if (a->transform[i] != b->transform[i]) return false;
    return first->width == second->width && first->height == second->height &&
           a->uv_set == b->uv_set && a->nearest == b->nearest && a->no_mipmaps == b->no_mipmaps &&
           a->min_filter == b->min_filter && a->mipmap_filter == b->mipmap_filter;
}

static void find_shared_work(const rs_scene *scene, const rs_texture *textures,
                             rs_material_record *record) {
    const rs_texture *packed = &textures[RS_MAP_METALLIC_ROUGHNESS];
    const rs_texture *occlusion = &textures[RS_MAP_OCCLUSION];
    record->packs_occlusion =
        occlusion->image.id == packed->image.id && occlusion->wrap_u == packed->wrap_u &&
        occlusion->wrap_v == packed->wrap_v && have_same_footprint(scene, occlusion, packed);
    const rs_texture *last = &textures[RS_MAP_BASE_COLOR];
    for (int map = RS_MAP_BASE_COLOR + 1; map <= RS_MAP_EMISSIVE; map++) {
        if (!textures[map].image.id || (map == RS_MAP_OCCLUSION && record->packs_occlusion))
            continue;
        if (have_same_footprint(scene, last, &textures[map]))
            record->repeated_footprints |= (uint8_t)(1U << map);
        last = &textures[map];
    }
}

/* Beer's law. Black stops just short of infinite, which a path of no length would turn to NaN. */
static float absorption_of(float color, float distance) {
    if (distance <= 0) return 0;
    return fminf(-log2f(rs_clamp(color, FLT_MIN, 1)) / distance, FLT_MAX);
}

/* KHR_materials_dispersion is 20 over the Abbe number. It shows only through a volume. */
static float ior_spread_of(const rs_material_desc *material, float inverse_ior) {
    if (inverse_ior == 0 || material->transmission <= 0 || material->thickness <= 0) return 0;
    return rs_clamp((1 / inverse_ior - 1) * (material->dispersion / 40), 0, 1e6F);
}

/* An index of 0 stands for an infinite one. That reflects specular_color as it is, which makes a
 * specular-glossiness material a dielectric. */
static rs_material_extensions extensions_of(const rs_material_desc *material) {
    const bool glossy = material->specular_glossiness;
    const float inverse_ior = glossy || material->ior == 0 ? 0 : 1 / fmaxf(material->ior, 1);
    const float root_f0 = (1 - inverse_ior) / (1 + inverse_ior);
    const float *tint = material->attenuation_color, distance = material->attenuation_distance;
    const double turn = rs_radians(material->anisotropy_degrees);
    const float thickest =
        1e6F; /* a film shows no colour long before, and its phase stays finite */
    return (rs_material_extensions){
        .f0 = rs_scale(rs_load3(material->specular_color), root_f0 * root_f0),
        .specular = glossy ? 1 : rs_saturate(material->specular),
        .sheen_color = rs_clamp3(rs_load3(material->sheen_color), 0, 1),
        .sheen_roughness = rs_saturate(material->sheen_roughness),
        .coat = rs_saturate(material->clearcoat),
        .coat_roughness = rs_saturate(material->clearcoat_roughness),
        .coat_normal_scale = material->clearcoat_normal_scale,
        .transmission = rs_saturate(material->transmission),
        .absorption = {absorption_of(tint[0], distance), absorption_of(tint[1], distance),
                       absorption_of(tint[2], distance)},
        .thickness = fmaxf(material->thickness, 0),
        .inverse_ior = inverse_ior,
        .scattering = inverse_ior > 0 ? rs_saturate(2 / inverse_ior - 2) : 1,
        .anisotropy_direction = {(float)cos(turn), (float)sin(turn)},
        .diffuse_transmission_color =
            rs_clamp3(rs_load3(material->diffuse_transmission_color), 0, 1),
        .diffuse_transmission = rs_saturate(material->diffuse_transmission),
        .iridescence = rs_saturate(material->iridescence),
        .film_ior = rs_clamp(material->iridescence_ior, 1, 1000),
        .film_thickness = rs_clamp(material->iridescence_thickness, 0, thickest),
        .thinnest_film = rs_clamp(material->iridescence_thickness_min, 0, thickest),
        .anisotropy = rs_saturate(material->anisotropy),
        .ior_spread = ior_spread_of(material, inverse_ior)};
}

/* An extension that is there but changes nothing, as exporters write them, costs nothing. */
static bool needs_extensions(const rs_material_desc *material,
                             const rs_material_extensions *extensions) {
    const rs_texture *textures = material->textures;
    const float tint = rs_largest(rs_abs(rs_sub(extensions->f0, rs_splat(RS_DIELECTRIC_F0))));
    return tint > 1e-6F || extensions->specular < 1 || extensions->coat > 0 ||
           extensions->transmission > 0 || rs_largest(extensions->sheen_color) > 0 ||
           textures[RS_MAP_SPECULAR].image.id || textures[RS_MAP_SPECULAR_COLOR].image.id ||
           textures[RS_MAP_SPECULAR_GLOSSINESS].image.id;
}

static bool needs_full_shader(const rs_material_extensions *extensions) {
    return extensions->iridescence > 0 || extensions->anisotropy > 0 ||
           extensions->diffuse_transmission > 0 || extensions->ior_spread > 0;
}

static bool uses_second_uv_set(const rs_material_desc *material) {
    for (int map = 0; map < RS_MAP_COUNT; map++)
        if (material->textures[map].image.id && material->textures[map].uv_set) return true;
    return false;
}

/* Moving and stretching a map leave the directions of u and v as they are. */
static bool turns_normal_map(const rs_material_desc *material) {
    const rs_texture *map = &material->textures[RS_MAP_NORMAL];
    const float *t = map->transform;
    return map->image.id && (t[0] < 0 || t[1] != 0 || t[2] != 0 || t[3] < 0);
}

rs_material_record rs_material_record_of(const rs_scene *scene, const rs_material_desc *material) {
    rs_material_record record = {
        .base_color = rs_extend(rs_load3(material->base_color), material->base_color[3]),
        .emissive = rs_load3(material->emissive),
        .alpha_cutoff = material->alpha_mode == RS_ALPHA_BLEND ? 0.5F : material->alpha_cutoff,
        .metallic = material->specular_glossiness ? 0 : material->metallic,
        .roughness = material->roughness,
        .normal_scale = material->normal_scale,
        .occlusion_strength = material->occlusion_strength,
        .two_sided = material->two_sided,
        .unlit = material->unlit,
        .extensions = extensions_of(material)};
    record.needs_full_shader = !material->unlit && needs_full_shader(&record.extensions);
    record.extended = record.needs_full_shader || uses_second_uv_set(material) ||
                      turns_normal_map(material) ||
                      (!material->unlit && needs_extensions(material, &record.extensions));
    record.transmits = !material->unlit && record.extensions.transmission > 0;
    find_shared_work(scene, material->textures, &record);
    return record;
}
