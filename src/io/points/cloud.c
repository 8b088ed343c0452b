#include "io/points/cloud.h"

#include <inttypes.h>

#include "base/parallel.h"
#include "io/common/vertex_colors.h"

enum { BLOCK = 1 << 16 }; /* points to a task */

rs_point_role rs_point_role_named(rs_text name) {
    static const char *const names[RS_POINT_ROLES][4] = {
        [RS_POINT_X] = {"x", "easting", "east"},
        [RS_POINT_Y] = {"y", "northing", "north"},
        [RS_POINT_Z] = {"z", "elevation", "height"},
        [RS_POINT_NX] = {"nx", "normal_x", "normalx"},
        [RS_POINT_NY] = {"ny", "normal_y", "normaly"},
        [RS_POINT_NZ] = {"nz", "normal_z", "normalz"},
        [RS_POINT_RED] = {"r", "red", "rf"},
        [RS_POINT_GREEN] = {"g", "green", "gf"},
        [RS_POINT_BLUE] = {"b", "blue", "bf"},
        [RS_POINT_PACKED_COLOR] = {"rgb", "rgba"}};
    for (int role = 0; role < RS_POINT_ROLES; role++)
        for (const char *const *each = names[role]; *each; each++)
            if (rs_text_is_any_case(name, *each)) return (rs_point_role)role;
    return RS_POINT_UNUSED;
}

const rs_point_field *rs_layout_find(const rs_point_layout *layout, rs_point_role role) {
    for (size_t i = 0; i < layout->count; i++)
        if (layout->fields[i].role == role) return &layout->fields[i];
    return NULL;
}

bool rs_layout_has_three(const rs_point_layout *layout, rs_point_role first) {
    return rs_layout_find(layout, first) && rs_layout_find(layout, first + 1) &&
           rs_layout_find(layout, first + 2);
}

void rs_layout_add(rs_point_layout *layout, rs_point_field field) {
    if (field.role == RS_POINT_UNUSED || rs_layout_find(layout, field.role)) return;
    size_t at = layout->count++;
    for (; at > 0 && layout->fields[at - 1].place > field.place; at--)
        layout->fields[at] = layout->fields[at - 1];
    layout->fields[at] = field;
}

bool rs_cloud_check_count(uint64_t count, rs_error *err) {
    if (count == 0)
        return rs_fail(err, RS_ERR_FORMAT,
                       "there is no geometry to draw: the file has no points; the export may have "
                       "had nothing selected");
    return count <= RS_MAX_TRIANGLES ||
           rs_fail(err, RS_ERR_LIMIT, "there are %" PRIu64 " points; the limit is %d", count,
                   RS_MAX_TRIANGLES);
}

bool rs_cloud_allocate(rs_raw_mesh *cloud, size_t count, const rs_point_layout *layout,
                       rs_error *err) {
    if (!rs_cloud_check_count(count, err)) return false;
    rs_mesh_data *mesh = &cloud->mesh;
    const bool colored =
        rs_layout_has_three(layout, RS_POINT_RED) || rs_layout_find(layout, RS_POINT_PACKED_COLOR);
    mesh->vertex_count = (uint32_t)count;
    cloud->exact = rs_alloc(count, sizeof(double[3]), err);
    return cloud->exact && rs_raw_allocate(colored, &mesh->colors, count, 4, err) &&
           rs_raw_allocate(rs_layout_has_three(layout, RS_POINT_NX), &mesh->normals, count, 3, err);
}

static void store_color(const double values[RS_POINT_ROLES], bool packed, float color[4]) {
    const double whole = values[RS_POINT_PACKED_COLOR];
    const uint32_t bits = whole >= INT32_MIN && whole <= UINT32_MAX ? (uint32_t)(int64_t)whole : 0;
    for (int i = 0; i < 3; i++) {
        const double value = packed ? bits >> (16 - 8 * i) & 255 : values[RS_POINT_RED + i];
        color[i] = fabs(value) < 1e38 ? (float)value : 0;
    }
    color[3] = 1;
}

void rs_cloud_store(const rs_raw_mesh *cloud, size_t point, const rs_point_layout *layout,
                    const double values[RS_POINT_ROLES]) {
    const rs_mesh_data *mesh = &cloud->mesh;
    memcpy(cloud->exact + 3 * point, values + RS_POINT_X, sizeof(double[3]));
    if (mesh->colors)
        store_color(values, rs_layout_find(layout, RS_POINT_PACKED_COLOR),
                    mesh->colors + 4 * point);
    if (!mesh->normals) return;
    const double length = rs_dlength(rs_dvec3_load(values + RS_POINT_NX));
    for (size_t i = 0; isnormal(length) && i < 3; i++)
        mesh->normals[3 * point + i] = (float)(values[RS_POINT_NX + i] / length);
}

static void number_points(void *context, size_t block) {
    const rs_mesh_data *mesh = context;
    const size_t count = mesh->vertex_count;
    uint32_t *indices = mesh->indices;
    for (size_t i = block * BLOCK; i < (block + 1) * BLOCK && i < count; i++)
        indices[3 * i] = indices[3 * i + 1] = indices[3 * i + 2] = (uint32_t)i;
}

/* A scan without colours often has the fields for them, all zero. */
static bool settle_colors(rs_mesh_data *mesh, bool are_floats, rs_error *err) {
    if (!mesh->colors) return true;
    const float brightest = rs_brightest_channel(mesh->colors, mesh->vertex_count);
    if (brightest > 0)
        return rs_decode_colors(mesh->colors, mesh->vertex_count,
                                rs_white_for(brightest, are_floats), err);
    rs_free_large(mesh->colors);
    mesh->colors = NULL;
    return true;
}

bool rs_cloud_add(const rs_reader *reader, rs_raw_mesh *cloud, bool float_colors) {
    rs_file_release(reader->bytes, reader->bytes.data, reader->bytes.data + reader->bytes.size);
    rs_mesh_data *mesh = &cloud->mesh;
    const size_t count = mesh->triangle_count = mesh->vertex_count;
    mesh->topology = RS_POINTS;
    mesh->indices = rs_alloc(count, sizeof(uint32_t[3]), reader->err);
    if (!mesh->indices || !settle_colors(mesh, float_colors, reader->err)) return false;
    rs_parallel_for(0, (count + BLOCK - 1) / BLOCK, number_points, mesh);
    const rs_raw_part part = {.material = rs_raw_material(reader, mesh->colors, (rs_image){0})};
    return part.material.id &&
           rs_raw_mesh_repair(reader, cloud, rs_percent(reader->progress, RS_RAW_MEND_PERCENT)) &&
           rs_raw_mesh_add(reader, cloud, &part, 1);
}
