#include "kernels/tensor/antialias_jobs.h"
