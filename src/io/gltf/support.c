/* What rastrum reads of glTF, and what it says about the rest. */
#include <string.h>

#include "io/gltf/property.h"

static const char *const extensions[] = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_gaussian_splatting",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu", /* each KTX2 image without a fallback is a warning */
    "KHR_texture_transform",
};

/* These change nothing in a picture, so nothing is lost by not reading them. */
static const char *const metadata[] = {
    "AGI_stk_metadata",      "EXT_feature_metadata",   "EXT_instance_features",
    "EXT_mesh_features",     "EXT_mesh_manifold",      "EXT_structural_metadata",
    "KHR_node_hoverability", "KHR_node_selectability", "KHR_xmp",
    "KHR_xmp_json_ld",
};

static const char *const notices[] = {
    [RS_GLTF_BAD_KEYS] = "channels whose keys are missing, unordered or not finite are left out",
    [RS_GLTF_BAD_BIND] = "inverse bind matrices that are not finite are taken as the identity",
    [RS_GLTF_ANIMATED_MATRIX] = "channels that animate a node with a \"matrix\" are left out",
    [RS_GLTF_UNKNOWN_POINTER] =
        "channels that point to no property that can be animated are left out",
    [RS_GLTF_THIRD_UV_SET] = "textures that use a set beyond TEXCOORD_1 are left out",
    [RS_GLTF_NO_SOURCE] = "textures that have no \"source\" image are left out",
    [RS_GLTF_NO_POSITIONS] = "primitives that have no POSITION are left out",
    [RS_GLTF_SPARE_CORNERS] =
        "a primitive ends with an incomplete triangle or line, which is left out",
};

void rs_gltf_notify(rs_gltf *gltf, rs_gltf_notice notice) {
    if (!(gltf->notices_given >> notice & 1)) rs_warn(gltf->reader, "%s", notices[notice]);
    gltf->notices_given |= 1U << notice;
}

static bool check_version(const rs_gltf *gltf) {
    const json_t *asset = rs_gltf_get(gltf->root, "asset");
    /* Version 1.0 has objects where 2.0 has arrays, and need not state a version. */
    const char *version = json_is_object(rs_gltf_list(gltf, "meshes")) ? "1.0" : NULL;
    if (!version && !rs_gltf_string(gltf, asset, "version", &version)) return false;
    if (!version)
        return rs_fail(gltf->err, RS_ERR_FORMAT, "not a glTF file: it has no asset.version");
    if (strcmp(version, "2") != 0 && strncmp(version, "2.", 2) != 0)
        return rs_fail(gltf->err, RS_ERR_FORMAT,
                       "this is glTF %s, and only 2.0 is supported; export it again as glTF 2.0",
                       version);
    const char *needed = "2.0";
    if (!rs_gltf_string(gltf, asset, "minVersion", &needed)) return false;
    return strcmp(needed, "2.0") == 0 ||
           rs_gltf_fail(gltf, asset, "minVersion", "glTF %s is needed, and only 2.0 is supported",
                        needed);
}

static bool is_supported(const char *extension) {
    for (size_t i = 0; i < RS_COUNT_OF(extensions); i++)
        if (strcmp(extension, extensions[i]) == 0) return true;
    for (size_t i = 0; i < RS_COUNT_OF(metadata); i++)
        if (strcmp(extension, metadata[i]) == 0) return true;
    return false;
}

static bool check_extensions(const rs_gltf *gltf, const char *key, bool required) {
    const json_t *names = NULL;
    if (!rs_gltf_array(gltf, gltf->root, key, &names)) return false;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name) return rs_gltf_fail(gltf, names, NULL, "element %zu is not a string", i);
        if (is_supported(name)) continue;
        if (required)
            return rs_fail(gltf->err, RS_ERR_FORMAT,
                           "the file requires the extension %s, which is not supported", name);
        rs_warn(gltf->reader, "the extension %s is not supported, and is ignored", name);
    }
    return true;
}

bool rs_gltf_requires(const rs_gltf *gltf, const char *extension) {
    const json_t *names = rs_gltf_list(gltf, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(names); i++)
        if (strcmp(json_string_value(json_array_get(names, i)), extension) == 0) return true;
    return false;
}

bool rs_gltf_check_support(const rs_gltf *gltf) {
    return check_version(gltf) && check_extensions(gltf, "extensionsRequired", true) &&
           check_extensions(gltf, "extensionsUsed", false);
}
