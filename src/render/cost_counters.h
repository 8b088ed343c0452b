/* Counting a frame's work by instance, light and pixel. */
#ifndef RS_RENDER_COST_COUNTERS_H
#define RS_RENDER_COST_COUNTERS_H

#include "kernels/profile/cost_tables.h"
#include "render/context.h"

/* Lays out zeroed tables in `arena`, with `heat` entries in the heat map. */
bool rs_cost_tables_create(rs_cost_tables *tables, rs_arena *arena, rs_context *context,
                           const rs_scene *scene, size_t heat, rs_error *err);

/* Adds a run that has just been enqueued, and whose queues did not overflow, to context->costs. */
bool rs_charge_run(rs_context *context, rs_run_kind kind, const rs_frame *frame, rs_error *err);

#endif
