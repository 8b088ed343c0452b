/* Meshes: each primitive becomes one rs_mesh, with the attributes that its triangles use. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "io/gltf/deform.h"
#include "io/gltf/property.h"
#include "scene/mesh/repair.h"
#include "scene/mesh/vertex_list.h"

enum {
    MODE_POINTS,
    MODE_LINES,
    MODE_LINE_LOOP,
    MODE_LINE_STRIP,
    MODE_TRIANGLES,
    MODE_STRIP,
    MODE_FAN
};

enum { BLOCK_SIZE = 1 << 18 }; /* triangles to a task */

/* A primitive, while it is read. */
typedef struct primitive {
    const json_t *json, *attributes;
    uint64_t mode;
    rs_gltf_accessor positions, indices;
    uint32_t *sequence;               /* the indices as stored, where they are not triangles */
    _Atomic uint32_t least, greatest; /* of the indices */
    rs_gltf_vertices vertices;
    const rs_gltf_role *role; /* of the node that it is read for */
    rs_mesh_data data;
    rs_progress progress;
} primitive;

static bool open_primitive(rs_gltf *gltf, primitive *part) {
    part->mode = MODE_TRIANGLES;
    if (!rs_gltf_whole(gltf, part->json, "mode", &part->mode) ||
        !rs_gltf_object(gltf, part->json, "attributes", &part->attributes))
        return false;
    if (part->mode > MODE_FAN)
        return rs_gltf_fail(gltf, part->json, "mode", "%" PRIu64 " is no mode; they are 0 to 6",
                            part->mode);
    return rs_gltf_open_draco(gltf, part->json) &&
           rs_gltf_open_accessor(gltf, part->attributes, "POSITION", (rs_gltf_shape){3, 3, 0},
                                 &part->positions) &&
           rs_gltf_open_accessor(gltf, part->json, "indices", (rs_gltf_shape){1, 1, 0},
                                 &part->indices);
}

static uint32_t sequence_length(const primitive *part) {
    return part->indices.json ? part->indices.count : part->positions.count;
}

/* Sets the topology and the triangle count, which stays 0 if there is nothing that rastrum can
 * draw. */
static bool count_triangles(rs_gltf *gltf, primitive *part) {
    if (!part->positions.json) {
        rs_gltf_notify(gltf, RS_GLTF_NO_POSITIONS);
        return true;
    }
    /* Draco gives separate triangles, whatever it was given. */
    if (gltf->draco && part->indices.json && part->mode == MODE_STRIP) part->mode = MODE_TRIANGLES;
    if (part->mode < MODE_TRIANGLES)
        part->data.topology = part->mode == MODE_POINTS ? RS_POINTS : RS_LINES;
    const uint32_t length = sequence_length(part), corners = rs_corners_of(part->data.topology);
    const bool separate =
        part->mode <= MODE_LINES || part->mode == MODE_TRIANGLES || length < corners;
    if (separate && length % corners) rs_gltf_notify(gltf, RS_GLTF_SPARE_CORNERS);
    part->data.triangle_count =
        separate ? length / corners : length - (corners - 1) + (part->mode == MODE_LINE_LOOP);
    if (part->data.triangle_count <= RS_MAX_TRIANGLES) return true;
    rs_error_set(gltf->err, RS_ERR_LIMIT, "%u triangles are past the limit of %d in a mesh",
                 part->data.triangle_count, RS_MAX_TRIANGLES);
    return rs_gltf_fail_in(gltf, part->json, NULL);
}

/* Where a corner of a triangle is in the primitive's sequence (glTF 2.0, 3.7.2.1). */
static uint32_t place_of_corner(const primitive *part, uint32_t triangle, uint32_t corner) {
    switch (part->mode) {
    case MODE_POINTS: return triangle;
    case MODE_LINES: return 2 * triangle + (corner > 0);
    case MODE_LINE_LOOP:
    case MODE_LINE_STRIP: return (triangle + (corner > 0)) % sequence_length(part);
    case MODE_TRIANGLES: return 3 * triangle + corner;
    case MODE_FAN: return corner == 2 ? 0 : triangle + 1 + corner;
    default:
        return triangle + (triangle % 2 && corner ? 3 - corner : corner); /* keeps the winding */
    }
}

static void for_each_block(primitive *part, rs_task *task) {
    rs_parallel_for(0, (part->data.triangle_count + BLOCK_SIZE - 1) / BLOCK_SIZE, task, part);
}

/* The first triangle of a block; of the one after the last, the count. */
static size_t block_start(const primitive *part, size_t block) {
    const size_t start = block * BLOCK_SIZE;
    return start < part->data.triangle_count ? start : part->data.triangle_count;
}

static void assemble_block(void *context, size_t block) {
    const primitive *part = context;
    const size_t end = block_start(part, block + 1);
    for (size_t triangle = block_start(part, block); triangle < end; triangle++) {
        for (uint32_t corner = 0; corner < 3; corner++) {
            const uint32_t place = place_of_corner(part, triangle, corner);
            part->data.indices[3 * triangle + corner] =
                part->sequence ? part->sequence[place] : place;
        }
    }
}

