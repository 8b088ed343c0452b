/* The parts of a material that KHR_animation_pointer can drive. */
#include <float.h>
#include <stdio.h>
#include <string.h>

#include "io/gltf/pointer.h"
#include "io/gltf/property.h"

#define PBR "pbrMetallicRoughness/"
#define KHR(name) "extensions/KHR_materials_" name
#define FIELD(path, part, member, width, least, greatest)                                          \
    {                                                                                              \
        path, {                                                                                    \
            part, offsetof(rs_material_desc, member), width, least, greatest                       \
        }                                                                                          \
    }
#define UNIT(path, member) FIELD(path, RS_PART_FACTOR, member, 1, 0, 1)
#define AMOUNT(path, member) FIELD(path, RS_PART_FACTOR, member, 1, 0, FLT_MAX)
#define SIGNED(path, member) FIELD(path, RS_PART_FACTOR, member, 1, -FLT_MAX, FLT_MAX)
#define COLOR(path, member) FIELD(path, RS_PART_FACTOR, member, 3, 0, 1)
#define TEXTURE(path, slot) FIELD(path, RS_PART_UV_TRANSFORM, textures[slot].transform, 6, 0, 0)

const rs_gltf_material_pointer RS_GLTF_MATERIAL_POINTERS[] = {
    FIELD("", RS_PART_EMISSION, emissive, 3, 0, 0),
    FIELD(PBR "baseColorFactor", RS_PART_FACTOR, base_color, 4, 0, 1),
    UNIT(PBR "metallicFactor", metallic),
    UNIT(PBR "roughnessFactor", roughness),
    AMOUNT("alphaCutoff", alpha_cutoff),
    SIGNED("normalTexture/scale", normal_scale),
    UNIT("occlusionTexture/strength", occlusion_strength),
    UNIT(KHR("anisotropy/anisotropyStrength"), anisotropy),
    FIELD(KHR("anisotropy/anisotropyRotation"), RS_PART_ANGLE, anisotropy_degrees, 1, 0, 0),
    UNIT(KHR("clearcoat/clearcoatFactor"), clearcoat),
    UNIT(KHR("clearcoat/clearcoatRoughnessFactor"), clearcoat_roughness),
    SIGNED(KHR("clearcoat/clearcoatNormalTexture/scale"), clearcoat_normal_scale),
    UNIT(KHR("diffuse_transmission/diffuseTransmissionFactor"), diffuse_transmission),
    COLOR(KHR("diffuse_transmission/diffuseTransmissionColorFactor"), diffuse_transmission_color),
    AMOUNT(KHR("dispersion/dispersion"), dispersion),
    AMOUNT(KHR("ior/ior"), ior),
    UNIT(KHR("iridescence/iridescenceFactor"), iridescence),
    AMOUNT(KHR("iridescence/iridescenceIor"), iridescence_ior),
    AMOUNT(KHR("iridescence/iridescenceThicknessMaximum"), iridescence_thickness),
    AMOUNT(KHR("iridescence/iridescenceThicknessMinimum"), iridescence_thickness_min),
    COLOR(KHR("sheen/sheenColorFactor"), sheen_color),
    UNIT(KHR("sheen/sheenRoughnessFactor"), sheen_roughness),
    UNIT(KHR("specular/specularFactor"), specular),
    FIELD(KHR("specular/specularColorFactor"), RS_PART_FACTOR, specular_color, 3, 0, FLT_MAX),
    UNIT(KHR("transmission/transmissionFactor"), transmission),
    AMOUNT(KHR("volume/thicknessFactor"), thickness),
    COLOR(KHR("volume/attenuationColor"), attenuation_color),
    FIELD(KHR("volume/attenuationDistance"), RS_PART_LENGTH, attenuation_distance, 1, 0, 0),

    TEXTURE(PBR "baseColorTexture", RS_SLOT_BASE_COLOR),
    TEXTURE(PBR "metallicRoughnessTexture", RS_SLOT_METALLIC_ROUGHNESS),
    TEXTURE("normalTexture", RS_SLOT_NORMAL),
    TEXTURE("occlusionTexture", RS_SLOT_OCCLUSION),
    TEXTURE("emissiveTexture", RS_SLOT_EMISSIVE),
    TEXTURE(KHR("anisotropy/anisotropyTexture"), RS_SLOT_ANISOTROPY),
    TEXTURE(KHR("clearcoat/clearcoatTexture"), RS_SLOT_CLEARCOAT),
    TEXTURE(KHR("clearcoat/clearcoatRoughnessTexture"), RS_SLOT_CLEARCOAT_ROUGHNESS),
    TEXTURE(KHR("clearcoat/clearcoatNormalTexture"), RS_SLOT_CLEARCOAT_NORMAL),
    TEXTURE(KHR("diffuse_transmission/diffuseTransmissionTexture"), RS_SLOT_DIFFUSE_TRANSMISSION),
    TEXTURE(KHR("diffuse_transmission/diffuseTransmissionColorTexture"),
            RS_SLOT_DIFFUSE_TRANSMISSION_COLOR),
    TEXTURE(KHR("iridescence/iridescenceTexture"), RS_SLOT_IRIDESCENCE),
    TEXTURE(KHR("iridescence/iridescenceThicknessTexture"), RS_SLOT_IRIDESCENCE_THICKNESS),
    TEXTURE(KHR("sheen/sheenColorTexture"), RS_SLOT_SHEEN_COLOR),
    TEXTURE(KHR("sheen/sheenRoughnessTexture"), RS_SLOT_SHEEN_ROUGHNESS),
    TEXTURE(KHR("specular/specularTexture"), RS_SLOT_SPECULAR),
    TEXTURE(KHR("specular/specularColorTexture"), RS_SLOT_SPECULAR_COLOR),
    TEXTURE(KHR("transmission/transmissionTexture"), RS_SLOT_TRANSMISSION),
    TEXTURE(KHR("volume/thicknessTexture"), RS_SLOT_THICKNESS),
    {0}};

