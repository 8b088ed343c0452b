#include "kernels/light/environment_jobs.h"
