/* A scene's life, and its materials, instances and lights. */
#include "scene/scene.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

rs_scene *rs_scene_create(rs_error *err) {
    rs_scene *scene = rs_alloc(1, sizeof *scene, err);
    if (!scene) return NULL;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    scene->identity = (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
    scene->current_file = "";
    return scene;
}

void rs_scene_destroy(rs_scene *scene) {
    if (!scene) return;
    for (size_t i = 0; i < scene->meshes.count; i++) rs_mesh_data_free(&scene->meshes.items[i]);
    for (size_t i = 0; i < scene->images.count; i++) free(scene->images.items[i].texels);
    for (size_t i = 0; i < scene->strings.count; i++) free(scene->strings.items[i]);
    free(scene->meshes.items);
    free(scene->images.items);
    free(scene->materials.items);
    free(scene->instances.items);
    free(scene->lights.items);
    free(scene->cameras.items);
    free(scene->files.items);
    free(scene->strings.items);
    free(scene);
}

const char *rs_scene_keep_string(rs_scene *scene, const char *text, rs_error *err) {
    if (!text || !*text) return "";
    /* The instances of a grid or a node come together, and share a name. */
    const size_t count = scene->strings.count;
    if (count && strcmp(scene->strings.items[count - 1], text) == 0)
        return scene->strings.items[count - 1];
    char *copy = rs_duplicate(text, strlen(text) + 1, 1, err);
    if (copy && RS_LIST_PUSH(&scene->strings, copy, err)) return copy;
    free(copy);
    return NULL;
}

static bool all_finite(const float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i])) return false;
    return true;
}

/* ---- Materials ---- */

rs_material_desc rs_default_material(void) {
    return (rs_material_desc){.base_color = {0.7F, 0.7F, 0.7F, 1},
                              .roughness = 0.5F,
                              .normal_scale = 1,
                              .occlusion_strength = 1,
                              .alpha_cutoff = 0.5F};
}

static bool resolve_texture(const rs_scene *scene, rs_texture *texture, rs_error *err) {
    if (texture->image.id > scene->images.count)
        return rs_fail(err, RS_ERR_ARGUMENT, "image %u is not of this scene", texture->image.id);
    if (texture->uv_set > 1)
        return rs_fail(err, RS_ERR_ARGUMENT, "uv_set is %u; use 0 or 1", texture->uv_set);
    if ((unsigned)texture->wrap_u > RS_WRAP_MIRROR || (unsigned)texture->wrap_v > RS_WRAP_MIRROR)
        return rs_fail(err, RS_ERR_ARGUMENT, "wrap_u or wrap_v is not an rs_wrap");
    if (!all_finite(texture->transform, 6))
        return rs_fail(err, RS_ERR_ARGUMENT, "its transform is not finite");
    bool zero = true;
    for (int i = 0; i < 6; i++) zero = zero && texture->transform[i] == 0;
    if (zero) texture->transform[0] = texture->transform[3] = 1;
    return true;
}

static bool resolve_material(rs_scene *scene, rs_material_desc *material, rs_error *err) {
    const float factors[] = {material->metallic, material->roughness, material->normal_scale,
                             material->occlusion_strength, material->alpha_cutoff};
    if (!all_finite(material->base_color, 4) || !all_finite(material->emissive, 3) ||
        !all_finite(factors, RS_COUNT_OF(factors)))
        return rs_fail(err, RS_ERR_ARGUMENT, "a material has a factor that is not finite");
    if ((unsigned)material->alpha_mode > RS_ALPHA_MASK)
        return rs_fail(err, RS_ERR_ARGUMENT, "alpha_mode is not an rs_alpha_mode");
    for (int slot = 0; slot < RS_SLOT_CAPACITY; slot++)
        if (!resolve_texture(scene, &material->textures[slot], err))
            return rs_fail_in(err, "the texture in slot %d", slot);
    material->name = rs_scene_keep_string(scene, material->name, err);
    return material->name != NULL;
}

rs_material rs_scene_add_material(rs_scene *scene, const rs_material_desc *desc, rs_error *err) {
    if (!rs_given(scene, err) || !rs_given(desc, err)) return (rs_material){0};
    rs_material_desc material = *desc;
    if (!resolve_material(scene, &material, err) || !RS_LIST_PUSH(&scene->materials, material, err))
        return (rs_material){0};
    scene->content_revision++;
    return (rs_material){(uint32_t)scene->materials.count};
}

/* ---- Instances ---- */

bool rs_resolve_transform(const double matrix[16], rs_transform *transform, rs_error *err) {
    bool zero = true;
    for (int i = 0; i < 16; i++) {
        if (!(fabs(matrix[i]) <= FLT_MAX))
            return rs_fail(err, RS_ERR_ARGUMENT, "a transform holds %g", matrix[i]);
        zero = zero && matrix[i] == 0;
        transform->m[i] = matrix[i];
    }
    if (zero) *transform = RS_IDENTITY;
    const double *m = transform->m;
    if (fabs(m[3]) + fabs(m[7]) + fabs(m[11]) + fabs(m[15] - 1) > 1e-4) /* exporters round */
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "a transform's last row is %g %g %g %g, not 0 0 0 1; matrices are "
                       "column-major",
                       m[3], m[7], m[11], m[15]);
    return true;
}

