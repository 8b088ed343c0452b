/* The meshes to which the caller has given new vertices, in every scene that still exists. */
#ifndef RS_RENDER_SCENE_VERTEX_UPDATE_H
#define RS_RENDER_SCENE_VERTEX_UPDATE_H

#include "render/context.h"

typedef struct rs_scene_updates {
    rs_shared_state *shared; /* which also tells the scene from any other */
    rs_moved_meshes moved;   /* each is an rs_dynamic_mesh */
    bool changed;            /* since the scene was last made resident */
    bool has_spacings;       /* in the records of all its clouds */
} rs_scene_updates;

/* It starts zeroed. Its memory is apart from the resident scene's, so it survives any upload. */
typedef struct rs_vertex_updates {
    RS_LIST(rs_scene_updates) scenes; /* most recently used first */
    rs_arena staging;
} rs_vertex_updates;

/* As rs_renderer_set_vertices. The work does not depend on the rest of the scene. */
bool rs_vertex_updates_set(rs_vertex_updates *self, rs_allocator *allocator, const rs_scene *scene,
                           const rs_vertices_desc *desc, rs_error *err);

/* Makes a scene resident, with its new vertices. */
bool rs_vertex_updates_upload(rs_vertex_updates *self, rs_context *context, const rs_scene *scene,
                              rs_error *err);

/* After that, enqueues the passes that measure its clouds anew, if the view needs it. */
bool rs_vertex_updates_find_spacings(rs_vertex_updates *self, rs_context *context,
                                     const rs_scene *scene, const rs_view *view, rs_error *err);
void rs_vertex_updates_release(rs_vertex_updates *self, rs_allocator *allocator);

#endif
