#define RS_CAMERAS RS_ANY_CAMERAS
#include "kernels/shade/flow_jobs.h"
