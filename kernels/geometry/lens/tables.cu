#include "kernels/geometry/lens/table_jobs.h"