static const json_t *object_at(const json_t *json, const char *path) {
    while (*path) {
        const size_t length = strcspn(path, "/");
        char key[64];
        (void)snprintf(key, sizeof key, "%.*s", (int)length, path);
        json = rs_gltf_get(json, key);
        path += length + (path[length] == '/');
    }
    return json;
}

static bool read_rest(const rs_gltf *gltf, const rs_gltf_material *material,
                      const rs_gltf_material_pointer *pointer, rs_parameters *rest) {
    const rs_material_field *field = &pointer->field;
    if (field->part == RS_PART_EMISSION)
        return rs_gltf_read_emission(gltf, material->json, &rest->emission);
    if (field->part == RS_PART_UV_TRANSFORM)
        return rs_gltf_read_uv_transform(gltf, object_at(material->json, pointer->path), &rest->uv);
    const float *own =
        rs_material_floats(&gltf->scene->materials.items[material->handle.id - 1], field);
    for (uint32_t i = 0; i < field->width; i++)
        rest->numbers[i] = field->part == RS_PART_ANGLE ? rs_radians(own[i]) : own[i];
    return true;
}

/* Beside specular-glossiness, these are only a fallback, and their fields mean other things. */
static bool is_unused(const rs_material_desc *material, const char *path) {
    return material->specular_glossiness && (strstr(path, PBR) || strstr(path, KHR("specular/")));
}

bool rs_gltf_bind_material(rs_gltf *gltf, const rs_gltf_material *material) {
    rs_rig *rig = &gltf->scene->rig;
    for (size_t i = 0; RS_GLTF_MATERIAL_POINTERS[i].path; i++) {
        const rs_gltf_material_pointer *pointer = &RS_GLTF_MATERIAL_POINTERS[i];
        const size_t set = rs_gltf_find_parameters(gltf, material->json, i);
        if (!set || is_unused(&material->desc, pointer->path)) continue;
        const rs_material_binding binding = {material->handle, pointer->field, set - 1};
        if (!read_rest(gltf, material, pointer, &rig->parameter_sets.items[set - 1].rest) ||
            !RS_LIST_PUSH(&rig->material_bindings, binding, gltf->err))
            return false;
    }
    return true;
}
