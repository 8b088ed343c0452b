#include "kernels/tensor/edge_gradient_jobs.h"
