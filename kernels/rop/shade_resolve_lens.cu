#define RS_CAMERAS RS_LENSES
#include "kernels/rop/shade_resolve.cu"
