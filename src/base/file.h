/* Input files, in memory. Each is a private copy: reading a mapping of the file itself would raise
 * SIGBUS once another program had shortened it. */
#ifndef RS_BASE_FILE_H
#define RS_BASE_FILE_H

#include <sys/stat.h>

#include "base/progress.h"

typedef struct rs_bytes {
    const uint8_t *data; /* not terminated */
    size_t size;
} rs_bytes;

/* Reads a regular file whole; a folder, device or pipe is refused unopened. It is an error if the
 * file changes meanwhile. The message names the path. */
bool rs_file_read(const char *path, rs_bytes *file, rs_error *err);
void rs_file_free(rs_bytes *file); /* accepts a zeroed value */

/* Gives back the memory of a large file from `start` to `end`, which must not be read again. */
void rs_file_release(rs_bytes file, const void *start, const void *end);

typedef struct rs_file_place {
    int folder; /* a descriptor, as for openat() */
    const char *name;
    bool follow_link;
    const char *path; /* for messages */
} rs_file_place;

rs_file_place rs_file_at_path(const char *path);

/* rs_file_read as a step of a load. `status` is from before any byte was read, and its st_mode is 0
 * if nothing was found. */
bool rs_file_read_at(rs_file_place place, rs_progress progress, rs_bytes *file, struct stat *status,
                     rs_error *err);

#endif
