#define RS_CAMERAS RS_ANY_CAMERAS
#include "kernels/rop/transmission_jobs.h"
