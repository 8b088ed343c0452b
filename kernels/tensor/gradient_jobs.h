/* The last step of summing a gradient in fixed point. */
#ifndef RS_TENSOR_GRADIENT_JOBS_H
#define RS_TENSOR_GRADIENT_JOBS_H

#include "kernels/core/job.h"
#include "kernels/tensor/gradient.h"

RS_JOB(finish_sum, rs_gradient)

#endif
