#include "kernels/geometry/worlds/subject_jobs.h"
