#include "kernels/geometry/vertex_update_jobs.h"
