/* Output files that appear whole or not at all. */
#ifndef RS_IO_FILES_OUTPUT_FILE_H
#define RS_IO_FILES_OUTPUT_FILE_H

#include "base/file.h"

/* Writes `count` parts, one after another. A regular file is replaced in one step and keeps its
 * permissions, and a symbolic link to it stays a link. A device, a pipe or "-", which is standard
 * output, cannot be replaced and is written to directly. */
bool rs_write_file(const char *path, const rs_bytes *parts, size_t count, rs_error *err);

#endif
