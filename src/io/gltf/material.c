/* Materials: a function for each group of properties, and so for each extension. */
#include <float.h>

#include "io/common/byte_colors.h"
#include "io/gltf/pointer.h"
#include "io/gltf/property.h"

/* Reads factors and holds them within 0 and `greatest`, which exporters overstep. */
static bool read_factors(const rs_gltf *gltf, const json_t *owner, const char *key, float *factors,
                         size_t count, float greatest) {
    if (!rs_gltf_floats(gltf, owner, key, factors, count)) return false;
    for (size_t i = 0; i < count; i++) factors[i] = fminf(fmaxf(factors[i], 0), greatest);
    return true;
}

/* `count` is 4 with alpha, or 3. */
static bool read_color(const rs_gltf *gltf, const json_t *owner, const char *key, float *color,
                       size_t count) {
    if (!read_factors(gltf, owner, key, color, count, FLT_MAX)) return false;
    const bool in_bytes = gltf->colors_in_bytes || rs_color_implies_bytes(color);
    if (!rs_settle_color(color, in_bytes))
        rs_warn(gltf->reader, "%s: " RS_AMBIGUOUS_COLOR, key, rs_brightest(color));
    if (count == 4) color[3] = rs_settle_alpha(color[3], in_bytes);
    for (size_t i = 0; i < count; i++) color[i] = fminf(color[i], 1);
    return true;
}

static bool implies_bytes(const json_t *owner, const char *key) {
    float color[3];
    for (size_t i = 0; i < 3; i++)
        color[i] = (float)json_number_value(json_array_get(rs_gltf_get(owner, key), i));
    return rs_color_implies_bytes(color);
}

static bool has_byte_colors(const json_t *materials) {
    for (size_t i = 0; i < json_array_size(materials); i++) {
        const json_t *material = json_array_get(materials, i);
        const json_t *extensions = rs_gltf_get(material, "extensions");
        if (implies_bytes(rs_gltf_get(material, "pbrMetallicRoughness"), "baseColorFactor") ||
            implies_bytes(rs_gltf_get(extensions, "KHR_materials_pbrSpecularGlossiness"),
                          "diffuseFactor"))
            return true;
    }
    return false;
}

/* Alpha is linear in either kind of image, and a map in alpha mostly shares a colour map's. */
static bool holds_srgb(rs_slot slot) {
    return slot == RS_SLOT_BASE_COLOR || slot == RS_SLOT_EMISSIVE || slot == RS_SLOT_SPECULAR ||
           slot == RS_SLOT_SPECULAR_COLOR || slot == RS_SLOT_SHEEN_COLOR ||
           slot == RS_SLOT_SHEEN_ROUGHNESS || slot == RS_SLOT_SPECULAR_GLOSSINESS ||
           slot == RS_SLOT_DIFFUSE_TRANSMISSION || slot == RS_SLOT_DIFFUSE_TRANSMISSION_COLOR;
}

static bool read_slot(rs_gltf *gltf, const json_t *owner, const char *key, rs_slot slot,
                      rs_material_desc *desc) {
    if (desc->unlit && slot != RS_SLOT_BASE_COLOR) return true; /* not worth decoding */
    return rs_gltf_read_texture(gltf, owner, key, !holds_srgb(slot), &desc->textures[slot]);
}

static bool read_unlit(const rs_gltf *gltf, const json_t *material, rs_material_desc *desc) {
    const json_t *unlit = NULL;
    const bool ok = rs_gltf_extension(gltf, material, "KHR_materials_unlit", &unlit);
    desc->unlit = unlit != NULL;
    return ok;
}

static bool read_metallic_roughness(rs_gltf *gltf, const json_t *material, rs_material_desc *desc) {
    const json_t *pbr = NULL;
    return rs_gltf_object(gltf, material, "pbrMetallicRoughness", &pbr) &&
           read_color(gltf, pbr, "baseColorFactor", desc->base_color, 4) &&
           read_factors(gltf, pbr, "metallicFactor", &desc->metallic, 1, 1) &&
           read_factors(gltf, pbr, "roughnessFactor", &desc->roughness, 1, 1) &&
           read_slot(gltf, pbr, "baseColorTexture", RS_SLOT_BASE_COLOR, desc) &&
           read_slot(gltf, pbr, "metallicRoughnessTexture", RS_SLOT_METALLIC_ROUGHNESS, desc);
}

