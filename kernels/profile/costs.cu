#define RS_CAMERAS RS_ANY_CAMERAS
#include "kernels/profile/cost_jobs.h"
