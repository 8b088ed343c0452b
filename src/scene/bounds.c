/* Each side of the exact box is a branch-and-bound search of the cluster trees, so a field of a
 * hundred billion triangles is measured by visiting a few thousand. The host has no posed trees, so
 * a deforming mesh that may reach a side has all its vertices posed, once. */
#include "scene/bounds.h"

#include <float.h>
#include <stdlib.h>

#include "scene/deformer.h"

/* How far one instance goes along one signed world axis. */
typedef struct probe {
    const rs_mesh_data *mesh;
    double direction[3], offset; /* in the mesh's space */
} probe;

static probe probe_instance(const rs_scene *scene, size_t index, int axis, double sign) {
    const rs_instance_data *instance = &scene->instances.items[index];
    const double *row = &instance->transform.m[axis];
    return (probe){
        rs_mesh_of(scene, instance), {sign * row[0], sign * row[4], sign * row[8]}, sign * row[12]};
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

static double node_reach(const probe *along, uint32_t level, uint32_t index, double margin) {
    return box_reach(along, rs_tree_node(&along->mesh->tree, level, index), margin);
}

static double root_reach(const probe *along) {
    if (!along->mesh->deformer) return node_reach(along, along->mesh->tree.levels - 1, 0, 0);
    const rs_box *box = &along->mesh->deformer->bounds;
    double reach = along->offset;
    for (int i = 0; i < 3; i++)
        reach += along->direction[i] * (along->direction[i] < 0 ? box->low : box->high)[i];
    return reach;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tree
static void search(const probe *along, uint32_t level, uint32_t index, double *farthest) {
    if (node_reach(along, level, index, -2) <= *farthest) return;
    if (level == 0) {
        const rs_cluster *cluster = &along->mesh->tree.clusters[index];
        for (int i = 0; i < RS_CLUSTER_VERTICES; i++) {
            const rs_dvec3 vertex = {cluster->x[i], cluster->y[i], cluster->z[i]};
            const double reach = along->offset + rs_ddot(rs_dvec3_load(along->direction), vertex);
            if (reach > *farthest) *farthest = reach;
        }
        return;
    }
    const uint32_t first = index * RS_TREE_FANOUT;
    const uint32_t end = first + rs_tree_child_count(&along->mesh->tree, level, index);
    uint32_t likeliest = first;
    for (uint32_t child = first + 1; child < end; child++)
        if (node_reach(along, level - 1, child, 0) > node_reach(along, level - 1, likeliest, 0))
            likeliest = child;
    search(along, level - 1, likeliest, farthest);
    for (uint32_t child = first; child < end; child++)
        if (child != likeliest) search(along, level - 1, child, farthest);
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

/* What a measurement uses beside the scene. Each array has an entry for each mesh, or is NULL. */
typedef struct method {
    bool exact;
    cloud *clouds;
    const rs_node *const *roots;
} method;

static double scene_reach(const rs_scene *scene, int axis, double sign, method how) {
    const size_t count = scene->instances.count;
    size_t likeliest = 0;
    double loose = -INFINITY, farthest = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        const probe along = probe_instance(scene, i, axis, sign);
        const rs_node *root = how.roots ? how.roots[along.mesh - scene->meshes.items] : NULL;
        const double reach = root ? box_reach(&along, root, 0) : root_reach(&along);
        if (reach > loose) loose = reach, likeliest = i;
    }
    if (!how.exact) return loose;
    for (size_t i = 0; i < count; i++) {
        const probe along = probe_instance(scene, (likeliest + i) % count, axis, sign);
        if (along.mesh->deformer)
            search_posed(scene, &along, how.clouds, &farthest);
        else
            search(&along, along.mesh->tree.levels - 1, 0, &farthest);
    }
    return farthest;
}

static rs_box measure(const rs_scene *scene, method how) {
    rs_box box = {{0}, {0}};
    for (int axis = 0; axis < 3 && scene->instances.count; axis++) {
        box.low[axis] = 0 - scene_reach(scene, axis, -1, how); /* never minus zero */
        box.high[axis] = scene_reach(scene, axis, 1, how);
    }
    return box;
}

rs_box rs_scene_bounds(const rs_scene *scene) {
    cloud *clouds = rs_alloc(scene->meshes.count, sizeof *clouds, NULL);
    const rs_box box = measure(scene, (method){.exact = true, .clouds = clouds});
    for (size_t i = 0; clouds && i < scene->meshes.count; i++) free(clouds[i].points);
    free(clouds);
    return box;
}

rs_box rs_scene_loose_bounds(const rs_scene *scene) {
    return measure(scene, (method){0});
}

rs_box rs_scene_loose_bounds_with(const rs_scene *scene, const rs_node *const *roots) {
    return measure(scene, (method){.roots = roots});
}

rs_scene_info rs_scene_describe(const rs_scene *scene) {
    rs_scene_info info = {.meshes = (uint32_t)scene->meshes.count,
                          .instances = (uint32_t)scene->instances.count,
                          .materials = (uint32_t)scene->materials.count,
                          .images = (uint32_t)scene->images.count,
                          .lights = (uint32_t)scene->lights.count,
                          .cameras = (uint32_t)scene->cameras.count,
                          .animations = (uint32_t)scene->rig.animations.count,
                          .variants = (uint32_t)scene->variants.count};
    uint64_t *const drawn[] = {
        [RS_TRIANGLES] = &info.triangles, [RS_LINES] = &info.lines, [RS_POINTS] = &info.points};
    for (size_t i = 0; i < scene->instances.count; i++) {
        const rs_mesh_data *mesh = rs_mesh_of(scene, &scene->instances.items[i]);
        *drawn[mesh->topology] += mesh->triangle_count;
    }
    for (size_t i = 0; i < scene->meshes.count; i++) {
        const rs_mesh_data *mesh = &scene->meshes.items[i];
        if (mesh->topology == RS_TRIANGLES) info.unique_triangles += mesh->triangle_count;
        info.vertices += mesh->vertex_count;
    }
    const rs_box box = rs_scene_bounds(scene);
    rs_dvec3_store(info.bounds_min, rs_dvec3_load(box.low));
    rs_dvec3_store(info.bounds_max, rs_dvec3_load(box.high));
    return info;
}
