#define RS_CAMERAS RS_LENSES
#include "kernels/geometry/overflow.cu"
