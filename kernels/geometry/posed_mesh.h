/* A copy of a mesh whose vertices move, with its own clusters and BVH. */
#ifndef RS_GEOMETRY_POSED_MESH_H
#define RS_GEOMETRY_POSED_MESH_H

#include "kernels/geometry/deform.h"
#include "kernels/scene/cluster.h"

/* The series of items that jobs number across all meshes: the BVH nodes of each level, and
 * vertices. */
enum { RS_POSE_VERTICES = RS_BVH_MAX_LEVELS, RS_POSE_SERIES };

typedef struct rs_posed_mesh {
    rs_deformation shape;
    const rs_vec3 *rest_positions, *rest_normals;
    const rs_vec4 *rest_tangents, *rest_colors;
    const rs_vec2 *rest_uvs[2];
    const uint32_t *sources; /* the mesh's vertex for each vertex of each cluster */

    rs_vec3 *positions, *normals; /* those that the mesh lacks are NULL */
    rs_vec4 *tangents;
    rs_vec4 *colors; /* these are NULL unless a target changes them */
    rs_vec2 *uvs[2];
    rs_cluster *clusters;
    rs_node *nodes;
    rs_cluster_bvh bvh; /* of those */

    uint32_t first[RS_POSE_SERIES];
} rs_posed_mesh;

#endif
