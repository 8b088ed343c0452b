/* Morph targets and skinning of one vertex (glTF 2.0, 3.7.2.2 and 3.7.3). */
#ifndef RS_GEOMETRY_DEFORM_H
#define RS_GEOMETRY_DEFORM_H

#include "kernels/core/array.h"

/* An affine transform. */
typedef struct rs_joint {
    rs_vec4 rows[3];
} rs_joint;

typedef struct __attribute__((aligned(8))) rs_influence {
    uint32_t joint;
    float weight; /* those of a vertex are not negative, and sum to one */
} rs_influence;

typedef struct RS_ALIGNED rs_displacement {
    rs_vec3 offset;
    uint32_t target;
} rs_displacement;

/* What the targets add to one attribute, vertex by vertex. Most add nothing to most vertices, and
 * those zeros are left out. */
typedef struct rs_morphs {
    const uint32_t *starts; /* of each vertex's displacements, and then their end; NULL for none */
    const rs_displacement *displacements;
} rs_morphs;

typedef enum rs_morphed {
    RS_MORPH_POSITION,
    RS_MORPH_NORMAL,
    RS_MORPH_TANGENT,
    RS_MORPH_COLOR,
    RS_MORPH_ALPHA,    /* in x */
    RS_MORPH_FIRST_UV, /* in x and y */
    RS_MORPH_SECOND_UV,
    RS_MORPH_COUNT
} rs_morphed;

typedef struct rs_deformation {
    rs_morphs morphs[RS_MORPH_COUNT];
    const rs_influence *influences;
    uint32_t influence_count;           /* to a vertex; 0 without a skin */
    uint32_t first_joint, first_weight; /* the mesh's, in an rs_pose */
} rs_deformation;

/* Of a whole scene. */
typedef struct rs_pose {
    const rs_joint *joints;
    const float *weights; /* of morph targets */
} rs_pose;

RS_SHARED rs_vec3 rs_morph(const rs_deformation *shape, rs_pose pose, rs_morphed attribute,
                           uint32_t vertex, rs_vec3 value) {
    const rs_morphs morphs = shape->morphs[attribute];
    if (!morphs.starts) return value;
    for (uint32_t i = morphs.starts[vertex]; i < morphs.starts[vertex + 1]; i++) {
        const rs_displacement next = morphs.displacements[i];
        value = rs_add_scaled(value, next.offset, pose.weights[shape->first_weight + next.target]);
    }
    return value;
}

/* The weighted sum of a vertex's joints, or the identity without a skin. */
RS_SHARED rs_joint rs_blend_joints(const rs_deformation *shape, rs_pose pose, uint32_t vertex) {
    const float one = shape->influence_count ? 0.0F : 1.0F;
    rs_joint sum = {{{one, 0, 0, 0}, {0, one, 0, 0}, {0, 0, one, 0}}};
    for (uint32_t i = 0; i < shape->influence_count; i++) {
        const rs_influence next = shape->influences[(size_t)vertex * shape->influence_count + i];
        if (next.weight == 0) continue;
        const rs_joint *joint = &pose.joints[shape->first_joint + next.joint];
        RS_UNROLL
        for (int row = 0; row < 3; row++)
            sum.rows[row] = rs_add_scaled4(sum.rows[row], joint->rows[row], next.weight);
    }
    return sum;
}

RS_SHARED rs_vec3 rs_skin_position(const rs_joint *skin, rs_vec3 position) {
    return rs_clamp3(rs_v3(rs_affine(skin->rows[0], position), rs_affine(skin->rows[1], position),
                           rs_affine(skin->rows[2], position)),
                     -RS_MAX_POSED_COORDINATE, RS_MAX_POSED_COORDINATE);
}

/* The rows of a transform's linear part, scaled alike so that their products stay in range. */
typedef struct rs_turn {
    rs_vec3 x, y, z;
    float side; /* -1 if it mirrors, else 1 */
} rs_turn;

RS_SHARED rs_turn rs_turn_of(const rs_joint *skin) {
    const rs_vec3 x = rs_xyz(skin->rows[0]), y = rs_xyz(skin->rows[1]), z = rs_xyz(skin->rows[2]);
    const float scale =
        1 / rs_max(rs_largest(rs_add(rs_add(rs_abs(x), rs_abs(y)), rs_abs(z))), 1e-36F);
    rs_turn turn = {rs_scale(x, scale), rs_scale(y, scale), rs_scale(z, scale), 1};
    if (rs_dot(turn.x, rs_cross(turn.y, turn.z)) < 0) turn.side = -1;
    return turn;
}

/* By the inverse transpose, which is the cofactors over the determinant. A normal that has no
 * direction left becomes zero, as a file's own may be. */
RS_SHARED rs_vec3 rs_skin_normal(const rs_turn *turn, rs_vec3 normal) {
    const rs_vec3 turned = rs_v3(rs_dot(rs_cross(turn->y, turn->z), normal),
                                 rs_dot(rs_cross(turn->z, turn->x), normal),
                                 rs_dot(rs_cross(turn->x, turn->y), normal));
    return rs_normalize_or(rs_scale(turned, turn->side), rs_splat(0));
}

RS_SHARED rs_vec4 rs_skin_tangent(const rs_turn *turn, rs_vec3 tangent, float side) {
    const rs_vec3 turned =
        rs_v3(rs_dot(turn->x, tangent), rs_dot(turn->y, tangent), rs_dot(turn->z, tangent));
    return rs_extend(rs_normalize_or(turned, rs_splat(0)), side * turn->side);
}

#endif
