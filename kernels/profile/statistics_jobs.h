#include "kernels/core/job.h"
#include "kernels/profile/statistics.h"

RS_JOB(count_root, rs_statistics_args)
RS_JOB(count_share, rs_statistics_args)
