/* A scene's materials. */
#include <search.h>
#include <stdio.h>
#include <string.h>

#include "scene/scene.h"

rs_material_desc rs_default_material(void) {
    return (rs_material_desc){.base_color = {0.7F, 0.7F, 0.7F, 1},
                              .roughness = 0.5F,
                              .normal_scale = 1,
                              .occlusion_strength = 1,
                              .alpha_cutoff = 0.5F,
                              .ior = 1.5F,
                              .specular = 1,
                              .specular_color = {1, 1, 1},
                              .clearcoat_normal_scale = 1,
                              .attenuation_color = {1, 1, 1},
                              .iridescence_ior = 1.3F,
                              .iridescence_thickness = 400,
                              .iridescence_thickness_min = 100,
                              .diffuse_transmission_color = {1, 1, 1}};
}

static bool resolve_texture(const rs_scene *scene, rs_texture *texture, rs_error *err) {
    if (texture->image.id > scene->images.count)
        return rs_fail(err, RS_ERR_ARGUMENT, "image %u is not of this scene", texture->image.id);
    if (texture->uv_set > 1)
        return rs_fail(err, RS_ERR_ARGUMENT, "uv_set is %u; use 0 or 1", texture->uv_set);
    if ((unsigned)texture->wrap_u > RS_WRAP_MIRROR || (unsigned)texture->wrap_v > RS_WRAP_MIRROR)
        return rs_fail(err, RS_ERR_ARGUMENT, "wrap_u or wrap_v is not an rs_wrap");
    if ((unsigned)texture->min_filter > RS_FILTER_NEAREST ||
        (unsigned)texture->mipmap_filter > RS_FILTER_NEAREST)
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "min_filter or mipmap_filter is not an rs_filter_mode");
    if (!rs_all_finite(texture->transform, 6))
        return rs_fail(err, RS_ERR_ARGUMENT, "its transform is not finite");
    bool zero = true;
    for (int i = 0; i < 6; i++) zero = zero && texture->transform[i] == 0;
    if (zero) texture->transform[0] = texture->transform[3] = 1;
    return true;
}

static bool has_finite_factors(const rs_material_desc *material) {
    const float factors[] = {material->metallic,
                             material->roughness,
                             material->normal_scale,
                             material->occlusion_strength,
                             material->alpha_cutoff,
                             material->ior,
                             material->specular,
                             material->clearcoat,
                             material->clearcoat_roughness,
                             material->clearcoat_normal_scale,
                             material->sheen_roughness,
                             material->transmission,
                             material->thickness,
                             material->attenuation_distance,
                             material->iridescence,
                             material->iridescence_ior,
                             material->iridescence_thickness,
                             material->iridescence_thickness_min,
                             material->anisotropy,
                             material->anisotropy_degrees,
                             material->dispersion,
                             material->diffuse_transmission};
    return rs_all_finite(factors, RS_COUNT_OF(factors)) && rs_all_finite(material->base_color, 4) &&
           rs_all_finite(material->emissive, 3) && rs_all_finite(material->specular_color, 3) &&
           rs_all_finite(material->sheen_color, 3) &&
           rs_all_finite(material->attenuation_color, 3) &&
           rs_all_finite(material->diffuse_transmission_color, 3);
}

/* A value a little above 1 is accepted, as a brightened colour. */
static bool check_color(const char *name, const float *color, int channels, rs_error *err) {
    for (int i = 0; i < channels; i++)
        if (color[i] >= 2)
            return rs_fail(err, RS_ERR_ARGUMENT,
                           "%s has the value %g; floats are linear, from 0 to 1, not 0 to 255",
                           name, color[i]);
    return true;
}

static bool resolve_material(const rs_scene *scene, rs_material_desc *material, rs_error *err) {
    if (!has_finite_factors(material))
        return rs_fail(err, RS_ERR_ARGUMENT, "a material has a factor that is not finite");
    if (!check_color("base_color", material->base_color, 4, err) ||
        !check_color("sheen_color", material->sheen_color, 3, err) ||
        !check_color("attenuation_color", material->attenuation_color, 3, err) ||
        !check_color("diffuse_transmission_color", material->diffuse_transmission_color, 3, err))
        return false;
    if ((unsigned)material->alpha_mode > RS_ALPHA_BLEND)
        return rs_fail(err, RS_ERR_ARGUMENT, "alpha_mode is not an rs_alpha_mode");
    for (int slot = 0; slot < RS_SLOT_CAPACITY; slot++)
        if (!resolve_texture(scene, &material->textures[slot], err))
            return rs_fail_in(err, "the texture in slot %d", slot);
    return true;
}

