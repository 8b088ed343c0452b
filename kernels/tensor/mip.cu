#include "kernels/tensor/mip_jobs.h"
