#include "kernels/core/upload.h"
