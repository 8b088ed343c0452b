#include "kernels/tensor/interpolate_jobs.h"
