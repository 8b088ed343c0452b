#include "kernels/tensor/adjacency_jobs.h"
