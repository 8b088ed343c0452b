#include "kernels/core/job.h"
#include "kernels/profile/costs.h"

RS_JOB(clear_costs, rs_cost_tables)
RS_JOB(charge_clusters, rs_cost_args)
RS_JOB(charge_pixel, rs_cost_args)
RS_JOB(charge_blended, rs_cost_args)
