#include "kernels/tensor/rasterize_jobs.h"
