/* Each side of the exact box is a branch-and-bound search of the cluster BVHs, so a field of a
 * hundred billion triangles is measured by visiting a few thousand. The host has no posed BVHs, so
 * a deforming mesh that may reach a side has all its vertices posed, once. */
#include "scene/bounds.h"

#include <float.h>
#include <stdlib.h>

#include "base/error.h"
#include "kernels/scene/tables.h"
#include "scene/animation/deformer.h"
#include "scene/splats/subject.h"

/* A query for the extent of one instance along one signed world axis. */
typedef struct probe {
    const rs_mesh_data *mesh;
    const rs_moved_mesh *moved;  /* in its place, or NULL */
    double direction[3], offset; /* in the mesh's space */
    bool subject_only;           /* of splats */
} probe;

static probe probe_instance(const rs_scene *scene, const rs_moved_meshes *moved, size_t index,
                            int axis, double sign) {
    const rs_instance_data *instance = &scene->instances.items[index];
    const double *row = &instance->transform.m[axis];
    probe along = {rs_mesh_of(scene, instance),
                   rs_find_moved(moved, instance->mesh.id - 1),
                   {sign * row[0], sign * row[4], sign * row[8]},
                   sign * row[12],
                   false};
    along.offset += rs_ddot(rs_dvec3_load(along.direction),
                            rs_dvec3_load(along.moved ? along.moved->origin : along.mesh->origin));
    return along;
}

/* With a positive `margin` no vertex of the node is farther. With a negative one, a node that only
 * ties with the best so far, as all those of a floor do, is not worth opening. */
static double box_reach(const probe *along, const rs_node *node, double margin) {
    double reach = along->offset;
    for (int i = 0; i < 3; i++) {
        const double size = fabs((double)node->center[i]) + node->extent[i];
        reach += along->direction[i] * node->center[i] +
                 fabs(along->direction[i]) * (node->extent[i] + margin * FLT_EPSILON * size);
    }
    return reach;
}

static const rs_cluster_bvh *bvh_of(const probe *along) {
    return along->moved ? &along->moved->bvh : &along->mesh->bvh;
}

static const rs_node *root_of(const probe *along) {
    return along->moved ? &along->moved->root : rs_bvh_root(&along->mesh->bvh);
}

/* Returns part of the BVH. A moved mesh's is read from its device into `room`, and is NULL if that
 * fails. */
static const void *fetch(const probe *along, const void *from, void *room, size_t bytes) {
    if (!along->moved) return from;
    return along->moved->read(along->moved->device, room, from, bytes, NULL) ? room : NULL;
}

static double root_reach(const probe *along) {
    const rs_mesh_data *mesh = along->mesh;
    if (!mesh->deformer && !mesh->splats) return box_reach(along, root_of(along), 0);
    const rs_box *box = mesh->splats ? &mesh->splats->box : &mesh->deformer->bounds;
    if (mesh->splats && along->subject_only) box = &mesh->splats->subject;
    double reach = along->offset;
    for (int i = 0; i < 3; i++)
        reach += along->direction[i] * (along->direction[i] < 0 ? box->low : box->high)[i];
    return reach;
}

