#include "kernels/rop/transmission_jobs.h"
