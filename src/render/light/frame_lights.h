/* The punctual lights of a frame: the scene's, and the view's sun or the studio's key. */
#ifndef RS_RENDER_LIGHT_FRAME_LIGHTS_H
#define RS_RENDER_LIGHT_FRAME_LIGHTS_H

#include "render/view_table.h"

typedef struct rs_frame_lights {
    const rs_scene *scene;
    size_t count;
    rs_light_desc extra; /* the last, if there are more than the scene has; else zero */
} rs_frame_lights;

/* Whether the studio's key becomes a directional light, which can cast shadows. */
bool rs_key_stands_apart(const rs_scene *scene, const rs_view *view);

/* For a resolved view, whose camera says where up is. */
rs_frame_lights rs_frame_lights_of(const rs_scene *scene, const rs_view *view);

static inline const rs_light_desc *rs_frame_light(const rs_frame_lights *lights, size_t index) {
    return index < lights->scene->lights.count ? &lights->scene->lights.items[index]
                                               : &lights->extra;
}

/* If there is an extra light, gives the frame a table in `arena` that has it. */
bool rs_frame_lights_attach(const rs_frame_lights *lights, rs_arena *arena, rs_context *context,
                            const rs_run_views *views, rs_frame *frame, rs_error *err);

#endif
