#define RS_CAMERAS RS_LENSES
#include "kernels/splat/blend.cu"
