#include "geometry/reshape_jobs.h"
