/* A skinned vertex is a convex combination of its positions under each of its joints. So the
 * joints' boxes, once transformed, bound the mesh without reading its vertices. */
#include "scene/animation/deformer.h"

#include <stdlib.h>

void rs_deformer_free(rs_deformer *deformer) {
    if (!deformer) return;
    for (int i = 0; i < RS_MORPH_COUNT; i++) {
        free((void *)deformer->shape.morphs[i].starts);
        free((void *)deformer->shape.morphs[i].displacements);
    }
    free((void *)deformer->shape.influences);
    free(deformer->joint_boxes);
    free(deformer->target_boxes);
    free(deformer);
}

static rs_dvec3 widen(rs_vec3 v) {
    return (rs_dvec3){v.x, v.y, v.z};
}

static rs_vec3 stored_position(const rs_mesh_data *mesh, size_t vertex) {
    const float *p = mesh->positions + 3 * vertex;
    return rs_v3(p[0], p[1], p[2]);
}

static uint32_t box_count(const rs_deformer *deformer) {
    return deformer->joint_count ? deformer->joint_count : 1;
}

bool rs_deformer_measure(const rs_mesh_data *mesh, rs_error *err) {
    rs_deformer *deformer = mesh->deformer;
    const rs_deformation *shape = &deformer->shape;
    deformer->joint_boxes = rs_alloc(box_count(deformer), sizeof(rs_box), err);
    deformer->target_boxes = rs_alloc(deformer->target_count, sizeof(rs_box), err);
    if (!deformer->joint_boxes || !deformer->target_boxes) return false;

    for (uint32_t i = 0; i < box_count(deformer); i++) deformer->joint_boxes[i] = RS_EMPTY_BOX;
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        const rs_dvec3 position = widen(stored_position(mesh, vertex));
        if (!deformer->joint_count) rs_box_add(deformer->joint_boxes, position);
        for (uint32_t i = 0; i < shape->influence_count; i++) {
            const rs_influence *next = &shape->influences[vertex * shape->influence_count + i];
            if (next->weight > 0) rs_box_add(&deformer->joint_boxes[next->joint], position);
        }
    }
    const rs_morphs *morphs = &shape->morphs[RS_MORPH_POSITION];
    for (uint32_t i = 0; morphs->starts && i < morphs->starts[mesh->vertex_count]; i++)
        rs_box_add(&deformer->target_boxes[morphs->displacements[i].target],
                   widen(morphs->displacements[i].offset));
    return true;
}

/* Holds what all targets together add to any vertex. */
static rs_box morph_box(const rs_deformer *deformer, const rs_rig *rig) {
    rs_box sum = {{0}, {0}};
    for (uint32_t i = 0; i < deformer->target_count; i++) {
        const double weight = rig->weights.items[deformer->shape.first_weight + i];
        const rs_box *box = &deformer->target_boxes[i];
        for (int axis = 0; axis < 3; axis++) {
            sum.low[axis] += weight * (weight < 0 ? box->high : box->low)[axis];
            sum.high[axis] += weight * (weight < 0 ? box->low : box->high)[axis];
        }
    }
    return sum;
}

/* Adds the transformed sum of two boxes, widened by `rounding` times the size of its terms. */
static void add_transformed_box(rs_box *bounds, const rs_joint *joint, const rs_box *stored,
                                const rs_box *morphed, double rounding) {
    for (int row = 0; row < 3; row++) {
        const rs_vec4 r = joint->rows[row];
        const double factors[3] = {r.x, r.y, r.z};
        double center = r.w, extent = rounding * fabs(center);
        for (int i = 0; i < 3; i++) {
            const double low = stored->low[i] + morphed->low[i];
            const double high = stored->high[i] + morphed->high[i];
            center += factors[i] * (low + high) / 2;
            extent += fabs(factors[i]) * ((high - low) / 2 + rounding * (fabs(low) + fabs(high)));
        }
        bounds->low[row] = fmin(bounds->low[row], fmax(center - extent, -RS_MAX_POSED_COORDINATE));
        bounds->high[row] = fmax(bounds->high[row], fmin(center + extent, RS_MAX_POSED_COORDINATE));
    }
}

void rs_deformer_follow(rs_deformer *deformer, const rs_rig *rig) {
    static const rs_joint identity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    const rs_deformation *shape = &deformer->shape;
    const rs_box morphed = morph_box(deformer, rig);
    /* The device rounds about once for each term of a vertex. */
    const double rounding = 0x1p-22 * (4.0 + shape->influence_count + deformer->target_count);
    deformer->bounds =
        (rs_box){{RS_MAX_POSED_COORDINATE, RS_MAX_POSED_COORDINATE, RS_MAX_POSED_COORDINATE},
                 {-RS_MAX_POSED_COORDINATE, -RS_MAX_POSED_COORDINATE, -RS_MAX_POSED_COORDINATE}};
    for (uint32_t i = 0; i < box_count(deformer); i++) {
        const rs_box *stored = &deformer->joint_boxes[i];
        const rs_joint *joint =
            deformer->joint_count ? &rig->joints.items[shape->first_joint + i] : &identity;
        if (stored->low[0] <= stored->high[0])
            add_transformed_box(&deformer->bounds, joint, stored, &morphed, rounding);
    }
}

rs_dvec3 rs_posed_position(const rs_scene *scene, const rs_mesh_data *mesh, uint32_t vertex) {
    const rs_vec3 stored = stored_position(mesh, vertex);
    if (!mesh->deformer) return widen(stored);
    const rs_deformation *shape = &mesh->deformer->shape;
    const rs_pose pose = {scene->rig.joints.items, scene->rig.weights.items};
    const rs_joint skin = rs_blend_joints(shape, pose, vertex);
    return widen(rs_skin_position(&skin, rs_morph(shape, pose, RS_MORPH_POSITION, vertex, stored)));
}
