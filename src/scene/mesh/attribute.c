/* The caller's values at a mesh's vertices, for RS_OUTPUT_ATTRIBUTE. */
#include <stdlib.h>
#include <string.h>

#include "scene/mesh/vertex_list.h"

static bool check_shape(const rs_scene *scene, const rs_mesh_data *mesh, uint32_t vertex_count,
                        uint32_t channels, rs_error *err) {
    if (vertex_count != rs_file_vertex_count(mesh))
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "the mesh has %u vertices, but values for %u were given",
                       rs_file_vertex_count(mesh), vertex_count);
    if (channels == 0) return rs_fail(err, RS_ERR_ARGUMENT, "an attribute needs a channel");
    if (channels > RS_MAX_CHANNELS)
        return rs_fail(err, RS_ERR_LIMIT, "an attribute has %u channels; the limit is %d", channels,
                       RS_MAX_CHANNELS);
    const uint32_t others = scene->meshes_with_attribute - (mesh->attribute != NULL);
    if (others && channels != scene->attribute_channels)
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "the attribute has %u channels, but other meshes' have %u; take theirs away "
                       "first",
                       channels, scene->attribute_channels);
    return true;
}

/* Gives the mesh `storage`, which may be NULL, in place of what it has. */
static void replace_storage(rs_scene *scene, rs_mesh_data *mesh, float *storage,
                            uint32_t channels) {
    if (mesh->attribute) scene->meshes_with_attribute--;
    free(mesh->attribute);
    mesh->attribute = storage;
    if (storage) {
        scene->meshes_with_attribute++;
        scene->attribute_channels = channels;
    }
    if (scene->meshes_with_attribute == 0) scene->attribute_channels = 0;
}

bool rs_scene_set_attribute(rs_scene *scene, rs_mesh mesh, uint32_t vertex_count, uint32_t channels,
                            const float *values, rs_error *err) {
    if (!rs_scene_has_mesh(scene, mesh, err)) return false;
    rs_mesh_data *data = &scene->meshes.items[mesh.id - 1];
    if (values) {
        if (!check_shape(scene, data, vertex_count, channels, err)) return false;
        const size_t row = channels * sizeof *values;
        if (!data->attribute || channels != scene->attribute_channels) {
            float *storage = rs_alloc(data->vertex_count, row, err);
            if (!storage) return false;
            replace_storage(scene, data, storage, channels);
        }
        for (uint32_t i = 0; i < data->vertex_count; i++)
            memcpy(data->attribute + (size_t)channels * i,
                   values + (size_t)channels * rs_file_vertex(data, i), row);
    } else {
        replace_storage(scene, data, NULL, 0);
    }
    data->attribute_revision = ++scene->attribute_revision;
    return true;
}
