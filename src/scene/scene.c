/* A scene's instances, strings and files. */
#include "scene/scene.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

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

/* None stands for the default material. Gives none on failure. */
static rs_material resolve_material(rs_scene *scene, rs_material material, rs_error *err) {
    if (material.id)
        return rs_scene_has_material(scene, material, err) ? material : (rs_material){0};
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
    if (scene->instances.count == RS_MAX_INSTANCES)
        return rs_fail(err, RS_ERR_LIMIT, "the limit is %d instances", RS_MAX_INSTANCES);

    rs_instance_data instance = {.mesh = desc->mesh, .file = scene->current_file};
    if (!rs_resolve_transform(desc->transform, &instance.transform, err)) return false;
    instance.material = resolve_material(scene, desc->material, err);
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
    scene->instances.items[instance].placed_by_caller = true;
    scene->transform_revision++;
    return true;
}

bool rs_scene_set_visible(rs_scene *scene, uint32_t instance, bool visible, rs_error *err) {
    if (!has_instance(scene, instance, err)) return false;
    bool *hidden = &scene->instances.items[instance].hidden;
    if (*hidden == visible) scene->transform_revision++;
    *hidden = !visible;
    scene->instances.items[instance].visibility_set_by_caller = true;
    return true;
}

bool rs_scene_set_instance_material(rs_scene *scene, uint32_t instance, rs_material material,
                                    rs_error *err) {
    if (!has_instance(scene, instance, err)) return false;
    const rs_material resolved = resolve_material(scene, material, err);
    if (!resolved.id) return false;
    rs_material *own = &scene->instances.items[instance].material;
    if (own->id != resolved.id) scene->assignment_revision++;
    *own = resolved;
    return true;
}

bool rs_scene_instance(const rs_scene *scene, uint32_t index, rs_instance_info *info,
                       rs_error *err) {
    if (!has_instance(scene, index, err) || !rs_given(info, err)) return false;
    const rs_instance_data *instance = &scene->instances.items[index];
    *info = (rs_instance_info){.file = instance->file,
                               .name = instance->name,
                               .material = scene->materials.items[instance->material.id - 1].name,
                               .triangles = rs_mesh_of(scene, instance)->triangle_count,
                               .mesh = instance->mesh,
                               .material_handle = instance->material,
                               .visible = !instance->hidden,
                               .splats = rs_splat_count(rs_mesh_of(scene, instance))};
    memcpy(info->transform, instance->transform.m, sizeof info->transform);
    return true;
}

/* ---- Files ---- */

const char *rs_scene_file(const rs_scene *scene, uint32_t index) {
    return index < scene->files.count ? scene->files.items[index] : NULL;
}

bool rs_scene_reference(const rs_scene *scene, uint32_t index, rs_reference_info *info) {
    if (index >= scene->references.count) return false;
    *info = scene->references.items[index];
    return true;
}

rs_view rs_scene_view(const rs_scene *scene) {
    return scene->view;
}
