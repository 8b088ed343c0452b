#include "shade/environment_jobs.h"
