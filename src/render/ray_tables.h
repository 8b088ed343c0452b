/* The ray tables of a run's lenses. Views with the same lens and intrinsics share one, which then
 * lasts from frame to frame. */
#ifndef RS_RENDER_RAY_TABLES_H
#define RS_RENDER_RAY_TABLES_H

#include "render/arena.h"
#include "render/frame.h"

/* It starts zeroed, and ends with the release of its arena. */
typedef struct rs_ray_tables {
    rs_arena arena;
    bool reusable; /* it holds one table, which these describe */
    rs_view_volume volume;
    rs_target target;
} rs_ray_tables;

/* Whether two views have the same ray in view space at every pixel. */
bool rs_have_same_rays(const rs_view_volume *a, const rs_view_volume *b);

/* Gives the target of a frame with lenses its tables, and enqueues the jobs that fill them. */
bool rs_ray_tables_attach(rs_ray_tables *self, rs_allocator *allocator, rs_frame *frame,
                          rs_error *err);

#endif
