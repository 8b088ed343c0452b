#include "kernels/light/sky_shadow_jobs.h"
