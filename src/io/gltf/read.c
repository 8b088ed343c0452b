/* glTF 2.0 and GLB: the steps of reading a file. */
#include <stdlib.h>

#include "io/gltf/property.h"

static size_t count_of(const rs_gltf *gltf, const char *list) {
    return json_array_size(rs_gltf_list(gltf, list));
}

static bool allocate_tables(rs_gltf *gltf) {
    gltf->buffers = rs_alloc(count_of(gltf, "buffers"), sizeof *gltf->buffers, gltf->err);
    gltf->views = rs_alloc(count_of(gltf, "bufferViews"), sizeof *gltf->views, gltf->err);
    gltf->images = rs_alloc(count_of(gltf, "images"), sizeof *gltf->images, gltf->err);
    gltf->meshes = rs_alloc(count_of(gltf, "meshes"), sizeof *gltf->meshes, gltf->err);
    gltf->materials = rs_alloc(count_of(gltf, "materials") + 1, sizeof *gltf->materials, gltf->err);
    gltf->roles = rs_alloc(count_of(gltf, "nodes"), sizeof *gltf->roles, gltf->err);
    gltf->skins = rs_alloc(count_of(gltf, "skins"), sizeof *gltf->skins, gltf->err);
    gltf->vertex_lists = rs_alloc(count_of(gltf, "accessors"), sizeof(void *), gltf->err);
    return gltf->vertex_lists && gltf->roles && gltf->skins && gltf->buffers && gltf->views &&
           gltf->images && gltf->meshes && gltf->materials;
}

static void release(rs_gltf *gltf) {
    for (size_t i = 0; gltf->buffers && i < count_of(gltf, "buffers"); i++)
        rs_gltf_blob_free(&gltf->buffers[i]);
    for (size_t i = 0; gltf->views && i < count_of(gltf, "bufferViews"); i++)
        rs_gltf_blob_free(&gltf->views[i]);
    for (size_t i = 0; gltf->images && i < count_of(gltf, "images"); i++)
        rs_gltf_blob_free(&gltf->images[i].blob);
    for (size_t i = 0; i < gltf->image_jobs.count; i++)
        rs_scene_discard_image(gltf->scene, &gltf->image_jobs.items[i].image);
    free(gltf->buffers);
    free(gltf->views);
    free(gltf->images);
    free(gltf->meshes);
    free((void *)gltf->vertex_lists);
    free(gltf->roles);
    free(gltf->skins);
    free(gltf->materials);
    free(gltf->nodes.items);
    free(gltf->primitives.items);
    free(gltf->used_materials.items);
    free(gltf->image_jobs.items);
    free(gltf->decoded);
    json_decref(gltf->parameter_sets);
    json_decref(gltf->root);
}

bool rs_read_gltf(const rs_reader *reader) {
    rs_gltf gltf = {.reader = reader, .scene = reader->scene, .err = reader->err};
    /* Meshes ask for materials, and those for images, which are then decoded all at once. */
    const bool ok =
        rs_gltf_parse(&gltf) && rs_gltf_check_support(&gltf) && allocate_tables(&gltf) &&
        rs_gltf_add_variants(&gltf) && rs_gltf_walk_nodes(&gltf) && rs_gltf_add_weights(&gltf) &&
        rs_gltf_add_animations(&gltf) && rs_gltf_add_meshes(&gltf) && rs_gltf_add_images(&gltf) &&
        rs_gltf_add_materials(&gltf) && rs_gltf_add_instances(&gltf) &&
        rs_gltf_add_cameras(&gltf) && rs_gltf_add_lights(&gltf) && rs_gltf_mention_unused(&gltf);
    if (ok) rs_scene_pose(gltf.scene);
    release(&gltf);
    return ok;
}