static bool read_specular_glossiness(rs_gltf *gltf, const json_t *pbr, rs_material_desc *desc) {
    float glossiness = 1;
    const bool ok =
        read_color(gltf, pbr, "diffuseFactor", desc->base_color, 4) &&
        read_color(gltf, pbr, "specularFactor", desc->specular_color, 3) &&
        read_factors(gltf, pbr, "glossinessFactor", &glossiness, 1, 1) &&
        read_slot(gltf, pbr, "diffuseTexture", RS_SLOT_BASE_COLOR, desc) &&
        read_slot(gltf, pbr, "specularGlossinessTexture", RS_SLOT_SPECULAR_GLOSSINESS, desc);
    desc->specular_glossiness = true;
    desc->roughness = 1 - glossiness;
    return ok;
}

static bool read_ior(const rs_gltf *gltf, const json_t *material, rs_material_desc *desc) {
    const json_t *ior = NULL;
    return rs_gltf_extension(gltf, material, "KHR_materials_ior", &ior) &&
           read_factors(gltf, ior, "ior", &desc->ior, 1, FLT_MAX);
}

static bool read_specular(rs_gltf *gltf, const json_t *material, rs_material_desc *desc) {
    const json_t *specular = NULL;
    const bool ok =
        rs_gltf_extension(gltf, material, "KHR_materials_specular", &specular) &&
        read_factors(gltf, specular, "specularFactor", &desc->specular, 1, 1) &&
        read_factors(gltf, specular, "specularColorFactor", desc->specular_color, 3, FLT_MAX) &&
        read_slot(gltf, specular, "specularTexture", RS_SLOT_SPECULAR, desc) &&
        read_slot(gltf, specular, "specularColorTexture", RS_SLOT_SPECULAR_COLOR, desc);
    rs_settle_unbounded_color(desc->specular_color, gltf->colors_in_bytes);
    return ok;
}

/* Beside the older model, the newer one is only a fallback. */
static bool read_base(rs_gltf *gltf, const json_t *material, rs_material_desc *desc) {
    const json_t *older = NULL;
    if (!rs_gltf_extension(gltf, material, "KHR_materials_pbrSpecularGlossiness", &older))
        return false;
    if (older) return read_specular_glossiness(gltf, older, desc);
    return read_metallic_roughness(gltf, material, desc) && read_ior(gltf, material, desc) &&
           read_specular(gltf, material, desc);
}

static bool read_clearcoat(rs_gltf *gltf, const json_t *material, rs_material_desc *desc) {
    const json_t *coat = NULL;
    return rs_gltf_extension(gltf, material, "KHR_materials_clearcoat", &coat) &&
           read_factors(gltf, coat, "clearcoatFactor", &desc->clearcoat, 1, 1) &&
           read_factors(gltf, coat, "clearcoatRoughnessFactor", &desc->clearcoat_roughness, 1, 1) &&
           read_slot(gltf, coat, "clearcoatTexture", RS_SLOT_CLEARCOAT, desc) &&
           read_slot(gltf, coat, "clearcoatRoughnessTexture", RS_SLOT_CLEARCOAT_ROUGHNESS, desc) &&
           read_slot(gltf, coat, "clearcoatNormalTexture", RS_SLOT_CLEARCOAT_NORMAL, desc) &&
           rs_gltf_floats(gltf, rs_gltf_get(coat, "clearcoatNormalTexture"), "scale",
                          &desc->clearcoat_normal_scale, 1);
}

static bool read_sheen(rs_gltf *gltf, const json_t *material, rs_material_desc *desc) {
    const json_t *sheen = NULL;
    return rs_gltf_extension(gltf, material, "KHR_materials_sheen", &sheen) &&
           read_color(gltf, sheen, "sheenColorFactor", desc->sheen_color, 3) &&
           read_factors(gltf, sheen, "sheenRoughnessFactor", &desc->sheen_roughness, 1, 1) &&
           read_slot(gltf, sheen, "sheenColorTexture", RS_SLOT_SHEEN_COLOR, desc) &&
           read_slot(gltf, sheen, "sheenRoughnessTexture", RS_SLOT_SHEEN_ROUGHNESS, desc);
}

