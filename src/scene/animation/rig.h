/* What animations move: the nodes, skins, morph weights and other parameters of all of a scene's
 * files. */
#ifndef RS_SCENE_ANIMATION_RIG_H
#define RS_SCENE_ANIMATION_RIG_H

#include "base/memory.h"
#include "kernels/geometry/deform.h"
#include "scene/animation/parameters.h"
#include "scene/transform.h"

typedef enum rs_property {
    RS_TRANSLATION,
    RS_ROTATION,
    RS_SCALE,
    RS_WEIGHTS,
    RS_VISIBILITY,
    RS_PARAMETERS
} rs_property;
typedef enum rs_interpolation { RS_LINEAR, RS_STEP, RS_CUBIC } rs_interpolation;

typedef struct rs_trs {
    double values[3][4]; /* by rs_property */
} rs_trs;

#define RS_IDENTITY_TRS ((rs_trs){{{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}})

static inline rs_transform rs_transform_of_trs(const rs_trs *trs) {
    return rs_transform_compose(trs->values[RS_TRANSLATION], trs->values[RS_ROTATION],
                                trs->values[RS_SCALE]);
}

typedef struct rs_rig_node {
    size_t parent; /* counted from 1, and before this node; 0 for a root */
    bool moves;    /* or is shown or hidden, in some animation, by itself or with an ancestor */
    bool hidden_at_rest; /* by itself */
    bool hidden;         /* now, by itself or with an ancestor */
    bool has_matrix;
    rs_transform matrix; /* in place of `rest` and `now` */
    rs_trs rest, now;
    rs_transform world; /* within its file, now */
} rs_rig_node;

/* The keys of one property. All are finite, and times never fall. */
typedef struct rs_channel {
    rs_property property;
    rs_interpolation interpolation;
    size_t target;         /* a node, a set of parameters, or the first of `width` weights */
    uint32_t first_number; /* within that set */
    uint32_t key_count, width;
    float *times;
    float *values; /* `width` to a key; cubic keys have an in-tangent, a value and an out-tangent */
} rs_channel;

typedef struct rs_animation {
    rs_animation_info info;
    size_t first_channel, channel_count;
} rs_animation;

typedef struct rs_parameter_set {
    rs_parameters rest, now;
    double scale; /* how many times larger the scene has been made since it was read */
} rs_parameter_set;

typedef struct rs_bone {
    size_t node;
    rs_transform inverse_bind;
} rs_bone;

/* A skin's vertices are posed in a space of its own. That is centred on its first joint, so that
 * floats serve far from the origin, and is mirrored if that joint is, so that faces keep their
 * sides. */
typedef struct rs_skin {
    size_t first_bone, bone_count; /* at least one */
    rs_transform space;            /* within its file, now */
} rs_skin;

typedef enum rs_follower {
    RS_FOLLOWER_INSTANCE,
    RS_FOLLOWER_SKINNED, /* an instance too, which follows a skin's space */
    RS_FOLLOWER_LIGHT,
    RS_FOLLOWER_CAMERA
} rs_follower;

/* Keeps something of the scene at `outer` times its leader's transform times `inner`. */
typedef struct rs_binding {
    rs_follower follower;
    size_t index;  /* in the scene's list of those */
    size_t leader; /* a node or a skin */
    rs_transform outer, inner;
    size_t shown_with; /* the node whose visibility it has, counted from 1; or 0 */
    size_t parameters; /* the set of a light or a camera, counted from 1; or 0 */
} rs_binding;

typedef struct rs_material_binding {
    rs_material material; /* none once the caller has set it */
    rs_material_field field;
    size_t parameters; /* a set */
} rs_material_binding;

typedef struct rs_rig {
    RS_LIST(rs_rig_node) nodes;
    RS_LIST(rs_skin) skins;
    RS_LIST(rs_bone) bones;
    RS_LIST(rs_joint) joints; /* for each bone, from the mesh to its skin's space, now */
    RS_LIST(float) rest_weights, weights;
    RS_LIST(rs_channel) channels;
    RS_LIST(rs_animation) animations;
    RS_LIST(rs_parameter_set) parameter_sets;
    RS_LIST(rs_binding) bindings;
    RS_LIST(rs_material_binding) material_bindings;

    const rs_animation *playing; /* NULL at rest */
    double seconds;
    uint64_t revision; /* of the pose */
} rs_rig;

void rs_rig_free(rs_rig *rig);

/* Sets the channel's target to its value at a time. */
void rs_channel_apply(const rs_channel *channel, double seconds, rs_rig *rig);

/* Sets all that the comments above call "now", and `weights`. */
void rs_rig_evaluate(rs_rig *rig);

/* Where a binding has its follower now. It is always finite. */
rs_transform rs_binding_place(const rs_rig *rig, const rs_binding *binding);

#endif
