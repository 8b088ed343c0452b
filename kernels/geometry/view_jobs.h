/* Projections for views that only the device knows. */
#ifndef RS_GEOMETRY_VIEW_JOBS_H
#define RS_GEOMETRY_VIEW_JOBS_H

#include "kernels/core/job.h"
#include "kernels/scene/view_table.h"

/* An item is a view. */
typedef struct rs_project_args {
    rs_view_table views;
    uint32_t width, height;
    rs_projection *cameras;
} rs_project_args;

RS_SHARED void rs_make_projection(const rs_project_args *args, uint32_t view) {
    const rs_view_table *views = &args->views;
    const uint32_t world = view / views->views_per_world;
    const rs_view_volume volume =
        rs_resize_volume(rs_volume_in(views, view), args->width, args->height);
    const rs_box bounds = rs_bounds_of_world(views, world);
    rs_projection camera = rs_projection_of(&volume, &bounds, views->last_id);
    camera.world = world;
    args->cameras[view] = camera;
}

RS_JOB(make_projection, rs_project_args)

#endif
