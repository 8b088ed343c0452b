#include "kernels/geometry/view_jobs.h"
