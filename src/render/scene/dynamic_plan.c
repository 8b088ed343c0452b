#include "render/scene/dynamic_plan.h"

#include <stdlib.h>
#include <string.h>

#include "scene/mesh/fan.h"
#include "scene/mesh/normals.h"
#include "scene/mesh/position_remap.h"
#include "scene/mesh/vertex_list.h"

/* ---- Vertices ------------------------------------------------------------------------------- */

static bool number_vertices(rs_dynamic_plan *plan, rs_error *err) {
    const rs_mesh_data *mesh = &plan->mesh;
    plan->own_vertices = mesh->vertex_count;
    plan->numbers = rs_alloc(mesh->vertex_count, sizeof *plan->numbers, err);
    if (!plan->numbers) return false;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        plan->numbers[i] = rs_file_vertex(mesh, mesh->indices[0]);
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
        plan->numbers[mesh->indices[i]] = rs_file_vertex(mesh, mesh->indices[i]);
    return true;
}

/* A copy of an attribute, if the mesh has it, with an item for each corner. */
static bool unindex_attribute(const rs_mesh_data *mesh, const float *values, size_t width,
                              float **copy, rs_error *err) {
    if (!values) return true;
    const size_t corners = 3 * (size_t)mesh->triangle_count;
    *copy = rs_alloc(corners, width * sizeof(float), err);
    for (size_t i = 0; *copy && i < corners; i++)
        memcpy(*copy + width * i, values + width * mesh->indices[i], width * sizeof(float));
    return *copy != NULL;
}

static void copy_face(rs_dynamic_plan *plan, const rs_smoothing *rules, size_t face,
                      const rs_mesh_data *from, size_t triangle) {
    const uint32_t group =
        from->smoothing_groups ? from->smoothing_groups[triangle] : RS_GROUP_BY_ANGLE;
    const rs_crease *crease = rs_crease_in(rules, group);
    plan->smoothing[face] = (rs_face_smoothing){group, (float)crease->whole, (float)crease->half};
    for (size_t i = 0; i < 3; i++) {
        const size_t vertex = from->indices[3 * triangle + i], corner = 3 * face + i;
        plan->mesh.indices[corner] = (uint32_t)corner;
        plan->numbers[corner] = rs_file_vertex(from, (uint32_t)vertex);
        memcpy(plan->mesh.positions + 3 * corner, from->positions + 3 * vertex, sizeof(float[3]));
    }
}

static bool unindex(rs_dynamic_plan *plan, const rs_scene *scene, const rs_mesh_data *mesh,
                    const rs_triangle_ids *adjacent, rs_error *err) {
    const size_t faces = mesh->triangle_count + adjacent->count;
    if (faces > INT32_MAX / 3)
        return rs_fail(err, RS_ERR_LIMIT, "the limit is 2^31 corners for generating normals again");
    rs_mesh_data *copy = &plan->mesh;
    *copy = (rs_mesh_data){.vertex_count = (uint32_t)(3 * faces),
                           .triangle_count = mesh->triangle_count,
                           .indices = rs_alloc(faces, sizeof(uint32_t[3]), err),
                           .positions = rs_alloc(faces, sizeof(float[9]), err),
                           .dynamic = true,
                           .bvh = mesh->bvh};
    plan->unindexed = true;
    plan->own_vertices = 3 * mesh->triangle_count;
    plan->numbers = rs_alloc(faces, sizeof(uint32_t[3]), err);
    plan->smoothing = rs_alloc(faces, sizeof *plan->smoothing, err);
    if (!copy->indices || !copy->positions || !plan->numbers || !plan->smoothing) return false;

    const rs_smoothing rules = rs_smoothing_of(mesh, RS_DEFAULT_CREASE_DEGREES, NULL);
    for (size_t i = 0; i < mesh->triangle_count; i++) copy_face(plan, &rules, i, mesh, i);
    for (size_t i = 0; i < adjacent->count; i++)
        copy_face(plan, &rules, mesh->triangle_count + i,
                  &scene->meshes.items[adjacent->items[i].mesh], adjacent->items[i].triangle);
    return unindex_attribute(mesh, mesh->uvs[0], 2, &copy->uvs[0], err) &&
           unindex_attribute(mesh, mesh->uvs[1], 2, &copy->uvs[1], err) &&
           unindex_attribute(mesh, mesh->colors, 4, &copy->colors, err);
}

/* ---- Fans ----------------------------------------------------------------------------------- */

typedef struct keyed {
    uint64_t key;
    uint32_t item;
} keyed;

static int compare_keyed(const void *left, const void *right) {
    const keyed *a = left, *b = right;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return (a->item > b->item) - (a->item < b->item);
}

/* As rs_build_position_remap, for vertices that also have the same normal. */
static bool remap_by_position_and_normal(const rs_mesh_data *mesh, uint32_t **remap,
                                         rs_error *err) {
    if (!rs_build_position_remap(mesh, remap, RS_NO_PROGRESS, err)) return false;
    if (!*remap) return true;
    const size_t count = mesh->vertex_count;
    const rs_mesh_data normals = {.vertex_count = mesh->vertex_count, .positions = mesh->normals};
    uint32_t *normal_remap = NULL;
    keyed *order = rs_alloc(count, sizeof *order, err);
    const bool ok = order && rs_build_position_remap(&normals, &normal_remap, RS_NO_PROGRESS, err);
    for (uint32_t i = 0; ok && i < count; i++)
        order[i] = (keyed){
            (uint64_t)rs_remap_vertex(*remap, i) << 32 | rs_remap_vertex(normal_remap, i), i};
    if (ok) qsort(order, count, sizeof *order, compare_keyed);
    for (size_t i = 0, first = 0; ok && i < count; i++) {
        if (order[i].key != order[first].key) first = i;
        (*remap)[order[i].item] = order[i].item - order[first].item;
    }
    free(normal_remap);
    free(order);
    return ok;
}

