/* Counting a frame's work by instance, light and pixel. */
#ifndef RS_RENDER_COST_COUNTERS_H
#define RS_RENDER_COST_COUNTERS_H

#include "kernels/profile/cost_tables.h"
#include "render/arena.h"
#include "render/frame.h"

/* Lays out zeroed tables in `arena`, with `heat` entries in the heat map. */
bool rs_cost_tables_create(rs_cost_tables *tables, rs_arena *arena, rs_allocator *allocator,
                           const rs_scene *scene, size_t heat, rs_error *err);

/* Adds a run of the picture, or of shadow maps, that has just been enqueued and whose queues did
 * not overflow. */
bool rs_charge_run(rs_device *device, const rs_cost_tables *tables, const rs_frame *frame,
                   bool shadows, rs_error *err);

#endif
