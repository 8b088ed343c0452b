#include "shade/backdrop_jobs.h"
