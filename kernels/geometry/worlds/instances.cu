#include "kernels/geometry/worlds/instance_jobs.h"
