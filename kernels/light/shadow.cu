#include "kernels/light/shadow_jobs.h"