static void search_cluster(const probe *along, const rs_node *node, uint32_t index,
                           double *farthest) {
    rs_cluster room;
    const rs_cluster *cluster = fetch(along, &bvh_of(along)->clusters[index], &room, sizeof room);
    if (!cluster) *farthest = box_reach(along, node, 0);
    for (int i = 0; cluster && i < RS_CLUSTER_VERTICES; i++) {
        const rs_dvec3 vertex = {cluster->x[i], cluster->y[i], cluster->z[i]};
        const double reach = along->offset + rs_ddot(rs_dvec3_load(along->direction), vertex);
        if (reach > *farthest) *farthest = reach;
    }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the bvh
static void search(const probe *along, const rs_node *node, uint32_t level, uint32_t index,
                   double *farthest) {
    if (box_reach(along, node, -2) <= *farthest) return;
    if (level == 0) {
        search_cluster(along, node, index, farthest);
        return;
    }
    const uint32_t first = index * RS_BVH_FANOUT;
    const uint32_t count = rs_bvh_child_count(bvh_of(along), level, index);
    rs_node room[RS_BVH_FANOUT];
    const rs_node *children =
        fetch(along, rs_bvh_node(bvh_of(along), level - 1, first), room, count * sizeof *room);
    if (!children) {
        *farthest = box_reach(along, node, 0);
        return;
    }
    uint32_t likeliest = 0;
    for (uint32_t i = 1; i < count; i++)
        if (box_reach(along, &children[i], 0) > box_reach(along, &children[likeliest], 0))
            likeliest = i;
    search(along, &children[likeliest], level - 1, first + likeliest, farthest);
    for (uint32_t i = 0; i < count; i++)
        if (i != likeliest) search(along, &children[i], level - 1, first + i, farthest);
}

/* The posed vertices that a mesh's triangles use. */
typedef struct cloud {
    rs_dvec3 *points;
    size_t count;
} cloud;

static cloud pose_cloud(const rs_scene *scene, const rs_mesh_data *mesh) {
    bool *used = rs_alloc(mesh->vertex_count, sizeof *used, NULL);
    cloud posed = {used ? rs_alloc(mesh->vertex_count, sizeof *posed.points, NULL) : NULL, 0};
    for (size_t i = 0; posed.points && i < 3 * (size_t)mesh->triangle_count; i++) {
        const uint32_t vertex = mesh->indices[i];
        if (!used[vertex]) posed.points[posed.count++] = rs_posed_position(scene, mesh, vertex);
        used[vertex] = true;
    }
    free(used);
    return posed;
}

/* `clouds` has one for each mesh, filled on first use. Without memory, each corner is posed. */
static void search_posed(const rs_scene *scene, const probe *along, cloud *clouds,
                         double *farthest) {
    if (root_reach(along) <= *farthest) return;
    const rs_mesh_data *mesh = along->mesh;
    cloud unkept = {0}, *posed = clouds ? &clouds[mesh - scene->meshes.items] : &unkept;
    if (clouds && !posed->points) *posed = pose_cloud(scene, mesh);
    const size_t count = posed->points ? posed->count : 3 * (size_t)mesh->triangle_count;
    for (size_t i = 0; i < count; i++) {
        const rs_dvec3 point =
            posed->points ? posed->points[i] : rs_posed_position(scene, mesh, mesh->indices[i]);
        const double reach = along->offset + rs_ddot(rs_dvec3_load(along->direction), point);
        if (reach > *farthest) *farthest = reach;
    }
}

/* What a measurement uses beside the scene. Any pointer may be NULL. */
typedef struct method {
    bool exact, subject_only;
    cloud *clouds; /* one for each mesh */
    const rs_moved_meshes *moved;
    const uint32_t *slots; /* as in rs_world_tables; instances that have one are left out */
    size_t first, count;   /* unless `count` is 0, only these instances count, hidden or not */
} method;

static bool counts(const rs_scene *scene, method how, size_t index) {
    const rs_instance_data *instance = &scene->instances.items[index];
    const rs_splat_set *splats = rs_mesh_of(scene, instance)->splats;
    if (how.slots && how.slots[index] != RS_NOT_VARYING) return false;
    if (splats)
        return (how.count || (how.exact && !instance->hidden)) &&
               splats->box.low[0] <= splats->box.high[0];
    if (how.count) return rs_mesh_of(scene, instance)->triangle_count > 0;
    return rs_is_drawn(scene, instance);
}

static double scene_reach(const rs_scene *scene, int axis, double sign, method how) {
    const size_t count = how.count ? how.count : scene->instances.count;
    size_t likeliest = 0;
    double loose = -INFINITY, farthest = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (!counts(scene, how, how.first + i)) continue;
        const probe along = probe_instance(scene, how.moved, how.first + i, axis, sign);
        const double reach = root_reach(&along);
        if (reach > loose) loose = reach, likeliest = i;
    }
    if (!how.exact || loose == -INFINITY) return loose;
    for (size_t i = 0; i < count; i++) {
        const size_t index = how.first + (likeliest + i) % count;
        if (!counts(scene, how, index)) continue;
        probe along = probe_instance(scene, how.moved, index, axis, sign);
        along.subject_only = how.subject_only;
        if (along.mesh->splats)
            farthest = fmax(farthest, root_reach(&along));
        else if (along.mesh->deformer)
            search_posed(scene, &along, how.clouds, &farthest);
        else
            search(&along, root_of(&along), along.mesh->bvh.levels - 1, 0, &farthest);
    }
    return farthest;
}

/* It is inside out if nothing counts. */
static rs_box enclose(const rs_scene *scene, method how) {
    rs_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = 0 - scene_reach(scene, axis, -1, how); /* never minus zero */
        box.high[axis] = scene_reach(scene, axis, 1, how);
    }
    return box;
}

static rs_box measure(const rs_scene *scene, method how) {
    const rs_box box = enclose(scene, how);
    return how.slots || box.low[0] <= box.high[0] ? box : (rs_box){{0}, {0}};
}

