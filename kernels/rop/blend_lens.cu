#define RS_CAMERAS RS_LENSES
#include "kernels/rop/blend.cu"
