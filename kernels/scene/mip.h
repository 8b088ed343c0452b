/* Where the mip levels of an image lie: largest first, one after another. */
#ifndef RS_SCENE_MIP_H
#define RS_SCENE_MIP_H

#include "kernels/core/shared.h"

enum { RS_MAX_MIP_LEVELS = 15 }; /* of 16384 pixels */

RS_SHARED uint32_t rs_mip_size(uint32_t size, uint32_t level) {
    return size >> level ? size >> level : 1;
}

/* The texels before a level. */
RS_SHARED uint32_t rs_mip_offset(uint32_t width, uint32_t height, uint32_t level) {
    uint32_t texels = 0;
    for (uint32_t i = 0; i < level; i++) texels += rs_mip_size(width, i) * rs_mip_size(height, i);
    return texels;
}

#endif
