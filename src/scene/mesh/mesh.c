/* A scene's meshes. */
#include "scene/clusters/clusters.h"

#include <float.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "scene/animation/deformer.h"
#include "scene/mesh/repair.h"
#include "scene/mesh/vertex_list.h"
#include "scene/splats/splat_set.h"

enum {
    LARGE_MESH_TRIANGLES = 1 << 18, /* worth all threads, however many other meshes there are */
    THREADED_TRIANGLES = 1 << 13    /* fewer are clustered before threads would have started */
};

void rs_mesh_data_free(rs_mesh_data *mesh) {
    rs_free_large(mesh->indices);
    rs_free_large(mesh->positions);
    rs_free_large(mesh->normals);
    rs_free_large(mesh->tangents);
    rs_free_large(mesh->uvs[0]);
    rs_free_large(mesh->uvs[1]);
    rs_free_large(mesh->colors);
    rs_free_large(mesh->attribute);
    rs_free_large(mesh->map.numbers);
    rs_vertex_arrays_free(&mesh->arrays);
    free(mesh->smoothing_groups);
    rs_deformer_free(mesh->deformer);
    rs_splat_set_destroy(mesh->splats);
    rs_cluster_bvh_free(&mesh->bvh);
    *mesh = (rs_mesh_data){0};
}

static bool check_triangle_count(uint32_t triangle_count, rs_error *err) {
    if (triangle_count > RS_MAX_TRIANGLES)
        return rs_fail(err, RS_ERR_LIMIT, "a mesh has %u triangles; the limit is %d",
                       triangle_count, RS_MAX_TRIANGLES);
    return true;
}

typedef struct inspection {
    const rs_mesh_data *mesh;
    size_t slices;
    atomic_bool faulty;
} inspection;

/* With no early exit, so that the compiler vectorizes the loop. */
static void inspect_slice(void *context, size_t slice) {
    inspection *job = context;
    const rs_mesh_data *mesh = job->mesh;
    const size_t corners = (size_t)mesh->triangle_count * 3;
    unsigned faults = 0;
    for (size_t i = corners * slice / job->slices; i < corners * (slice + 1) / job->slices; i++)
        faults |= mesh->indices[i] >= mesh->vertex_count;
    if (faults) job->faulty = true;
}

static bool check_mesh(const rs_mesh_data *mesh, rs_error *err) {
    if (!check_triangle_count(mesh->triangle_count, err)) return false;
    inspection job = {.mesh = mesh, .slices = mesh->triangle_count / LARGE_MESH_TRIANGLES + 1};
    rs_parallel_for(0, job.slices, inspect_slice, &job);
    if (!job.faulty && rs_mesh_is_defined(mesh)) return true;
    for (size_t i = 0; i < (size_t)mesh->triangle_count * 3; i++)
        if (mesh->indices[i] >= mesh->vertex_count)
            return rs_fail(err, RS_ERR_ARGUMENT,
                           "triangle %zu has index %u, but there are %u vertices", i / 3,
                           mesh->indices[i], mesh->vertex_count);
    for (size_t i = 0; i < (size_t)mesh->vertex_count * 3; i++)
        if (!isfinite(mesh->positions[i]))
            return rs_fail(err, RS_ERR_ARGUMENT, "the position of vertex %zu is not finite", i / 3);
    return true;
}

static rs_mesh adopt(rs_scene *scene, rs_mesh_data *mesh, rs_error *err) {
    mesh->id = (uint32_t)scene->meshes.count + 1;
    rs_vertex_list *list = mesh->map.list;
    if (!check_mesh(mesh, err) || !RS_LIST_RESERVE(&scene->meshes, mesh->id, err) ||
        (list && !RS_LIST_PUSH(&list->meshes, mesh->id - 1, err))) {
        rs_mesh_data_free(mesh);
        return (rs_mesh){0};
    }
    scene->meshes.items[scene->meshes.count++] = *mesh;
    if (scene->listener) scene->listener->on_mesh(scene->listener, mesh);
    *mesh = (rs_mesh_data){0};
    scene->content_revision++;
    return (rs_mesh){(uint32_t)scene->meshes.count};
}

rs_mesh rs_scene_adopt_mesh(rs_scene *scene, rs_mesh_data *mesh, rs_error *err) {
    if (mesh->triangle_count && mesh->positions) return adopt(scene, mesh, err);
    rs_mesh_data_free(mesh);
    rs_error_set(err, RS_ERR_ARGUMENT, "a mesh needs positions and at least one triangle");
    return (rs_mesh){0};
}