rs_material rs_scene_add_material(rs_scene *scene, const rs_material_desc *desc, rs_error *err) {
    if (!rs_given(scene, err) || !rs_given(desc, err)) return (rs_material){0};
    rs_material_desc material = *desc;
    if (!resolve_material(scene, &material, err)) return (rs_material){0};
    material.name = rs_scene_keep_string(scene, material.name, err);
    if (!material.name || !RS_LIST_PUSH(&scene->materials, material, err)) return (rs_material){0};
    scene->content_revision++;
    scene->material_revision++;
    scene->texture_revision++;
    return (rs_material){(uint32_t)scene->materials.count};
}

bool rs_scene_has_material(const rs_scene *scene, rs_material material, rs_error *err) {
    return rs_given(scene, err) &&
           ((material.id > 0 && material.id <= scene->materials.count) ||
            rs_fail(err, RS_ERR_ARGUMENT, "material %u is not of this scene", material.id));
}

bool rs_scene_material(const rs_scene *scene, rs_material material, rs_material_desc *desc,
                       rs_error *err) {
    if (!rs_scene_has_material(scene, material, err) || !rs_given(desc, err)) return false;
    *desc = scene->materials.items[material.id - 1];
    return true;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(a, b);
}

/* Names last as long as the scene, so edits in a loop must keep each only once. */
static const char *keep_name_once(rs_scene *scene, const char *name, rs_error *err) {
    if (!name) return "";
    const char *const *known =
        (const char *const *)tfind(name, &scene->edited_names, compare_names);
    if (known) return *known;
    const char *kept = rs_scene_keep_string(scene, name, err);
    if (!kept || tsearch(kept, &scene->edited_names, compare_names)) return kept;
    rs_error_set(err, RS_ERR_MEMORY, "out of memory for a material's name");
    return NULL;
}

static bool is_same_texture(const rs_texture *a, const rs_texture *b) {
    if (!a->image.id && !b->image.id) return true;
    for (size_t i = 0; i < RS_COUNT_OF(a->transform); i++)
        if (a->transform[i] != b->transform[i]) return false;
    return a->image.id == b->image.id && a->wrap_u == b->wrap_u && a->wrap_v == b->wrap_v &&
           a->uv_set == b->uv_set && a->nearest == b->nearest && a->no_mipmaps == b->no_mipmaps &&
           a->min_filter == b->min_filter && a->mipmap_filter == b->mipmap_filter;
}

bool rs_scene_set_material(rs_scene *scene, rs_material material, const rs_material_desc *desc,
                           rs_error *err) {
    if (!rs_scene_has_material(scene, material, err) || !rs_given(desc, err)) return false;
    rs_material_desc *own = &scene->materials.items[material.id - 1], edited = *desc;
    if (!resolve_material(scene, &edited, err)) return false;
    if (edited.name != own->name) edited.name = keep_name_once(scene, edited.name, err);
    if (!edited.name) return false;
    for (int slot = 0; slot < RS_SLOT_CAPACITY; slot++)
        if (!is_same_texture(&own->textures[slot], &edited.textures[slot]))
            scene->texture_revision++;
    *own = edited;
    for (size_t i = 0; i < scene->rig.material_bindings.count; i++) {
        rs_material *bound = &scene->rig.material_bindings.items[i].material;
        if (bound->id == material.id) bound->id = 0;
    }
    scene->material_revision++;
    /* Instances that get no material from now on have the default one, not this edit of it. */
    if (material.id == scene->default_material.id) scene->default_material.id = 0;
    return true;
}

const char *rs_scene_variant(const rs_scene *scene, uint32_t index) {
    return index < scene->variants.count ? scene->variants.items[index] : NULL;
}

bool rs_scene_check_variant(const rs_scene *scene, const char *name, rs_error *err) {
    if (!name) return true;
    char known[sizeof err->message] = "";
    size_t used = 0;
    for (size_t i = 0; i < scene->variants.count; i++) {
        const char *variant = scene->variants.items[i];
        if (strcmp(variant, name) == 0) return true;
        if (used < sizeof known)
            used += (size_t)snprintf(known + used, sizeof known - used, "%s\"%s\"", i ? ", " : "",
                                     variant);
    }
    return rs_fail(err, RS_ERR_ARGUMENT, "there is no variant \"%s\"; the scene has %s", name,
                   used ? known : "none");
}
