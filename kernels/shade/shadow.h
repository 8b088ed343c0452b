#ifndef RS_SHADE_SHADOW_H
#define RS_SHADE_SHADOW_H

#include "frame.h"

RS_SHARED bool rs_casts_shadows(const rs_frame *frame) {
    (void)frame;
    return false;
}

/* The share of a light that reaches a point, which is given from the eye. `face_normal` is the
 * flat triangle's, of unit length, on either side. */
RS_SHARED float rs_light_reaching(const rs_frame *frame, uint32_t light, rs_vec3 position,
                                  rs_vec3 face_normal) {
    (void)frame, (void)light, (void)position, (void)face_normal;
    return 1;
}

#endif
