#define RS_CAMERAS RS_ANY_CAMERAS
#include "kernels/flow/flow_jobs.h"