static bool copy_attribute(float **copy, const float *values, const rs_mesh_desc *desc,
                           size_t components, rs_error *err) {
    if (values) *copy = rs_duplicate(values, desc->vertex_count, components * sizeof(float), err);
    return !values || *copy;
}

static double coordinate_of(const rs_mesh_desc *desc, size_t index) {
    return desc->positions ? desc->positions[index] : desc->precise_positions[index];
}

static rs_dvec3 position_of(const rs_mesh_desc *desc, size_t vertex) {
    return (rs_dvec3){coordinate_of(desc, 3 * vertex), coordinate_of(desc, 3 * vertex + 1),
                      coordinate_of(desc, 3 * vertex + 2)};
}

/* Measures corners, not vertices: scanners leave unused ones at zero. Bad indices and numbers are
 * skipped, and refused when the mesh is adopted. Floats need no origin short of map coordinates. */
static void choose_origin(rs_mesh_data *mesh, const rs_mesh_desc *desc) {
    const uint32_t first = mesh->indices[0];
    if (first >= mesh->vertex_count ||
        (desc->positions && rs_dlength(position_of(desc, first)) < RS_MAP_DISTANCE))
        return;
    rs_box box = RS_EMPTY_BOX;
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
        if (mesh->indices[i] < mesh->vertex_count)
            rs_box_add(&box, position_of(desc, mesh->indices[i]));
    double size = 0;
    for (int axis = 0; axis < 3; axis++) size = fmax(size, box.high[axis] - box.low[axis]);
    const rs_dvec3 center = rs_box_center(&box);
    if (rs_dlength(center) <= FLT_MAX && rs_is_far(center, size))
        rs_dvec3_store(mesh->origin, center);
}

static bool copy_positions(const rs_mesh_desc *desc, rs_mesh_data *mesh, rs_error *err) {
    if (mesh->triangle_count) choose_origin(mesh, desc);
    if (desc->positions && !rs_has_origin(mesh->origin))
        return copy_attribute(&mesh->positions, desc->positions, desc, 3, err);
    mesh->positions = rs_alloc(desc->vertex_count, sizeof(float[3]), err);
    for (size_t i = 0; mesh->positions && i < 3 * (size_t)desc->vertex_count; i++)
        mesh->positions[i] = (float)(coordinate_of(desc, i) - mesh->origin[i % 3]);
    return mesh->positions != NULL;
}

/* Values past 16 bits are of no range, but undefined, as any attribute may be. */
static bool check_colors(const rs_mesh_desc *desc, rs_error *err) {
    for (size_t i = 0; desc->colors && i < 4 * (size_t)desc->vertex_count; i++)
        if (desc->colors[i] >= 2 && desc->colors[i] <= UINT16_MAX)
            return rs_fail(err, RS_ERR_ARGUMENT,
                           "the colour of vertex %zu has the value %g; floats are linear, from 0 "
                           "to 1, not 0 to 255",
                           i / 4, desc->colors[i]);
    return true;
}

static bool copy_mesh(const rs_mesh_desc *desc, rs_mesh_data *mesh, rs_error *err) {
    *mesh = (rs_mesh_data){.vertex_count = desc->vertex_count,
                           .triangle_count = desc->triangle_count,
                           .topology = desc->topology};
    if ((unsigned)desc->topology > RS_POINTS)
        return rs_fail(err, RS_ERR_ARGUMENT, "a mesh's topology is not an rs_topology");
    if (desc->positions && desc->precise_positions)
        return rs_fail(err, RS_ERR_ARGUMENT, "a mesh has both positions and precise_positions");
    if (desc->vertex_count && !desc->positions && !desc->precise_positions)
        return rs_fail(err, RS_ERR_ARGUMENT, "a mesh needs positions for its vertices");
    if (!check_triangle_count(desc->triangle_count, err) || !check_colors(desc, err)) return false;
    mesh->indices = rs_alloc(desc->triangle_count, 3 * sizeof *mesh->indices, err);
    if (!mesh->indices) return false;
    const uint32_t corners = rs_corners_of(desc->topology);
    for (uint32_t i = 0; i < desc->triangle_count; i++)
        for (uint32_t corner = 0; corner < 3; corner++) {
            const uint32_t place = corners * i + (corner < corners ? corner : corners - 1);
            mesh->indices[3 * i + corner] = desc->indices ? desc->indices[place] : place;
        }
    return copy_positions(desc, mesh, err) &&
           copy_attribute(&mesh->normals, desc->normals, desc, 3, err) &&
           copy_attribute(&mesh->tangents, desc->tangents, desc, 4, err) &&
           copy_attribute(&mesh->uvs[0], desc->uvs[0], desc, 2, err) &&
           copy_attribute(&mesh->uvs[1], desc->uvs[1], desc, 2, err) &&
           copy_attribute(&mesh->colors, desc->colors, desc, 4, err);
}

