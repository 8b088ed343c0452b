#include "geometry/pose_jobs.h"
