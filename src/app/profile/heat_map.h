/* The estimated cost of each pixel, as a picture. */
#ifndef RASTRUM_APP_PROFILE_HEAT_MAP_H
#define RASTRUM_APP_PROFILE_HEAT_MAP_H

#include "rastrum.h"

enum { HEAT_STOPS = 6 };

/* sRGB colours at even steps, from no cost to the top of the scale. */
extern const uint8_t heat_colors[HEAT_STOPS][3];

/* RGBA bytes, which the caller frees, or NULL if memory is exhausted. The scale is linear up to
 * `top_ms`, which all but a few pixels stay under. */
uint8_t *heat_map_paint(const rs_costs *costs, double *top_ms);

/* Reports its failure. */
bool heat_map_save(const rs_costs *costs, const char *path);

/* For rs_buffer_save: RGBA bytes of the costs' size. */
static inline rs_buffer picture_buffer(const rs_costs *costs, const uint8_t *rgba) {
    return (rs_buffer){rgba, (size_t)costs->width * costs->height * 4, costs->width,
                       .height = costs->height};
}

#endif
