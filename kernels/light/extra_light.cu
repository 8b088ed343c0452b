#include "kernels/light/extra_light_jobs.h"
