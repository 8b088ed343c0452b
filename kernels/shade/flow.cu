#include "kernels/shade/flow_jobs.h"
