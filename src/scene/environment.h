/* An environment as the host holds it. */
#ifndef RS_SCENE_ENVIRONMENT_H
#define RS_SCENE_ENVIRONMENT_H

#include "base/error.h"

enum { RS_MAX_ENVIRONMENT_WIDTH = 16384, RS_MAX_ENVIRONMENT_HEIGHT = 8192 };

/* Radiance is clamped to this, so that sums of it stay finite. */
#define RS_MAX_RADIANCE 1e12F

struct rs_environment {
    uint32_t width, height;
    uint64_t identity; /* when it was made, since an address can be used again */
    float rgb[];
};

/* A black environment, for the caller to fill in. */
rs_environment *rs_environment_blank(uint32_t width, uint32_t height, rs_error *err);

#endif
