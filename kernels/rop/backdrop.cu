#include "kernels/rop/backdrop_jobs.h"