static bool read_triangles(const rs_gltf *gltf, primitive *part) {
    rs_mesh_data *data = &part->data;
    if (part->indices.json && part->mode == MODE_TRIANGLES)
        return rs_gltf_read_indices(gltf, &part->indices, &data->indices);

    if (part->indices.json && !rs_gltf_read_indices(gltf, &part->indices, &part->sequence))
        return false;
    data->indices = rs_alloc(data->triangle_count, 3 * sizeof *data->indices, gltf->err);
    if (data->indices) for_each_block(part, assemble_block);
    free(part->sequence);
    return data->indices != NULL;
}

static void scan_block(void *context, size_t block) {
    primitive *part = context;
    const uint32_t *indices = part->data.indices;
    const size_t end = 3 * block_start(part, block + 1);
    uint32_t least = UINT32_MAX, greatest = 0;
    for (size_t i = 3 * block_start(part, block); i < end; i++) {
        least = indices[i] < least ? indices[i] : least;
        greatest = indices[i] > greatest ? indices[i] : greatest;
    }
    for (uint32_t known = part->least; least < known;)
        if (atomic_compare_exchange_weak(&part->least, &known, least)) break;
    for (uint32_t known = part->greatest; greatest > known;)
        if (atomic_compare_exchange_weak(&part->greatest, &known, greatest)) break;
}

static void renumber_block(void *context, size_t block) {
    const primitive *part = context;
    const uint32_t least = part->least;
    const size_t end = 3 * block_start(part, block + 1);
    for (size_t i = 3 * block_start(part, block); i < end; i++) part->data.indices[i] -= least;
}

/* Keeps only the range of vertices that the indices span, since some exporters give all the
 * primitives of a model one large array. */
static bool find_vertex_range(const rs_gltf *gltf, primitive *part) {
    part->least = UINT32_MAX;
    for_each_block(part, scan_block);
    const uint32_t least = part->least, greatest = part->greatest;
    if (greatest >= part->positions.count)
        return rs_gltf_fail(gltf, part->json, "indices",
                            "index %u is out of range: POSITION has %u vertices", greatest,
                            part->positions.count);
    if (least > 0) for_each_block(part, renumber_block);
    part->data.vertex_count = greatest - least + 1;
    part->vertices =
        (rs_gltf_vertices){part->json, least, part->data.vertex_count, part->positions.count};
    return true;
}

bool rs_gltf_read_attribute(rs_gltf *gltf, const rs_gltf_vertices *vertices, const json_t *owner,
                            const char *name, uint32_t min_width, uint32_t width, float **floats) {
    const rs_gltf_shape shape = {min_width, width, vertices->stored};
    rs_gltf_accessor accessor;
    return rs_gltf_open_accessor(gltf, owner, name, shape, &accessor) &&
           rs_gltf_read_floats(&accessor, vertices->first, vertices->count, width, floats,
                               gltf->err);
}

static bool read_attribute(rs_gltf *gltf, const primitive *part, const char *name,
                           uint32_t min_width, uint32_t width, float **floats) {
    return rs_gltf_read_attribute(gltf, &part->vertices, part->attributes, name, min_width, width,
                                  floats);
}

static bool read_vertices(rs_gltf *gltf, primitive *part) {
    rs_mesh_data *data = &part->data;
    /* Without normals a primitive is shaded flat, and its tangents must be ignored. */
    return read_attribute(gltf, part, "POSITION", 3, 3, &data->positions) &&
           read_attribute(gltf, part, "NORMAL", 3, 3, &data->normals) &&
           (!data->normals || read_attribute(gltf, part, "TANGENT", 4, 4, &data->tangents)) &&
           read_attribute(gltf, part, "TEXCOORD_0", 2, 2, &data->uvs[0]) &&
           read_attribute(gltf, part, "TEXCOORD_1", 2, 2, &data->uvs[1]) &&
           read_attribute(gltf, part, "COLOR_0", 3, 4, &data->colors);
}

/* Callers number vertices as the accessor does, so it is kept if the mesh has only a part of it. */
static bool keep_vertex_list(rs_gltf *gltf, primitive *part) {
    const uint32_t count = part->positions.count;
    if (part->data.vertex_count == count) return true;
    const size_t accessor =
        (size_t)json_number_value(json_object_get(part->attributes, "POSITION"));
    rs_vertex_list *own = NULL; /* each Draco primitive decodes its own */
    rs_vertex_list **list = gltf->draco ? &own : &gltf->vertex_lists[accessor];
    if (!*list) {
        *list = rs_scene_add_vertex_list(gltf->scene, count, (double[3]){0}, gltf->err);
        if (!*list ||
            !rs_gltf_read_floats(&part->positions, 0, count, 3, &(*list)->positions, gltf->err))
            return false;
    }
    part->data.map = (rs_vertex_map){.list = *list, .first = part->vertices.first};
    return true;
}

