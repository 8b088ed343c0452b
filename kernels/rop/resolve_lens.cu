#define RS_CAMERAS RS_LENSES
#include "kernels/rop/resolve.cu"
