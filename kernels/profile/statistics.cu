#include "kernels/profile/statistics_jobs.h"
