#include "kernels/raster/medium.cuh"
