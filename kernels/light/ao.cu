#define RS_CAMERAS RS_ANY_CAMERAS
#include "kernels/light/ao_jobs.h"
