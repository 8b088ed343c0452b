/* Morph targets, and the weights that nodes give them. */
#include <stdlib.h>

#include "io/gltf/deform.h"
#include "io/gltf/property.h"

/* A weight that the file does not state is zero. */
static bool add_rest_weights(const rs_gltf *gltf, const json_t *stated, size_t count) {
    rs_rig *rig = &gltf->scene->rig;
    for (size_t i = 0; i < count; i++) {
        const json_t *number = json_array_get(stated, i);
        if (number && !json_is_number(number))
            return rs_gltf_fail(gltf, stated, NULL, "element %zu is not a number", i);
        const float weight = (float)fmin(fmax(json_number_value(number), -RS_MAX_POSED_COORDINATE),
                                         RS_MAX_POSED_COORDINATE);
        if (!RS_LIST_PUSH(&rig->rest_weights, weight, gltf->err) ||
            !RS_LIST_PUSH(&rig->weights, weight, gltf->err))
            return false;
    }
    return true;
}

static bool add_node_weights(const rs_gltf *gltf, rs_gltf_item node) {
    rs_gltf_role *role = &gltf->roles[node.index];
    rs_gltf_item mesh;
    if (!rs_gltf_follow(gltf, node.json, "mesh", "meshes", &mesh)) return false;
    const json_t *primitives = rs_gltf_get(mesh.json, "primitives");
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        const size_t count = json_array_size(rs_gltf_get(json_array_get(primitives, i), "targets"));
        if (count > role->weight_count) role->weight_count = count;
    }
    if (role->weight_count == 0) return true;
    role->first_weight = gltf->scene->rig.weights.count;
    role->has_own_weights = rs_gltf_get(node.json, "weights") != NULL;
    const json_t *stated = NULL;
    return rs_gltf_array(gltf, role->has_own_weights ? node.json : mesh.json, "weights", &stated) &&
           add_rest_weights(gltf, stated, role->weight_count);
}

bool rs_gltf_add_weights(rs_gltf *gltf) {
    for (size_t i = 0; i < gltf->nodes.count; i++)
        if (!add_node_weights(gltf, gltf->nodes.items[i].item)) return false;
    return true;
}

/* Where a target has its displacements of one kind. */
typedef struct source {
    const char *name;
    uint32_t min_width, max_width;
    uint32_t first, count; /* of the accessor's components */
} source;

static const source SOURCES[RS_MORPH_COUNT] = {[RS_MORPH_POSITION] = {"POSITION", 3, 3, 0, 3},
                                               [RS_MORPH_NORMAL] = {"NORMAL", 3, 3, 0, 3},
                                               [RS_MORPH_TANGENT] = {"TANGENT", 3, 3, 0, 3},
                                               [RS_MORPH_COLOR] = {"COLOR_0", 3, 4, 0, 3},
                                               [RS_MORPH_ALPHA] = {"COLOR_0", 3, 4, 3, 1},
                                               [RS_MORPH_FIRST_UV] = {"TEXCOORD_0", 2, 2, 0, 2},
                                               [RS_MORPH_SECOND_UV] = {"TEXCOORD_1", 2, 2, 0, 2}};

typedef struct found {
    rs_displacement displacement;
    uint32_t vertex;
} found;

typedef RS_LIST(found) found_list;

/* Lists the displacements that are finite and not zero. */
static bool gather(rs_gltf *gltf, const rs_gltf_vertices *vertices, rs_gltf_item target,
                   const source *from, found_list *list) {
    const rs_gltf_shape shape = {from->min_width, from->max_width, vertices->stored};
    rs_gltf_accessor accessor;
    if (!rs_gltf_open_accessor(gltf, target.json, from->name, shape, &accessor)) return false;
    if (accessor.width <= from->first) return true;
    float *offsets = NULL;
    bool ok = rs_gltf_read_floats(&accessor, vertices->first, vertices->count, accessor.width,
                                  &offsets, gltf->err);
    for (uint32_t vertex = 0; ok && offsets && vertex < vertices->count; vertex++) {
        const float *stored = offsets + accessor.width * (size_t)vertex + from->first;
        float v[3] = {0};
        for (uint32_t i = 0; i < from->count; i++) v[i] = stored[i];
        if ((v[0] == 0 && v[1] == 0 && v[2] == 0) || !rs_all_finite(v, 3)) continue;
        const found next = {{{v[0], v[1], v[2]}, (uint32_t)target.index}, vertex};
        ok = list->count < UINT32_MAX
                 ? RS_LIST_PUSH(list, next, gltf->err)
                 : rs_fail(gltf->err, RS_ERR_LIMIT, "a mesh has over 2^32 morph displacements");
    }
    free(offsets);
    return ok;
}

/* A counting sort, which keeps each vertex's targets in order. */
static bool sort_by_vertex(const found_list *list, size_t vertex_count, rs_morphs *morphs,
                           rs_error *err) {
    uint32_t *starts = rs_alloc(vertex_count + 1, sizeof *starts, err);
    rs_displacement *displacements = rs_alloc(list->count, sizeof *displacements, err);
    *morphs = (rs_morphs){starts, displacements};
    if (!starts || !displacements) return false;
    for (size_t i = 0; i < list->count; i++) starts[list->items[i].vertex]++;
    for (size_t i = 0; i < vertex_count; i++) starts[i + 1] += starts[i];
    for (size_t i = list->count; i-- > 0;)
        displacements[--starts[list->items[i].vertex]] = list->items[i].displacement;
    return true;
}

static bool read_morphs(rs_gltf *gltf, const rs_gltf_vertices *vertices, const json_t *targets,
                        const source *from, rs_morphs *morphs) {
    found_list list = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(targets); i++) {
        rs_gltf_item target;
        ok = rs_gltf_element(gltf, targets, i, &target) &&
             gather(gltf, vertices, target, from, &list);
    }
    ok = ok && (list.count == 0 || sort_by_vertex(&list, vertices->count, morphs, gltf->err));
    free(list.items);
    return ok;
}

bool rs_gltf_read_targets(rs_gltf *gltf, const rs_gltf_vertices *vertices, size_t first_weight,
                          const rs_mesh_data *mesh) {
    const json_t *targets = NULL;
    if (!rs_gltf_array(gltf, vertices->primitive, "targets", &targets)) return false;
    mesh->deformer->target_count = (uint32_t)json_array_size(targets);
    mesh->deformer->shape.first_weight = (uint32_t)first_weight;
    const float *const stored[RS_MORPH_COUNT] = {
        [RS_MORPH_POSITION] = mesh->positions, [RS_MORPH_NORMAL] = mesh->normals,
        [RS_MORPH_TANGENT] = mesh->tangents,   [RS_MORPH_COLOR] = mesh->colors,
        [RS_MORPH_ALPHA] = mesh->colors,       [RS_MORPH_FIRST_UV] = mesh->uvs[0],
        [RS_MORPH_SECOND_UV] = mesh->uvs[1]};
    rs_morphs *morphs = mesh->deformer->shape.morphs;
    for (int i = 0; i < RS_MORPH_COUNT; i++)
        if (stored[i] && !read_morphs(gltf, vertices, targets, &SOURCES[i], &morphs[i]))
            return false;
    return true;
}