static rs_box measure_exactly(const rs_scene *scene, method how) {
    how.exact = true;
    how.clouds = rs_alloc(scene->meshes.count, sizeof *how.clouds, NULL);
    const rs_box box = measure(scene, how);
    for (size_t i = 0; how.clouds && i < scene->meshes.count; i++) free(how.clouds[i].points);
    free(how.clouds);
    return box;
}

bool rs_scene_instance_bounds(const rs_scene *scene, uint32_t first, uint32_t count, double low[3],
                              double high[3], rs_error *err) {
    if (!rs_given(scene, err) || !rs_given(low, err) || !rs_given(high, err)) return false;
    if (count == 0 || (uint64_t)first + count > scene->instances.count)
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "there are no %u instances from %u on: the scene has %zu", count, first,
                       scene->instances.count);
    const rs_box box =
        measure_exactly(scene, (method){.subject_only = true, .first = first, .count = count});
    memcpy(low, box.low, sizeof box.low);
    memcpy(high, box.high, sizeof box.high);
    return true;
}

static rs_box measure_as_last_set(const rs_scene *scene, bool subject_only) {
    rs_shared_state *shared = scene->shared;
    pthread_mutex_lock(&shared->mutex);
    if (shared->latest.meshes.count == 0) { /* so no lock is needed */
        pthread_mutex_unlock(&shared->mutex);
        return measure_exactly(scene, (method){.subject_only = subject_only});
    }
    const rs_box box =
        measure_exactly(scene, (method){.subject_only = subject_only, .moved = &shared->latest});
    pthread_mutex_unlock(&shared->mutex);
    return box;
}

rs_box rs_scene_bounds(const rs_scene *scene) {
    return measure_as_last_set(scene, false);
}

rs_box rs_scene_subject_bounds(const rs_scene *scene) {
    return measure_as_last_set(scene, true);
}

rs_box rs_scene_subject_bounds_with(const rs_scene *scene, const rs_moved_meshes *moved) {
    return measure_exactly(scene, (method){.subject_only = true, .moved = moved});
}

rs_subject rs_scene_subject(const rs_scene *scene) {
    const rs_box box = rs_scene_subject_bounds(scene);
    rs_subject subject = {0};
    rs_dvec3_store(subject.bounds_min, rs_dvec3_load(box.low));
    rs_dvec3_store(subject.bounds_max, rs_dvec3_load(box.high));
    rs_dvec3_store(subject.up, rs_scene_up(scene));
    return subject;
}

rs_box rs_scene_loose_bounds(const rs_scene *scene, const rs_moved_meshes *moved) {
    return measure(scene, (method){.moved = moved});
}

rs_box rs_scene_loose_bounds_without(const rs_scene *scene, const rs_moved_meshes *moved,
                                     const uint32_t *slots) {
    return enclose(scene, (method){.moved = moved, .slots = slots});
}

rs_box rs_scene_subject_bounds_without(const rs_scene *scene, const rs_moved_meshes *moved,
                                       const uint32_t *slots) {
    return measure_exactly(scene, (method){.subject_only = true, .moved = moved, .slots = slots});
}

rs_scene_info rs_scene_describe(const rs_scene *scene) {
    rs_scene_info info = {.meshes = (uint32_t)scene->meshes.count,
                          .instances = (uint32_t)scene->instances.count,
                          .materials = (uint32_t)scene->materials.count,
                          .images = (uint32_t)scene->images.count,
                          .lights = (uint32_t)scene->lights.count,
                          .cameras = (uint32_t)scene->cameras.count,
                          .animations = (uint32_t)scene->rig.animations.count,
                          .variants = (uint32_t)scene->variants.count,
                          .missing_textures = scene->missing_textures,
                          .missing_material_files = scene->missing_material_files,
                          .attribute_channels = scene->attribute_channels};
    uint64_t *const drawn[] = {
        [RS_TRIANGLES] = &info.triangles, [RS_LINES] = &info.lines, [RS_POINTS] = &info.points};
    for (size_t i = 0; i < scene->instances.count; i++) {
        const rs_mesh_data *mesh = rs_mesh_of(scene, &scene->instances.items[i]);
        *drawn[mesh->topology] += mesh->triangle_count;
        info.splats += rs_splat_count(mesh);
    }
    for (size_t i = 0; i < scene->meshes.count; i++) {
        const rs_mesh_data *mesh = &scene->meshes.items[i];
        if (mesh->topology == RS_TRIANGLES) info.unique_triangles += mesh->triangle_count;
        info.unique_splats += rs_splat_count(mesh);
        info.vertices += mesh->vertex_count;
    }
    const rs_box box = rs_scene_bounds(scene);
    rs_dvec3_store(info.bounds_min, rs_dvec3_load(box.low));
    rs_dvec3_store(info.bounds_max, rs_dvec3_load(box.high));
    return info;
}
