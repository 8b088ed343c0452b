#define RS_CAMERAS RS_ANY_CAMERAS
#include "kernels/profile/statistics_jobs.h"
