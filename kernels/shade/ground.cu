#define RS_CAMERAS RS_ANY_CAMERAS
#include "kernels/shade/ground_jobs.h"
