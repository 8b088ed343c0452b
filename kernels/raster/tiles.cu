#include "kernels/raster/tiles.cuh"
