#define RS_CAMERAS RS_ANY_CAMERAS
#include "kernels/light/shadow_jobs.h"
