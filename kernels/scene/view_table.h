/* The views of one run, as the device knows them. Passes that draw them at another size, or fit
 * something to them, read this. */
#ifndef RS_SCENE_VIEW_TABLE_H
#define RS_SCENE_VIEW_TABLE_H

#include "kernels/core/bounds.h"
#include "kernels/scene/projection.h"

typedef struct rs_view_table {
    uint32_t count, views_per_world; /* the latter is at least `count` if they see one world */
    rs_view_volume volume;
    const rs_view_volume *volumes;     /* NULL if `volume` is the only one */
    rs_box bounds;                     /* of the scene */
    const rs_atomic_box *world_bounds; /* in its place, or NULL */
    uint64_t last_id;                  /* of the scene */
} rs_view_table;

RS_SHARED const rs_view_volume *rs_volume_in(const rs_view_table *views, uint32_t view) {
    return views->volumes ? &views->volumes[view] : &views->volume;
}

RS_SHARED uint32_t rs_world_count(const rs_view_table *views) {
    return (views->count - 1) / views->views_per_world + 1;
}

RS_SHARED rs_box rs_bounds_of_world(const rs_view_table *views, uint32_t world) {
    return views->world_bounds ? rs_read_box(&views->world_bounds[world]) : views->bounds;
}

/* The same view, in an image of another size. */
RS_SHARED rs_view_volume rs_resize_volume(const rs_view_volume *volume, uint32_t width,
                                          uint32_t height) {
    const double widening = (double)width * volume->height / ((double)height * volume->width);
    rs_view_volume resized = *volume;
    resized.width = width;
    resized.height = height;
    resized.stretch *= widening;
    resized.skew *= widening;
    return resized;
}

#endif
