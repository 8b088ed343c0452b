/* KHR_materials_variants. A variant is chosen by name, so that one name serves several files. */
#include <string.h>

#include "io/gltf/property.h"

static bool find_list(const rs_gltf *gltf, const json_t *owner, const char *key,
                      const json_t **list) {
    const json_t *extension = NULL;
    return rs_gltf_extension(gltf, owner, "KHR_materials_variants", &extension) &&
           rs_gltf_array(gltf, extension, key, list);
}

static bool read_name(const rs_gltf *gltf, const json_t *variants, size_t index,
                      const char **name) {
    rs_gltf_item variant;
    *name = "";
    return rs_gltf_element(gltf, variants, index, &variant) &&
           rs_gltf_string(gltf, variant.json, "name", name);
}

static bool remember(const rs_gltf *gltf, json_t *known, const char *name) {
    return json_object_set_new_nocheck(known, name, json_true()) == 0 ||
           rs_fail(gltf->err, RS_ERR_MEMORY, "out of memory for the names of variants");
}

static bool add_new_names(const rs_gltf *gltf, const json_t *variants, json_t *known) {
    rs_scene *scene = gltf->scene;
    for (size_t i = 0; i < scene->variants.count; i++)
        if (!remember(gltf, known, scene->variants.items[i])) return false;
    for (size_t i = 0; i < json_array_size(variants); i++) {
        const char *name = NULL;
        if (!read_name(gltf, variants, i, &name)) return false;
        if (json_object_get(known, name)) continue;
        const char *kept = rs_scene_keep_string(scene, name, gltf->err);
        if (!kept || !remember(gltf, known, kept) ||
            !RS_LIST_PUSH(&scene->variants, kept, gltf->err))
            return false;
    }
    return true;
}

bool rs_gltf_add_variants(const rs_gltf *gltf) {
    const json_t *variants = NULL;
    if (!find_list(gltf, gltf->root, "variants", &variants)) return false;
    if (!variants) return true;
    json_t *known = json_object();
    const bool ok = add_new_names(gltf, variants, known);
    json_decref(known);
    return ok;
}

/* Whether a primitive's mapping lists the variant that was asked for. */
static bool applies(const rs_gltf *gltf, const json_t *mapping, const char *wanted, bool *listed) {
    const json_t *variants = NULL, *indices = NULL;
    if (!find_list(gltf, gltf->root, "variants", &variants) ||
        !rs_gltf_array(gltf, mapping, "variants", &indices))
        return false;
    for (size_t i = 0; i < json_array_size(indices) && !*listed; i++) {
        const json_t *entry = json_array_get(indices, i);
        const double index = json_is_number(entry) ? json_number_value(entry) : -1;
        if (index < 0 || index >= (double)json_array_size(variants) || index != floor(index))
            return rs_gltf_fail(gltf, mapping, "variants",
                                "element %zu is not the index of one of the file's %zu variants", i,
                                json_array_size(variants));
        const char *name = NULL;
        if (!read_name(gltf, variants, (size_t)index, &name)) return false;
        *listed = strcmp(name, wanted) == 0;
    }
    return true;
}

bool rs_gltf_choose_material(const rs_gltf *gltf, const json_t *primitive, rs_gltf_item *material) {
    const json_t *mappings = NULL, *owner = primitive;
    const char *wanted = gltf->reader->options->variant;
    if (wanted && !find_list(gltf, primitive, "mappings", &mappings)) return false;
    bool listed = false;
    for (size_t i = 0; wanted && i < json_array_size(mappings) && !listed; i++) {
        rs_gltf_item mapping;
        if (!rs_gltf_element(gltf, mappings, i, &mapping) ||
            !applies(gltf, mapping.json, wanted, &listed))
            return false;
        if (listed) owner = mapping.json;
    }
    return rs_gltf_follow(gltf, owner, "material", "materials", material);
}
