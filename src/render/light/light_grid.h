/* The grid by which shading skips the lights that are out of range. */
#ifndef RS_RENDER_LIGHT_LIGHT_GRID_H
#define RS_RENDER_LIGHT_LIGHT_GRID_H

#include "render/view_table.h"

/* Gives the frame a grid of its lights in `arena`, if enough of them have a range. */
bool rs_light_grid_attach(rs_arena *arena, rs_context *context, const rs_scene *scene,
                          const rs_run_views *views, rs_frame *frame, rs_error *err);

#endif
