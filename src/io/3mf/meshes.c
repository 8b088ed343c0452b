/* A 3MF object's triangles and their properties, to meshes. Colours go to the vertices, so an
 * object is one mesh unless its textures or opacities differ. */
#include <stdio.h>
#include <stdlib.h>

#include "io/3mf/model.h"
#include "io/common/raw_mesh.h"

typedef struct submesh {
    rs_3mf_surface surface; /* with the colour of its first corner */
    bool colors_vary;
} submesh;

typedef struct builder {
    rs_3mf_model *model;
    rs_error *err;
    rs_3mf_object *object;
    rs_raw_mesh raw;
    rs_names submesh_numbers; /* by surface, less its colour */
    RS_LIST(submesh) submeshes;
    float *corner_colors;     /* 3 RGB to a triangle */
    RS_LIST(uint32_t) copied; /* for each vertex past the file's, the one that it copies */
    bool any_colors_vary, any_gradient;
} builder;

static bool same_color(const float a[3], const float b[3]) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static bool find_submesh(builder *b, const rs_3mf_surface *surface, uint32_t *number) {
    rs_3mf_surface key = *surface;
    key.color[0] = key.color[1] = key.color[2] = 1;
    return rs_names_number(&b->submesh_numbers, &key, sizeof key, number, b->err) &&
           (*number < b->submeshes.count ||
            RS_LIST_PUSH(&b->submeshes, (submesh){.surface = *surface}, b->err));
}

static bool resolve_triangle(builder *b, size_t triangle) {
    rs_raw_mesh *raw = &b->raw;
    const rs_3mf_properties *properties = &b->object->properties.items[triangle];
    rs_3mf_corner corners[3];
    for (size_t i = 0; i < 3; i++)
        if (!rs_3mf_resolve(b->model, properties->group, properties->indices[i], &corners[i]))
            return rs_fail_in(b->err, "triangle %zu", triangle);
    const rs_3mf_surface *surface = &corners[0].surface;
    if (!find_submesh(b, surface, &raw->triangle_parts[triangle]) ||
        !rs_raw_allocate(surface->texture != RS_3MF_NONE && !raw->corner_uvs, &raw->corner_uvs,
                         raw->mesh.triangle_count, 6, b->err))
        return false;
    submesh *own = &b->submeshes.items[raw->triangle_parts[triangle]];
    for (size_t i = 0; i < 3; i++) {
        const float *color = corners[i].surface.color;
        memcpy(b->corner_colors + 9 * triangle + 3 * i, color, 3 * sizeof *color);
        if (raw->corner_uvs)
            memcpy(raw->corner_uvs + 6 * triangle + 2 * i, corners[i].uv, sizeof corners[i].uv);
        own->colors_vary |= !same_color(color, own->surface.color);
        b->any_gradient |= !same_color(color, surface->color);
        b->model->layers_differ |= !same_color(corners[i].surface.backdrop, surface->backdrop);
    }
    b->any_colors_vary |= own->colors_vary;
    return true;
}

static bool color_triangles(builder *b) {
    rs_raw_mesh *raw = &b->raw;
    if (!rs_raw_allocate(true, &raw->triangle_colors, raw->mesh.triangle_count, 4, b->err))
        return false;
    for (size_t i = 0; i < raw->mesh.triangle_count; i++) {
        memcpy(raw->triangle_colors + 4 * i, b->corner_colors + 9 * i, 3 * sizeof(float));
        raw->triangle_colors[4 * i + 3] = 1;
    }
    return true;
}

/* A vertex takes the colour of its first corner, and a corner of another colour gets a copy. */
static bool color_vertices(builder *b) {
    rs_mesh_data *mesh = &b->raw.mesh;
    rs_3mf_object *object = b->object;
    const size_t corners = 3 * (size_t)mesh->triangle_count;
    if (!rs_raw_allocate(true, &mesh->colors, mesh->vertex_count + corners, 4, b->err))
        return false;
    for (size_t i = 0; i < corners; i++) {
        const float *wanted = b->corner_colors + 3 * i;
        float *color = mesh->colors + 4 * (size_t)mesh->indices[i];
        if (color[3] == 1 && !same_color(color, wanted)) {
            for (size_t axis = 0; axis < 3; axis++) {
                const double value = object->positions.items[3 * (size_t)mesh->indices[i] + axis];
                if (!RS_LIST_PUSH(&object->positions, value, b->err)) return false;
            }
            if (!RS_LIST_PUSH(&b->copied, mesh->indices[i], b->err)) return false;
            mesh->indices[i] = mesh->vertex_count++;
            color = mesh->colors + 4 * (size_t)mesh->indices[i];
        }
        memcpy(color, wanted, 3 * sizeof *color);
        color[3] = 1;
    }
    return true;
}

