#include "geometry/normal_jobs.h"
