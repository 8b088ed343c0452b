#include "kernels/light/light_grid_jobs.h"