/* Adds the copies for colours to the vertex map, before those that normals have needed since. */
static bool number_copies(builder *b) {
    if (!b->copied.count) return true;
    rs_vertex_map *map = &b->raw.mesh.map;
    const size_t file_count = b->raw.mesh.vertex_count - map->count - b->copied.count;
    for (size_t i = 0; i < map->count; i++) {
        const uint32_t source = map->numbers[i];
        const uint32_t number = source < file_count ? source : b->copied.items[source - file_count];
        if (!RS_LIST_PUSH(&b->copied, number, b->err)) return false;
    }
    free(map->numbers);
    *map = (rs_vertex_map){.numbers = b->copied.items, .count = (uint32_t)b->copied.count};
    b->copied.items = NULL;
    return true;
}

static bool resolve_properties(builder *b) {
    rs_raw_mesh *raw = &b->raw;
    const size_t count = b->object->properties.count;
    if (count == 0)
        return RS_LIST_PUSH(&b->submeshes, (submesh){.surface = b->model->plain}, b->err);
    raw->triangle_parts = rs_alloc(count, sizeof *raw->triangle_parts, b->err);
    if (!raw->triangle_parts || !rs_raw_allocate(true, &b->corner_colors, count, 9, b->err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!resolve_triangle(b, i)) return false;
    if (b->submeshes.count == 1) {
        free(raw->triangle_parts);
        raw->triangle_parts = NULL;
    }
    if (!b->any_colors_vary) return true;
    return b->any_gradient ? color_vertices(b) : color_triangles(b);
}

static bool add_submeshes(builder *b, rs_text name) {
    rs_raw_part *parts = rs_alloc(b->submeshes.count, sizeof *parts, b->err);
    bool ok = parts;
    for (size_t i = 0; ok && i < b->submeshes.count; i++) {
        submesh own = b->submeshes.items[i];
        for (int j = 0; own.colors_vary && j < 3; j++) own.surface.color[j] = 1;
        parts[i] = (rs_raw_part){.name = name,
                                 .material = rs_3mf_material(b->model, &own.surface),
                                 .colorless = !own.colors_vary};
        ok = parts[i].material.id;
    }
    ok = ok && rs_raw_mesh_add(b->model->reader, &b->raw, parts, b->submeshes.count);
    free(parts);
    return ok;
}

/* The build places the instances later, any number of times. */
static bool take_back_instances(const builder *b, size_t first) {
    rs_scene *scene = b->model->reader->scene;
    for (size_t i = first; i < scene->instances.count; i++)
        if (!RS_LIST_PUSH(&b->object->instances, scene->instances.items[i], b->err)) return false;
    scene->instances.count = first;
    return true;
}

bool rs_3mf_add_mesh(rs_3mf_model *model, rs_3mf_resource *resource) {
    const rs_reader *reader = model->reader;
    rs_3mf_object *object = &resource->object;
    builder b = {.model = model,
                 .err = reader->err,
                 .object = object,
                 .raw.mesh = {.vertex_count = (uint32_t)(object->positions.count / 3),
                              .triangle_count = (uint32_t)(object->indices.count / 3),
                              .indices = object->indices.items}};
    object->indices.items = NULL;
    const rs_progress progress = rs_progress_part(
        rs_percent(reader->progress, 10), b.raw.mesh.triangle_count, (double)model->triangle_count);
    char name[32];
    (void)snprintf(name, sizeof name, "Object_%u", resource->id);
    const size_t first = reader->scene->instances.count;

    bool ok = resolve_properties(&b);
    free(b.corner_colors);
    b.raw.exact = object->positions.items;
    object->positions.items = NULL;
    ok = ok && rs_raw_mesh_repair(reader, &b.raw, progress) && number_copies(&b) &&
         add_submeshes(&b, (rs_text){name, name + strlen(name)}) && take_back_instances(&b, first);
    rs_raw_mesh_free(&b.raw);
    rs_names_free(&b.submesh_numbers);
    free(b.submeshes.items);
    free(b.copied.items);
    return ok || rs_fail_in(reader->err, "%s: object %u",
                            rs_package_name(&model->package, resource->part), resource->id);
}
