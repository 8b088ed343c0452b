/* A block of host memory. Its frames are finished when they return, so it orders nothing. */
#ifndef RS_DEVICE_CPU_BLOCK_H
#define RS_DEVICE_CPU_BLOCK_H

#include "device/device.h"

rs_block *rs_host_block_create(size_t bytes, rs_error *err);

#endif
