/* What the host knows of a mesh that a skin or morph targets deform. */
#ifndef RS_SCENE_ANIMATION_DEFORMER_H
#define RS_SCENE_ANIMATION_DEFORMER_H

#include "scene/box.h"
#include "scene/scene.h"

typedef struct rs_deformer {
    rs_deformation shape;               /* its arrays are owned */
    uint32_t joint_count, target_count; /* every index in `shape` is below these */
    rs_box *joint_boxes;  /* of the stored vertices that each joint moves; one without a skin */
    rs_box *target_boxes; /* of each target's displacements of positions, and zero */
    rs_box bounds;        /* holds the mesh as it is posed now */
} rs_deformer;

/* Whether some morph target changes the attribute. */
static inline bool rs_mesh_morphs(const rs_mesh_data *mesh, rs_morphed attribute) {
    return mesh->deformer && mesh->deformer->shape.morphs[attribute].starts;
}

void rs_deformer_free(rs_deformer *deformer); /* accepts NULL */

/* Makes the boxes of joints and targets, once the mesh and its `shape` are complete. */
bool rs_deformer_measure(const rs_mesh_data *mesh, rs_error *err);

/* Sets `bounds` from those boxes. */
void rs_deformer_follow(rs_deformer *deformer, const rs_rig *rig);

/* A vertex of any mesh, in its instances' space, just where the device draws it. */
rs_dvec3 rs_posed_position(const rs_scene *scene, const rs_mesh_data *mesh, uint32_t vertex);

#endif
