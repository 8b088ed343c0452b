/* Gives a mesh one normal to a vertex, splitting the vertices whose corners disagree. */
#include "scene/normals.h"

#include <stdlib.h>
#include <string.h>

#define NONE UINT32_MAX

/* Bounds the search at the tip of a cone. Past it a vertex is copied again, which is harmless. */
enum { MAX_COPIES_SEARCHED = 32 };

typedef struct vertex {
    uint32_t source, normal;
    uint32_t next; /* another copy of the same source, or 0 */
} vertex;

typedef RS_LIST(vertex) vertex_list;

static bool assign_normal(vertex_list *vertices, uint32_t *index, uint32_t normal, rs_error *err) {
    const uint32_t source = *index;
    if (vertices->items[source].normal == NONE) vertices->items[source].normal = normal;
    uint32_t copy = source;
    for (int i = 0; i < MAX_COPIES_SEARCHED; i++) {
        if (vertices->items[copy].normal == normal) {
            *index = copy;
            return true;
        }
        copy = vertices->items[copy].next;
        if (!copy) break;
    }
    if (vertices->count == NONE)
        return rs_fail(err, RS_ERR_LIMIT, "a mesh needs more than %u vertices", NONE);
    const vertex added = {source, normal, vertices->items[source].next};
    *index = vertices->items[source].next = (uint32_t)vertices->count;
    return RS_LIST_PUSH(vertices, added, err);
}

static bool split_vertices(const rs_mesh_data *mesh, const uint32_t *corner_normals,
                           vertex_list *vertices, rs_error *err) {
    if (!RS_LIST_RESERVE(vertices, mesh->vertex_count + (size_t)1, err)) return false;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) vertices->items[i] = (vertex){i, NONE, 0};
    vertices->count = mesh->vertex_count;
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
        if (!assign_normal(vertices, &mesh->indices[i], corner_normals[i], err)) return false;
    return true;
}

static bool extend_attribute(float **attribute, size_t width, size_t count,
                             const vertex_list *vertices, rs_error *err) {
    if (!*attribute) return true;
    size_t capacity = 0; /* so that it grows to just what is asked for */
    const size_t bytes = width * sizeof(float);
    if (!rs_reserve(attribute, &capacity, vertices->count, bytes, err)) return false;
    for (size_t i = count; i < vertices->count; i++)
        memcpy(*attribute + width * i, *attribute + width * vertices->items[i].source, bytes);
    return true;
}

static bool extend_attributes(rs_mesh_data *mesh, const vertex_list *vertices, rs_error *err) {
    const size_t count = mesh->vertex_count;
    mesh->vertex_count = (uint32_t)vertices->count;
    return count == vertices->count ||
           (extend_attribute(&mesh->positions, 3, count, vertices, err) &&
            extend_attribute(&mesh->tangents, 4, count, vertices, err) &&
            extend_attribute(&mesh->uvs[0], 2, count, vertices, err) &&
            extend_attribute(&mesh->uvs[1], 2, count, vertices, err) &&
            extend_attribute(&mesh->colors, 4, count, vertices, err));
}

static bool store_normals(rs_mesh_data *mesh, const vertex_list *vertices, const float *normals,
                          rs_error *err) {
    static const float unused[3] = {0, 0, 1};
    free(mesh->normals);
    mesh->normals = rs_alloc(vertices->count, sizeof unused, err);
    if (!mesh->normals) return false;
    for (size_t i = 0; i < vertices->count; i++) {
        const size_t normal = vertices->items[i].normal;
        memcpy(mesh->normals + 3 * i, normal == NONE ? unused : normals + 3 * normal,
               sizeof unused);
    }
    return true;
}

bool rs_mesh_generate_normals(rs_mesh_data *mesh, float crease_degrees, rs_error *err) {
    rs_corner_normals corners;
    if (!rs_find_corner_normals(mesh, crease_degrees, NULL, &corners, RS_NO_PROGRESS, err))
        return false;
    vertex_list vertices = {0};
    const bool ok = split_vertices(mesh, corners.indices, &vertices, err) &&
                    extend_attributes(mesh, &vertices, err) &&
                    store_normals(mesh, &vertices, corners.normals, err);
    free(vertices.items);
    free(corners.normals);
    free(corners.indices);
    return ok;
}
