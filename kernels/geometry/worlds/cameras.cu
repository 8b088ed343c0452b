#include "kernels/geometry/worlds/camera_jobs.h"