static bool read_transmission(rs_gltf *gltf, const json_t *material, rs_material_desc *desc) {
    const json_t *glass = NULL;
    return rs_gltf_extension(gltf, material, "KHR_materials_transmission", &glass) &&
           read_factors(gltf, glass, "transmissionFactor", &desc->transmission, 1, 1) &&
           read_slot(gltf, glass, "transmissionTexture", RS_SLOT_TRANSMISSION, desc);
}

static bool read_volume(rs_gltf *gltf, const json_t *material, rs_material_desc *desc) {
    const json_t *volume = NULL;
    return rs_gltf_extension(gltf, material, "KHR_materials_volume", &volume) &&
           read_factors(gltf, volume, "thicknessFactor", &desc->thickness, 1, FLT_MAX) &&
           read_color(gltf, volume, "attenuationColor", desc->attenuation_color, 3) &&
           read_factors(gltf, volume, "attenuationDistance", &desc->attenuation_distance, 1,
                        FLT_MAX) &&
           read_slot(gltf, volume, "thicknessTexture", RS_SLOT_THICKNESS, desc);
}

static bool read_dispersion(const rs_gltf *gltf, const json_t *material, rs_material_desc *desc) {
    const json_t *prism = NULL;
    return rs_gltf_extension(gltf, material, "KHR_materials_dispersion", &prism) &&
           read_factors(gltf, prism, "dispersion", &desc->dispersion, 1, FLT_MAX);
}

static bool read_diffuse_transmission(rs_gltf *gltf, const json_t *material,
                                      rs_material_desc *desc) {
    const json_t *leaf = NULL;
    return rs_gltf_extension(gltf, material, "KHR_materials_diffuse_transmission", &leaf) &&
           read_factors(gltf, leaf, "diffuseTransmissionFactor", &desc->diffuse_transmission, 1,
                        1) &&
           read_color(gltf, leaf, "diffuseTransmissionColorFactor",
                      desc->diffuse_transmission_color, 3) &&
           read_slot(gltf, leaf, "diffuseTransmissionTexture", RS_SLOT_DIFFUSE_TRANSMISSION,
                     desc) &&
           read_slot(gltf, leaf, "diffuseTransmissionColorTexture",
                     RS_SLOT_DIFFUSE_TRANSMISSION_COLOR, desc);
}

static bool read_iridescence(rs_gltf *gltf, const json_t *material, rs_material_desc *desc) {
    const json_t *film = NULL;
    return rs_gltf_extension(gltf, material, "KHR_materials_iridescence", &film) &&
           read_factors(gltf, film, "iridescenceFactor", &desc->iridescence, 1, 1) &&
           read_factors(gltf, film, "iridescenceIor", &desc->iridescence_ior, 1, FLT_MAX) &&
           read_factors(gltf, film, "iridescenceThicknessMaximum", &desc->iridescence_thickness, 1,
                        FLT_MAX) &&
           read_factors(gltf, film, "iridescenceThicknessMinimum", &desc->iridescence_thickness_min,
                        1, FLT_MAX) &&
           read_slot(gltf, film, "iridescenceTexture", RS_SLOT_IRIDESCENCE, desc) &&
           read_slot(gltf, film, "iridescenceThicknessTexture", RS_SLOT_IRIDESCENCE_THICKNESS,
                     desc);
}

static bool read_anisotropy(rs_gltf *gltf, const json_t *material, rs_material_desc *desc) {
    const json_t *grain = NULL;
    double radians = 0;
    const bool ok = rs_gltf_extension(gltf, material, "KHR_materials_anisotropy", &grain) &&
                    read_factors(gltf, grain, "anisotropyStrength", &desc->anisotropy, 1, 1) &&
                    rs_gltf_doubles(gltf, grain, "anisotropyRotation", &radians, 1) &&
                    read_slot(gltf, grain, "anisotropyTexture", RS_SLOT_ANISOTROPY, desc);
    desc->anisotropy_degrees = (float)fmod(radians / rs_radians(1), 360);
    return ok;
}

static bool read_detail(rs_gltf *gltf, const json_t *material, rs_material_desc *desc) {
    return read_slot(gltf, material, "normalTexture", RS_SLOT_NORMAL, desc) &&
           rs_gltf_floats(gltf, rs_gltf_get(material, "normalTexture"), "scale",
                          &desc->normal_scale, 1) &&
           read_slot(gltf, material, "occlusionTexture", RS_SLOT_OCCLUSION, desc) &&
           read_factors(gltf, rs_gltf_get(material, "occlusionTexture"), "strength",
                        &desc->occlusion_strength, 1, 1);
}

