/* The meshes to which the caller has given other vertices. */
#ifndef RS_RENDER_RESHAPE_H
#define RS_RENDER_RESHAPE_H

#include "render/context.h"

/* It starts zeroed. Its memory is apart from the resident scene's, so it survives a new upload. */
typedef struct rs_reshapes {
    RS_LIST(struct rs_reshaped *) meshes; /* by the scene's numbers; NULL for the untouched */
    rs_pool inbox;                        /* where vertices wait to be checked */
    const rs_scene *scene;                /* only compared */
    uint64_t identity, changes;           /* of the resident scene, when it was last followed */
} rs_reshapes;

/* As rs_renderer_set_vertices, after rs_reshapes_follow. */
bool rs_reshapes_set(rs_reshapes *self, rs_context *context, const rs_scene *scene,
                     const rs_vertices_desc *desc, rs_error *err);

/* Brings the resident scene's records and bounds in line, or lets go if it is another scene. */
bool rs_reshapes_follow(rs_reshapes *self, rs_context *context, const rs_scene *scene,
                        rs_error *err);
void rs_reshapes_release(rs_reshapes *self, rs_heap *heap);

#endif
