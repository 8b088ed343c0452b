#include "kernels/splat/setup_jobs.h"
