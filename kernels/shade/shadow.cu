#include "shade/shadow_jobs.h"
