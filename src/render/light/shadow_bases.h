/* Fitting a light's base maps to the scene's box. They do not depend on the view. */
#ifndef RS_RENDER_LIGHT_SHADOW_BASES_H
#define RS_RENDER_LIGHT_SHADOW_BASES_H

#include "kernels/light/shadow_cascades.h"
#include "scene/bounds.h"

/* Whether a light's base maps are the faces of a cube, each half as wide as other maps. */
bool rs_shadow_is_cube(const rs_light_desc *light);

/* `side` is a map's width in texels, a power of two. A light that reaches nothing has no maps. */
rs_shadow_light rs_shadow_fit_bases(const rs_light_desc *light, const rs_box *bounds, uint32_t side,
                                    uint32_t cascades);

#endif
