#include "kernels/geometry/worlds/mesh_jobs.h"
