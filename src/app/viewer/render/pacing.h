/* When to draw a frame, and how coarsely. Times are milliseconds. */
#ifndef RASTRUM_VIEWER_RENDER_PACING_H
#define RASTRUM_VIEWER_RENDER_PACING_H

#include <stdbool.h>
#include <stdint.h>

/* Whether a frame is due. If so `*due` moves on, with no drift, and no rush after a stall. */
bool pacing_is_due(double *due, double now, double period);

/* A draft has one sample for each square of `downscale` pixels a side; 0 is a full frame. Given the
 * last frame's cost, this returns the downscale factor that keeps motion fluid. */
uint32_t pacing_downscale(uint32_t last, double last_ms);

#endif
