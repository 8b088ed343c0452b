#include "kernels/core/job.h"
#include "kernels/profile/statistics.h"

RS_JOB(count_seed, rs_frame)
RS_JOB(count_share, rs_frame)
