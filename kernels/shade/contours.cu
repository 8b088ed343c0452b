#define RS_CAMERAS RS_ANY_CAMERAS
#include "kernels/shade/contour_jobs.h"