bool rs_gltf_read_emission(const rs_gltf *gltf, const json_t *material,
                           rs_emission_parameters *emission) {
    const json_t *extension = NULL;
    float color[3] = {0}, strength = 1;
    const bool ok =
        read_factors(gltf, material, "emissiveFactor", color, 3, FLT_MAX) &&
        rs_gltf_extension(gltf, material, "KHR_materials_emissive_strength", &extension) &&
        read_factors(gltf, extension, "emissiveStrength", &strength, 1, FLT_MAX);
    rs_settle_unbounded_color(color, gltf->colors_in_bytes);
    *emission = (rs_emission_parameters){{color[0], color[1], color[2]}, strength};
    return ok;
}

static bool read_emission(rs_gltf *gltf, const json_t *material, rs_material_desc *desc) {
    rs_emission_parameters emission;
    if (!rs_gltf_read_emission(gltf, material, &emission)) return false;
    rs_set_emission(desc->emissive, &emission);
    return read_slot(gltf, material, "emissiveTexture", RS_SLOT_EMISSIVE, desc);
}

static bool read_coverage(rs_gltf *gltf, const json_t *material, rs_material_desc *desc) {
    static const char *const modes[] = {"OPAQUE", "MASK", "BLEND", NULL}; /* as rs_alpha_mode */
    size_t mode = RS_ALPHA_OPAQUE;
    if (!rs_gltf_flag(gltf, material, "doubleSided", &desc->two_sided) ||
        !rs_gltf_choice(gltf, material, "alphaMode", modes, &mode))
        return false;
    desc->alpha_mode = (rs_alpha_mode)mode;
    return mode != RS_ALPHA_MASK ||
           read_factors(gltf, material, "alphaCutoff", &desc->alpha_cutoff, 1, FLT_MAX);
}

/* NULL gives the specification's default material, which is rough white metal. */
static bool read_material(rs_gltf *gltf, const json_t *material, rs_material_desc *desc) {
    *desc = rs_default_material();
    for (int c = 0; c < 3; c++) desc->base_color[c] = 1;
    desc->metallic = desc->roughness = 1;
    return rs_gltf_string(gltf, material, "name", &desc->name) &&
           read_unlit(gltf, material, desc) && read_base(gltf, material, desc) &&
           read_detail(gltf, material, desc) && read_emission(gltf, material, desc) &&
           read_clearcoat(gltf, material, desc) && read_sheen(gltf, material, desc) &&
           read_transmission(gltf, material, desc) && read_volume(gltf, material, desc) &&
           read_dispersion(gltf, material, desc) &&
           read_diffuse_transmission(gltf, material, desc) &&
           read_iridescence(gltf, material, desc) && read_anisotropy(gltf, material, desc) &&
           read_coverage(gltf, material, desc);
}

bool rs_gltf_use_material(rs_gltf *gltf, const json_t *primitive, size_t *place) {
    rs_gltf_item item;
    if (!rs_gltf_choose_material(gltf, primitive, &item)) return false;
    if (!item.json) item.index = json_array_size(rs_gltf_list(gltf, "materials"));
    if (gltf->used_materials.count == 0)
        gltf->colors_in_bytes = has_byte_colors(rs_gltf_list(gltf, "materials"));
    if (!gltf->materials[item.index]) {
        rs_gltf_material material = {.json = item.json};
        if (!read_material(gltf, item.json, &material.desc) ||
            !RS_LIST_PUSH(&gltf->used_materials, material, gltf->err))
            return false;
        gltf->materials[item.index] = gltf->used_materials.count;
    }
    *place = gltf->materials[item.index] - 1;
    return true;
}

bool rs_gltf_add_materials(rs_gltf *gltf) {
    for (size_t i = 0; i < gltf->used_materials.count; i++) {
        rs_gltf_material *material = &gltf->used_materials.items[i];
        for (int slot = 0; slot < RS_SLOT_CAPACITY; slot++) {
            rs_image *image = &material->desc.textures[slot].image;
            if (image->id) *image = gltf->decoded[image->id - 1];
        }
        material->handle = rs_scene_add_material(gltf->scene, &material->desc, gltf->err);
        if (!material->handle.id || !rs_gltf_bind_material(gltf, material)) return false;
    }
    return true;
}
