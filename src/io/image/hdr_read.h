/* Radiance pictures. */
#ifndef RS_IO_IMAGE_HDR_READ_H
#define RS_IO_IMAGE_HDR_READ_H

#include "base/file.h"

rs_environment *rs_read_hdr(rs_bytes file, rs_error *err);

#endif