rs_mesh rs_scene_add_mesh(rs_scene *scene, const rs_mesh_desc *desc, rs_error *err) {
    if (!rs_given(scene, err) || !rs_given(desc, err)) return (rs_mesh){0};
    rs_mesh_data mesh;
    if (!copy_mesh(desc, &mesh, err)) {
        rs_mesh_data_free(&mesh);
        return (rs_mesh){0};
    }
    const rs_mesh handle = adopt(scene, &mesh, err);
    if (!handle.id ||
        rs_cluster_bvh_build(&scene->meshes.items[handle.id - 1], 0, RS_NO_PROGRESS, err))
        return handle;
    rs_mesh_data_free(&scene->meshes.items[--scene->meshes.count]);
    return (rs_mesh){0};
}

bool rs_scene_has_mesh(const rs_scene *scene, rs_mesh mesh, rs_error *err) {
    return rs_given(scene, err) &&
           ((mesh.id > 0 && mesh.id <= scene->meshes.count) ||
            rs_fail(err, RS_ERR_ARGUMENT, "no mesh has the id %u: the scene has %zu", mesh.id,
                    scene->meshes.count));
}

static bool is_welded(const rs_mesh_data *mesh) {
    uint32_t sources[RS_CLUSTER_VERTICES];
    for (size_t i = 0; i < rs_bvh_level_size(&mesh->bvh, 0); i++)
        if (!rs_cluster_sources(mesh, i, sources)) return true;
    return false;
}

bool rs_scene_make_dynamic(rs_scene *scene, rs_mesh mesh, rs_error *err) {
    if (!rs_scene_has_mesh(scene, mesh, err)) return false;
    rs_mesh_data *data = &scene->meshes.items[mesh.id - 1], dynamic = *data;
    if (data->deformer)
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "the mesh has a skin or morph targets, so its vertices cannot be set");
    dynamic.dynamic = true;
    if (!data->dynamic && is_welded(data)) {
        dynamic.bvh = (rs_cluster_bvh){0};
        if (!rs_cluster_bvh_build(&dynamic, 0, RS_NO_PROGRESS, err)) return false;
        rs_cluster_bvh_free(&data->bvh);
        scene->mesh_revision++;
        scene->content_revision++;
    }
    *data = dynamic;
    return true;
}

typedef struct clustering {
    rs_mesh_data *meshes;
    rs_listener *listener;
    rs_progress per_triangle;
    double large; /* meshes of fewer triangles get a thread each, and the others all in turn */
} clustering;

static bool build_mesh(const clustering *job, size_t index, uint32_t threads, rs_error *err) {
    rs_mesh_data *mesh = &job->meshes[index];
    const rs_progress progress = rs_progress_part(job->per_triangle, mesh->triangle_count, 1);
    if (mesh->bvh.levels) return true;
    if (!rs_cluster_bvh_build(mesh, threads, progress, err)) return false;
    const rs_mesh_data without_arrays = {.id = mesh->id,
                                         .vertex_count = mesh->vertex_count,
                                         .triangle_count = mesh->triangle_count,
                                         .topology = mesh->topology,
                                         .deformer = mesh->deformer,
                                         .dynamic = mesh->dynamic,
                                         .bvh = mesh->bvh};
    if (job->listener) job->listener->on_mesh(job->listener, &without_arrays);
    return true;
}

static void build_small_mesh(void *context, size_t index) {
    const clustering *job = context;
    /* One that fails is tried again with the large ones, where its error is reported. */
    if (job->meshes[index].triangle_count < job->large) (void)build_mesh(job, index, 1, NULL);
}

bool rs_scene_build_clusters(rs_scene *scene, rs_progress progress, rs_error *err) {
    const size_t count = scene->meshes.count;
    double triangles = 0;
    for (size_t i = 0; i < count; i++)
        if (!scene->meshes.items[i].bvh.levels) triangles += scene->meshes.items[i].triangle_count;
    clustering job = {scene->meshes.items, scene->listener,
                      rs_progress_part(progress, 1, triangles),
                      fmin(LARGE_MESH_TRIANGLES, triangles / 2)};
    const uint32_t threads = triangles < THREADED_TRIANGLES ? 1 : 0;
    bool ok =
        rs_parallel_step(threads, count, build_small_mesh, &job, rs_percent(progress, 0), err);
    for (size_t i = 0; ok && i < count; i++) ok = build_mesh(&job, i, 0, err);
    return ok;
}