/* Leaves the mesh without a deformer if nothing can move its vertices. */
static bool read_deformer(rs_gltf *gltf, primitive *part) {
    const rs_gltf_role *role = part->role;
    if (!role->mesh.skin && !role->weight_count) return true;
    rs_deformer *deformer = part->data.deformer = rs_alloc(1, sizeof *deformer, gltf->err);
    if (!deformer ||
        !rs_gltf_read_targets(gltf, &part->vertices, role->first_weight, &part->data) ||
        (role->mesh.skin &&
         !rs_gltf_read_influences(gltf, &part->vertices,
                                  &gltf->scene->rig.skins.items[role->mesh.skin - 1], deformer)))
        return false;
    bool moves = deformer->joint_count > 0;
    for (int i = 0; i < RS_MORPH_COUNT; i++) moves = moves || deformer->shape.morphs[i].starts;
    if (moves) return rs_deformer_measure(&part->data, gltf->err);
    rs_deformer_free(deformer);
    part->data.deformer = NULL;
    return true;
}

static bool add_splats(rs_gltf *gltf, const primitive *part, const json_t *extension) {
    rs_gltf_primitive added = {0};
    if (!rs_gltf_add_splats(gltf, part->json, extension, part->progress, &added.mesh)) return false;
    return !added.mesh.id || (rs_gltf_use_material(gltf, part->json, &added.material) &&
                              RS_LIST_PUSH(&gltf->primitives, added, gltf->err));
}

/* Adds the triangles that it does not count in `dropped`. The caller frees the data. */
static bool add_primitive(rs_gltf *gltf, primitive *part, uint32_t *dropped) {
    const json_t *splatting = NULL;
    if (!rs_gltf_extension(gltf, part->json, RS_GLTF_SPLATTING, &splatting)) return false;
    if (splatting) return add_splats(gltf, part, splatting);
    if (!open_primitive(gltf, part) || !count_triangles(gltf, part)) return false;
    if (part->data.triangle_count == 0) return true;
    const rs_progress half = rs_percent(part->progress, 50);
    if (!read_triangles(gltf, part) || !find_vertex_range(gltf, part) ||
        !rs_progress_spend(half, gltf->err) || !read_vertices(gltf, part) ||
        !rs_progress_spend(half, gltf->err))
        return false;
    gltf->triangles += part->data.triangle_count;
    if (!rs_mesh_drop_undefined(&part->data, dropped)) return true;
    /* A skin has a space of its own. */
    if (!part->role->mesh.skin) rs_move_to_map_origin(&gltf->map_origin, &part->data);
    if (!keep_vertex_list(gltf, part) || !read_deformer(gltf, part)) return false;

    rs_gltf_primitive added = {.skinned = part->data.deformer && part->data.deformer->joint_count};
    added.mesh = rs_scene_adopt_mesh(gltf->scene, &part->data, gltf->err);
    if (!added.mesh.id) return rs_gltf_fail_in(gltf, part->json, NULL);
    return rs_gltf_use_material(gltf, part->json, &added.material) &&
           RS_LIST_PUSH(&gltf->primitives, added, gltf->err);
}

static bool read_mesh(rs_gltf *gltf, rs_gltf_item mesh, rs_gltf_role *role) {
    const json_t *primitives = NULL;
    if (!rs_gltf_array(gltf, mesh.json, "primitives", &primitives)) return false;

    const size_t shares =
        json_array_size(rs_gltf_list(gltf, "meshes")) * json_array_size(primitives);
    const rs_progress progress =
        rs_progress_part(rs_percent(gltf->reader->progress, RS_GLTF_MESHES_PERCENT),
                         !gltf->meshes[mesh.index].was_read, (double)shares);
    const size_t first = gltf->primitives.count;
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        rs_gltf_item item;
        if (!rs_gltf_element(gltf, primitives, i, &item)) return false;
        primitive part = {.json = item.json, .role = role, .progress = progress};
        uint32_t dropped = 0;
        const bool ok = add_primitive(gltf, &part, &dropped);
        rs_gltf_close_draco(gltf);
        rs_mesh_data_free(&part.data);
        if (!ok) return false;
        if (dropped)
            rs_warn(gltf->reader,
                    "meshes[%zu].primitives[%zu]: dropped %u triangle%s with a non-finite vertex "
                    "(NaN or infinity)",
                    mesh.index, i, dropped, dropped == 1 ? "" : "s");
    }
    role->mesh.first = first;
    role->mesh.count = gltf->primitives.count - first;
    return true;
}

/* A mesh of the scene has one pose, so nodes share it only if they deform it alike. */
bool rs_gltf_use_mesh(rs_gltf *gltf, rs_gltf_item node, rs_gltf_item mesh) {
    rs_gltf_role *role = &gltf->roles[node.index];
    rs_gltf_mesh *known = &gltf->meshes[mesh.index];
    if (!rs_gltf_use_skin(gltf, node.json, &role->mesh.skin)) return false;
    if (known->shared && known->skin == role->mesh.skin && !role->has_own_weights) {
        role->mesh = *known;
        return true;
    }
    if (!read_mesh(gltf, mesh, role)) return false;
    *known = role->mesh;
    known->was_read = true;
    known->shared = !role->has_own_weights;
    return true;
}
