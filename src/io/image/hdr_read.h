/* Radiance pictures. */
#ifndef RS_IO_IMAGE_HDR_READ_H
#define RS_IO_IMAGE_HDR_READ_H

#include "base/file.h"

/* `path` is for messages. */
rs_environment *rs_read_hdr(rs_bytes file, const char *path, rs_error *err);

#endif
