#include "census.h"
#include "job.h"

RS_JOB(count_seed, rs_frame)
RS_JOB(count_share, rs_frame)
