/* Image files to environments. */
#ifndef RS_IO_IMAGE_ENVIRONMENT_READ_H
#define RS_IO_IMAGE_ENVIRONMENT_READ_H

#include "base/file.h"

/* Radiance or OpenEXR, as the content says. `path` is for messages. */
rs_environment *rs_read_environment(rs_bytes file, const char *path, rs_error *err);

#endif
