#include "kernels/geometry/normal_jobs.h"
