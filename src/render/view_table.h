/* The views of a run in the back end's memory, for passes that place or resize them there. */
#ifndef RS_RENDER_VIEW_TABLE_H
#define RS_RENDER_VIEW_TABLE_H

#include "kernels/scene/view_table.h"
#include "render/context.h"

/* It starts zeroed, and ends with the release of its arena. */
typedef struct rs_run_views {
    rs_view_table table;
    const rs_atomic_box *subjects; /* with worlds and a ground under them: what that rests under */
    rs_arena arena;
    rs_view_volume *volumes;
    rs_projection *cameras, *resized_cameras;
} rs_run_views;

typedef RS_LIST(rs_view_volume) rs_volume_list;

/* Makes `camera` the resolved view's own: checked, fitted to its size, and placed if it was not. */
bool rs_view_look_from(rs_view *view, const rs_camera *camera, const rs_scene *scene,
                       const rs_resident *resident, rs_error *err);

/* Makes room for `count` views of the resident scene, whose `volumes` are the caller's to write. */
bool rs_run_views_reserve(rs_run_views *self, rs_context *context, uint32_t count, rs_error *err);

/* The same, for views that the host knows. */
bool rs_run_views_send(rs_run_views *self, rs_context *context, const rs_view_volume *volumes,
                       uint32_t count, rs_error *err);

/* Enqueues the pass that writes `cameras`. */
bool rs_run_views_project(const rs_run_views *self, rs_context *context, const rs_view *view,
                          rs_error *err);

/* Sets up a frame of one sample that draws the views and worlds of `frame` in at most `side` pixels
 * each way. It takes the place of the last such frame. */
bool rs_run_views_resize(const rs_run_views *self, rs_context *context, const rs_view *view,
                         const rs_frame *frame, uint32_t side, rs_frame *resized, rs_error *err);

#endif
