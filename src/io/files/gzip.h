/* Models that are compressed with gzip (RFC 1952). */
#ifndef RS_IO_FILES_GZIP_H
#define RS_IO_FILES_GZIP_H

#include "base/file.h"

/* The length of a path without its ".gz", if it has that. */
size_t rs_length_without_gz(const char *path);

/* Replaces a gzip file by its contents. Any other file stays as it is, since browsers unpack a
 * download and keep its name. */
bool rs_gunzip(rs_bytes *file, rs_error *err);

#endif
