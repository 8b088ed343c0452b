#include "kernels/geometry/pose_jobs.h"
