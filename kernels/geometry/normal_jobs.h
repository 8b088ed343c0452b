/* The steps of normals.h, as jobs over one mesh. */
#ifndef RS_GEOMETRY_NORMAL_JOBS_H
#define RS_GEOMETRY_NORMAL_JOBS_H

#include "kernels/core/job.h"
#include "kernels/geometry/normals.h"

RS_JOB(measure_face, rs_normal_pass)
RS_JOB(generate_normals, rs_normal_pass)
RS_JOB(restore_normal, rs_normal_pass)
RS_JOB(turn_normals, rs_normal_pass)

#endif
