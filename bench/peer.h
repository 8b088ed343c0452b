/* What the rasterizers that rastrum is compared with have in common. */
#ifndef RS_BENCH_PEER_H
#define RS_BENCH_PEER_H

#include "scene/scene.h"

/* A resolved view's size, seen from `count` perspective cameras. Materials are ignored. */
typedef struct peer_frame {
    const rs_scene *scene;
    const rs_view *view;
    const rs_camera *cameras;
    uint32_t count;
} peer_frame;

typedef struct peer_driver {
    const char *name;
    uint32_t subpixels; /* steps to a pixel, that it snaps vertices to */
    bool culls;         /* back faces, unless the view says RS_CULL_NONE */

    bool (*load)(void *self, const peer_frame *frame, rs_error *err); /* in place of the last */
    bool (*draw)(void *self, double *ms, rs_error *err);              /* clears, and waits */

    /* One image after another, top row first. A pixel holds 0, or the number from 1 of a triangle
     * among those of all instances in order. */
    bool (*read)(void *self, uint32_t *numbers, rs_error *err);
} peer_driver;

/* Y points down, and z / w is depth_scale / distance - depth_offset. */
rs_transform peer_world_to_clip(const rs_view *view, const rs_camera *camera, double depth_scale,
                                double depth_offset);

/* Turns such numbers into the layout of RS_OUTPUT_IDS. */
bool peer_find_ids(const rs_scene *scene, const uint32_t *numbers, size_t pixels, int32_t (*ids)[2],
                   rs_error *err);

#endif
