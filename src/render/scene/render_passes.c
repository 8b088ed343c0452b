#include "render/scene/render_passes.h"

#include <stdlib.h>

#include "kernels/scene/tables.h"
#include "scene/animation/deformer.h"

typedef enum vertex_alpha { NOT_LOOKED_AT, ALL_OPAQUE, SOME_CLEAR } vertex_alpha;

static vertex_alpha look_at_vertices(const rs_mesh_data *mesh) {
    if (rs_mesh_morphs(mesh, RS_MORPH_ALPHA)) return SOME_CLEAR;
    for (size_t i = 0; mesh->colors && i < mesh->vertex_count; i++)
        if (!(mesh->colors[4 * i + 3] >= 1)) return SOME_CLEAR;
    return ALL_OPAQUE;
}

static rs_render_pass choose(const rs_scene *scene, const rs_instance_data *instance,
                             uint8_t *meshes) {
    const rs_material_desc *material = &scene->materials.items[instance->material.id - 1];
    if (material->alpha_mode == RS_ALPHA_OPAQUE) return RS_PASS_OPAQUE;
    const bool blends = material->alpha_mode == RS_ALPHA_BLEND;
    const rs_render_pass tagged = blends ? RS_PASS_BLENDED : RS_PASS_MASKED;
    const uint32_t image = material->textures[RS_SLOT_BASE_COLOR].image.id;
    if (material->base_color[3] < (blends ? 1 : material->alpha_cutoff) ||
        (image && !scene->images.items[image - 1].opaque))
        return tagged;
    uint8_t *vertices = &meshes[instance->mesh.id - 1];
    if (*vertices == NOT_LOOKED_AT)
        *vertices = (uint8_t)look_at_vertices(rs_mesh_of(scene, instance));
    return *vertices == ALL_OPAQUE ? RS_PASS_OPAQUE : tagged;
}

/* The passes are followed by a vertex_alpha for each mesh, so that no vertex is read twice. */
uint8_t *rs_choose_render_passes(const rs_scene *scene, rs_error *err) {
    uint8_t *instance_passes = rs_alloc(scene->instances.count + scene->meshes.count, 1, err);
    if (instance_passes) (void)rs_update_render_passes(scene, instance_passes);
    return instance_passes;
}

bool rs_update_render_passes(const rs_scene *scene, uint8_t *instance_passes) {
    uint8_t *meshes = instance_passes + scene->instances.count;
    bool changed = false;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const uint8_t pass = (uint8_t)choose(scene, &scene->instances.items[i], meshes);
        changed |= pass != instance_passes[i];
        instance_passes[i] = pass;
    }
    return changed;
}
