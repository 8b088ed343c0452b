#define RS_CAMERAS RS_ANY_CAMERAS
#include "kernels/splat/setup_jobs.h"
