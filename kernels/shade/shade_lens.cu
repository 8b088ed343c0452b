#define RS_CAMERAS RS_LENSES
#include "kernels/shade/shade.cu"
