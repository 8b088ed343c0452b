/* From a visibility key to its triangle, and to the attributes of that triangle's corners. */
#ifndef RS_MATERIAL_SOURCE_H
#define RS_MATERIAL_SOURCE_H

#include "kernels/scene/draw.h"

/* A file whose kernels never meet a packed mesh defines this first, and so saves their registers.
 */
#ifndef RS_READS_PACKED
#define RS_READS_PACKED true
#endif

/* A triangle of a mesh instance, before clipping. Positions are in mesh space. */
typedef struct rs_source {
    const rs_instance_record *instance;
    const rs_view_instance *view_instance;
    const rs_mesh_record *mesh;
    const rs_cluster *cluster; /* NULL unless the mesh is packed */
    uint32_t view, instance_index, triangle;
    uint32_t vertices[3]; /* with `cluster`: the vertex in that, plus 256 times the corner in it */
    rs_vec3 positions[3];
} rs_source;

RS_SHARED void rs_find_in_cluster(rs_source *source) {
    const uint32_t place = rs_place_of_triangle(&source->mesh->map, source->triangle);
    const uint32_t slot = place % RS_CLUSTER_TRIANGLES;
    source->cluster = source->mesh->bvh.packed[place / RS_CLUSTER_TRIANGLES];
    RS_UNROLL
    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t vertex = source->cluster->corners[i][slot];
        source->vertices[i] = vertex + 256 * (3 * slot + i);
        source->positions[i] = rs_cluster_position(source->cluster, (int)vertex);
    }
}

RS_SHARED rs_source rs_source_of(const rs_draw *draw, uint64_t key) {
    const uint64_t id = rs_key_id(&draw->target.layout, key);
    rs_source source;
    source.instance_index = rs_instance_with_id(&draw->scene, id);
    source.view = rs_view_of(&draw->target.layout, key);
    source.instance = rs_instance_in(draw, source.view, source.instance_index);
    source.view_instance =
        &draw->view_instances[source.view * draw->scene.instance_count + source.instance_index];
    source.mesh = source.instance->mesh;
    source.cluster = NULL;
    source.triangle = (uint32_t)(id - source.instance->first_id);
    if (RS_READS_PACKED && draw->scene.has_packed_meshes && source.mesh->bvh.packed) {
        rs_find_in_cluster(&source);
        return source;
    }
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        source.vertices[i] = source.mesh->indices[(size_t)source.triangle * 3 + (size_t)i];
        source.positions[i] = source.mesh->positions[source.vertices[i]];
    }
    return source;
}

RS_SHARED void rs_unpack_corners(const rs_source *source, rs_vertex_attribute attribute,
                                 rs_vec4 values[3]) {
    const rs_column *columns = rs_columns_of(source->cluster) + 1;
    RS_UNROLL
    for (int earlier = 0; earlier < RS_TANGENTS; earlier++)
        if (earlier < (int)attribute && rs_array_of(source->mesh, (rs_vertex_attribute)earlier))
            columns += rs_components_of((rs_vertex_attribute)earlier);
    values[0] = values[1] = values[2] = rs_v4(0, 0, 0, 0);
    RS_ROLLED
    for (uint32_t component = rs_components_of(attribute); component-- > 0;) {
        const rs_column column = columns[component];
        RS_UNROLL
        for (int i = 0; i < 3; i++) {
            const uint32_t index =
                column.flags & RS_BY_CORNER ? source->vertices[i] / 256 : source->vertices[i] % 256;
            const float value = rs_bits_float(rs_column_value(source->cluster, column, index));
            values[i] = rs_v4(value, values[i].x, values[i].y, values[i].z);
        }
    }
    if (attribute != RS_NORMALS) return;
    const bool in_x = columns[0].flags & RS_PREDICTED, in_y = columns[1].flags & RS_PREDICTED;
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        const rs_vec4 v = values[i];
        const float own =
            rs_bits_float(rs_float_bits(in_x   ? v.x
                                        : in_y ? v.y
                                               : v.z) +
                          rs_predicted_bits(in_x ? v.y : v.x, in_x || in_y ? v.z : v.y));
        values[i] = rs_v4(in_x ? own : v.x, in_y ? own : v.y, in_x || in_y ? v.z : own, 0);
    }
}

/* Of an attribute that the mesh has. Spare components are zero. */
RS_SHARED void rs_load_corners(const rs_source *source, rs_vertex_attribute attribute,
                               rs_vec4 values[3]) {
    if (source->cluster) {
        rs_unpack_corners(source, attribute, values);
        return;
    }
    const void *array = rs_array_of(source->mesh, attribute);
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        const uint32_t vertex = source->vertices[i];
        if (rs_components_of(attribute) == 2) {
            const rs_vec2 value = ((const rs_vec2 *)array)[vertex];
            values[i] = rs_v4(value.x, value.y, 0, 0);
        } else if (rs_components_of(attribute) == 3) {
            values[i] = rs_extend(((const rs_vec3 *)array)[vertex], 0);
        } else {
            values[i] = ((const rs_vec4 *)array)[vertex];
        }
    }
}

#endif