static rs_material default_material(rs_scene *scene, rs_error *err) {
    if (!scene->default_material.id) {
        const rs_material_desc desc = rs_default_material();
        scene->default_material = rs_scene_add_material(scene, &desc, err);
    }
    return scene->default_material;
}

bool rs_scene_add_instance(rs_scene *scene, const rs_instance_desc *desc, rs_error *err) {
    if (!rs_given(scene, err) || !rs_given(desc, err)) return false;
    if (desc->mesh.id == 0 || desc->mesh.id > scene->meshes.count)
        return rs_fail(err, RS_ERR_ARGUMENT, "mesh %u is not of this scene", desc->mesh.id);
    if (desc->material.id > scene->materials.count)
        return rs_fail(err, RS_ERR_ARGUMENT, "material %u is not of this scene", desc->material.id);
    if (scene->instances.count == RS_MAX_INSTANCES)
        return rs_fail(err, RS_ERR_LIMIT, "the limit is %d instances", RS_MAX_INSTANCES);

    rs_instance_data instance = {.mesh = desc->mesh, .file = scene->current_file};
    if (!rs_resolve_transform(desc->transform, &instance.transform, err)) return false;
    instance.material = desc->material.id ? desc->material : default_material(scene, err);
    if (!instance.material.id) return false;
    instance.name = rs_scene_keep_string(scene, desc->name, err);
    if (!instance.name || !RS_LIST_PUSH(&scene->instances, instance, err)) return false;
    scene->content_revision++;
    return true;
}

static bool has_instance(const rs_scene *scene, uint32_t index, rs_error *err) {
    if (!rs_given(scene, err)) return false;
    return index < scene->instances.count ||
           rs_fail(err, RS_ERR_ARGUMENT, "there is no instance %u: the scene has %zu", index,
                   scene->instances.count);
}

bool rs_scene_set_transform(rs_scene *scene, uint32_t instance, const double transform[16],
                            rs_error *err) {
    rs_transform resolved;
    if (!has_instance(scene, instance, err) || !rs_given(transform, err) ||
        !rs_resolve_transform(transform, &resolved, err))
        return false;
    scene->instances.items[instance].transform = resolved;
    scene->transform_revision++;
    return true;
}

bool rs_scene_instance(const rs_scene *scene, uint32_t index, rs_instance_info *info,
                       rs_error *err) {
    if (!has_instance(scene, index, err) || !rs_given(info, err)) return false;
    const rs_instance_data *instance = &scene->instances.items[index];
    *info = (rs_instance_info){.file = instance->file,
                               .name = instance->name,
                               .material = scene->materials.items[instance->material.id - 1].name,
                               .triangles = rs_mesh_of(scene, instance)->triangle_count};
    memcpy(info->transform, instance->transform.m, sizeof info->transform);
    return true;
}

/* ---- Lights ---- */

bool rs_scene_add_light(rs_scene *scene, const rs_light_desc *desc, rs_error *err) {
    if (!rs_given(scene, err) || !rs_given(desc, err)) return false;
    rs_light_desc light = *desc;
    if (light.outer_degrees == 0) light.outer_degrees = 45;
    const double reach = rs_dlength(rs_dvec3_load(light.position));
    const double aim = rs_dlength(rs_dvec3_load(light.direction));
    if ((unsigned)light.type > RS_LIGHT_SPOT)
        return rs_fail(err, RS_ERR_ARGUMENT, "a light's type is not an rs_light_type");
    if (!all_finite(light.color, 3) || !(reach <= FLT_MAX) || !isfinite(aim) ||
        !(light.range >= 0) || !isfinite(light.inner_degrees + light.outer_degrees))
        return rs_fail(err, RS_ERR_ARGUMENT, "a light has a negative range or a non-finite number");
    if (light.type != RS_LIGHT_POINT && aim == 0)
        return rs_fail(err, RS_ERR_ARGUMENT, "a directional or spot light needs a direction");
    if (scene->lights.count == RS_MAX_LIGHTS)
        return rs_fail(err, RS_ERR_LIMIT, "the limit is %d lights", RS_MAX_LIGHTS);
    if (!RS_LIST_PUSH(&scene->lights, light, err)) return false;
    scene->content_revision++;
    return true;
}

const char *rs_scene_file(const rs_scene *scene, uint32_t index) {
    return index < scene->files.count ? scene->files.items[index] : NULL;
}

rs_view rs_scene_view(const rs_scene *scene) {
    return scene->view;
}
