/* The lighting inputs of a frame, other than the scene's punctual lights. */
#ifndef RS_LIGHT_LIGHTING_H
#define RS_LIGHT_LIGHTING_H

#include "kernels/light/ao_map.h"
#include "kernels/light/environment_tables.h"
#include "kernels/light/light_grid.h"
#include "kernels/light/shadow_tables.h"
#include "kernels/light/transmission_tables.h"

typedef struct rs_lighting_tables {
    rs_environment_tables environment;
    rs_shadow_tables shadows;
    rs_sky_shadow_tables sky_shadows;
    rs_transmission_buffer transmission;
    rs_ao_map ao;
    rs_light_grid light_grid;
    rs_vec4 *light_positions; /* [view][light], from the eye */
} rs_lighting_tables;

#endif
