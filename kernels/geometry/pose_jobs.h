/* Poses all of a scene's deforming meshes at once: their vertices, then their clusters, and then
 * their BVHs, level by level. */
#ifndef RS_GEOMETRY_POSE_JOBS_H
#define RS_GEOMETRY_POSE_JOBS_H

#include "kernels/core/job.h"
#include "kernels/geometry/fit.h"
#include "kernels/geometry/posed_mesh.h"

typedef struct rs_pose_pass {
    const rs_posed_mesh *meshes;
    uint32_t mesh_count;
    uint32_t level; /* that rs_fit_parent fills */
    rs_pose pose;
} rs_pose_pass;

/* Jobs number their items across all meshes. This finds an item's mesh, and makes `item` relative
 * to that mesh. */
RS_SHARED const rs_posed_mesh *rs_mesh_with(const rs_pose_pass *pass, uint32_t series,
                                            uint32_t *item) {
    uint32_t low = 0, high = pass->mesh_count - 1;
    while (low < high) {
        const uint32_t middle = (low + high + 1) / 2;
        if (pass->meshes[middle].first[series] <= *item) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    *item -= pass->meshes[low].first[series];
    return &pass->meshes[low];
}

/* glTF clamps a morphed colour to the range of 0 to 1. */
RS_SHARED void rs_morph_color_and_uvs(const rs_posed_mesh *mesh, rs_pose pose, uint32_t vertex) {
    const rs_deformation *shape = &mesh->shape;
    if (mesh->colors) {
        const rs_vec4 rest = mesh->rest_colors[vertex];
        const rs_vec3 color = rs_morph(shape, pose, RS_MORPH_COLOR, vertex, rs_xyz(rest));
        const float alpha = rs_morph(shape, pose, RS_MORPH_ALPHA, vertex, rs_splat(rest.w)).x;
        mesh->colors[vertex] = rs_extend(rs_clamp3(color, 0, 1), rs_saturate(alpha));
    }
    for (int set = 0; set < 2; set++) {
        if (!mesh->uvs[set]) continue;
        const rs_vec2 rest = mesh->rest_uvs[set][vertex];
        const rs_vec3 uv = rs_morph(shape, pose, (rs_morphed)(RS_MORPH_FIRST_UV + set), vertex,
                                    rs_v3(rest.x, rest.y, 0));
        mesh->uvs[set][vertex] = rs_v2(uv.x, uv.y);
    }
}

RS_SHARED void rs_pose_vertex(const rs_pose_pass *pass, uint32_t vertex) {
    const rs_posed_mesh *mesh = rs_mesh_with(pass, RS_POSE_VERTICES, &vertex);
    const rs_deformation *shape = &mesh->shape;
    const rs_joint skin = rs_blend_joints(shape, pass->pose, vertex);
    mesh->positions[vertex] =
        rs_skin_position(&skin, rs_morph(shape, pass->pose, RS_MORPH_POSITION, vertex,
                                         mesh->rest_positions[vertex]));
    rs_morph_color_and_uvs(mesh, pass->pose, vertex);
    if (!mesh->normals) return;
    const rs_turn turn = rs_turn_of(&skin);
    mesh->normals[vertex] = rs_skin_normal(
        &turn, rs_morph(shape, pass->pose, RS_MORPH_NORMAL, vertex, mesh->rest_normals[vertex]));
    if (!mesh->tangents) return;
    const rs_vec4 tangent = mesh->rest_tangents[vertex];
    mesh->tangents[vertex] = rs_skin_tangent(
        &turn, rs_morph(shape, pass->pose, RS_MORPH_TANGENT, vertex, rs_xyz(tangent)), tangent.w);
}

/* An item is one vertex of one cluster. */
RS_SHARED void rs_pose_cluster(const rs_pose_pass *pass, uint32_t item) {
    const uint32_t slot = item % RS_CLUSTER_VERTICES;
    uint32_t index = item / RS_CLUSTER_VERTICES;
    const rs_posed_mesh *mesh = rs_mesh_with(pass, 0, &index);
    const rs_vec3 position = mesh->positions[mesh->sources[index * RS_CLUSTER_VERTICES + slot]];
    rs_cluster *cluster = &mesh->clusters[index];
    cluster->x[slot] = position.x;
    cluster->y[slot] = position.y;
    cluster->z[slot] = position.z;
}

RS_SHARED void rs_fit_cluster(const rs_pose_pass *pass, uint32_t item) {
    uint32_t index = item / RS_FIT_ITEMS;
    const rs_posed_mesh *mesh = rs_mesh_with(pass, 0, &index);
    const uint32_t *before = &mesh->bvh.triangles_before[index];
    rs_fit_cluster_node(&mesh->clusters[index], before[1] - before[0], item % RS_FIT_ITEMS,
                        &mesh->nodes[index]);
}

RS_SHARED void rs_fit_parent(const rs_pose_pass *pass, uint32_t index) {
    const rs_posed_mesh *mesh = rs_mesh_with(pass, pass->level, &index);
    const rs_cluster_bvh *bvh = &mesh->bvh;
    mesh->nodes[bvh->level_start[pass->level] + index] =
        rs_parent_node(rs_bvh_node(bvh, pass->level - 1, index * RS_BVH_FANOUT),
                       rs_bvh_child_count(bvh, pass->level, index));
}

RS_JOB(pose_vertex, rs_pose_pass)
RS_JOB(pose_cluster, rs_pose_pass)
RS_JOB(fit_cluster, rs_pose_pass)
RS_JOB(fit_parent, rs_pose_pass)

#endif
