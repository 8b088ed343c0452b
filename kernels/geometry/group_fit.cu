#include "kernels/geometry/group_jobs.h"
