#include "kernels/tensor/texture_jobs.h"