/* A counting sort of the corners by their remapped vertex, with the empty fans left out. */
static bool gather_fans(rs_dynamic_plan *plan, const uint32_t *remap, size_t corners,
                        rs_error *err) {
    const rs_mesh_data *mesh = &plan->mesh;
    uint32_t *starts = plan->fan_starts =
        rs_alloc((size_t)mesh->vertex_count + 1, sizeof *starts, err);
    plan->fan_corners = rs_alloc(corners, sizeof *plan->fan_corners, err);
    if (!starts || !plan->fan_corners) return false;
    for (size_t i = 0; i < corners; i++) starts[rs_remap_vertex(remap, mesh->indices[i])]++;
    for (size_t i = 0; i < mesh->vertex_count; i++) starts[i + 1] += starts[i];
    for (size_t i = corners; i-- > 0;)
        plan->fan_corners[--starts[rs_remap_vertex(remap, mesh->indices[i])]] = (uint32_t)i;
    for (size_t i = 1; i <= mesh->vertex_count; i++)
        if (starts[i] > starts[plan->fan_count]) starts[++plan->fan_count] = starts[i];
    return true;
}

/* Finds the edges that two corners of a fan share. `spokes` has room for two entries per corner:
 * the key is the edge's other end, and the item is twice the corner, plus one for the edge that
 * enters it. */
static bool pair_edges(rs_dynamic_plan *plan, const uint32_t *remap, size_t fan, keyed *spokes,
                       rs_error *err) {
    size_t count = 0;
    for (size_t i = plan->fan_starts[fan]; i < plan->fan_starts[fan + 1]; i++) {
        const uint32_t corner = plan->fan_corners[i], face = corner - corner % 3;
        for (uint32_t side = 0; side < 2; side++)
            spokes[count++] =
                (keyed){rs_remap_vertex(remap, face + (corner + 1 + side) % 3), 2 * corner + side};
    }
    qsort(spokes, count, sizeof *spokes, compare_keyed);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1;
             j < count && j < i + RS_MAX_FACES_ON_EDGE && spokes[j].key == spokes[i].key; j++) {
            const uint32_t a = spokes[i].item, b = spokes[j].item;
            const rs_shared_edge edge = {(a % 2 ? b : a) / 2, (a % 2 ? a : b) / 2};
            if (a % 2 != b % 2 && !RS_LIST_PUSH(&plan->edges, edge, err)) return false;
        }
    }
    plan->edge_starts[fan + 1] = (uint32_t)plan->edges.count;
    return plan->edges.count <= UINT32_MAX ||
           rs_fail(err, RS_ERR_LIMIT,
                   "the limit is 2^32 shared edges for generating normals again");
}

static bool find_shared_edges(rs_dynamic_plan *plan, const uint32_t *remap, rs_error *err) {
    size_t largest = 0;
    for (size_t i = 0; i < plan->fan_count; i++)
        if (plan->fan_starts[i + 1] - plan->fan_starts[i] > largest)
            largest = plan->fan_starts[i + 1] - plan->fan_starts[i];
    keyed *spokes = rs_alloc(largest, 2 * sizeof *spokes, err);
    plan->edge_starts = rs_alloc((size_t)plan->fan_count + 1, sizeof *plan->edge_starts, err);
    bool ok = spokes && plan->edge_starts;
    for (size_t i = 0; ok && i < plan->fan_count; i++) ok = pair_edges(plan, remap, i, spokes, err);
    free(spokes);
    return ok;
}

bool rs_dynamic_plan_make(rs_dynamic_plan *plan, const rs_scene *scene, const rs_mesh_data *mesh,
                          rs_error *err) {
    *plan = (rs_dynamic_plan){.mesh = *mesh};
    if (mesh->triangle_count == 0) {
        plan->mesh.vertex_count = 0; /* as it uses none */
        return true;
    }
    rs_triangle_ids adjacent = {0};
    uint32_t *remap = NULL;
    bool ok;
    if (mesh->normals_generated) {
        ok = rs_find_adjacent_triangles(scene, mesh, &adjacent, err) &&
             unindex(plan, scene, mesh, &adjacent, err) &&
             rs_build_position_remap(&plan->mesh, &remap, RS_NO_PROGRESS, err) &&
             gather_fans(plan, remap, plan->mesh.vertex_count, err) &&
             find_shared_edges(plan, remap, err);
    } else {
        ok = number_vertices(plan, err) &&
             (!mesh->normals || mesh->topology != RS_TRIANGLES ||
              (remap_by_position_and_normal(mesh, &remap, err) &&
               gather_fans(plan, remap, 3 * (size_t)mesh->triangle_count, err)));
    }
    free(adjacent.items);
    free(remap);
    return ok;
}

void rs_dynamic_plan_free(rs_dynamic_plan *plan) {
    plan->mesh.bvh = (rs_cluster_bvh){0}; /* the scene's */
    if (plan->unindexed) rs_mesh_data_free(&plan->mesh);
    free(plan->numbers);
    free(plan->fan_starts);
    free(plan->fan_corners);
    free(plan->edge_starts);
    free(plan->smoothing);
    free(plan->edges.items);
}
