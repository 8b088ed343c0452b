#include "kernels/tensor/gradient_jobs.h"
