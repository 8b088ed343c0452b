#include "census_jobs.h"
