#define RS_CAMERAS RS_LENSES
#include "kernels/geometry/groups.cu"
