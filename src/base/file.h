/* Input files, in memory. */
#ifndef RS_BASE_FILE_H
#define RS_BASE_FILE_H

#include <sys/stat.h>

#include "base/error.h"

typedef struct rs_bytes {
    const uint8_t *data; /* not terminated */
    size_t size;
} rs_bytes;

/* Maps a regular file, or copies it if it is small; a folder, device or pipe is refused unopened.
 * The message names the path. */
bool rs_file_map(const char *path, rs_bytes *file, rs_error *err);
/* The same, with the status as of the open. Its st_mode is 0 if the file was not opened. */
bool rs_file_map_with_status(const char *path, rs_bytes *file, struct stat *status, rs_error *err);
void rs_file_unmap(rs_bytes *file); /* accepts a zeroed value */

/* Gives back the memory of `size` bytes from `offset` in `part`, which is a file or some of one.
 * They can still be read. */
void rs_file_release(rs_bytes part, size_t offset, size_t size);

#endif
