/* Where paths lead, whether or not their files exist yet. */
#ifndef RASTRUM_APP_UTIL_PATHS_H
#define RASTRUM_APP_UTIL_PATHS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* With its final slash, or "." for a bare name. */
const char *folder_of(const char *path, char folder[PATH_MAX]);

/* From the last dot of the name, or from the one before a final ".gz"; "" if it has none. */
const char *extension_of(const char *path);

/* As realpath, but any part may be missing, so it follows a dangling link too. A failure is left in
 * errno. */
bool resolve_path(const char *path, char resolved[PATH_MAX]);

/* A digest that all paths to one file share, until that file or its folder is made. It is 0 for a
 * character device, which any number of outputs may share. */
uint64_t file_identity(const char *path);

/* Whether two paths lead to the same file. */
bool same_file(const char *a, const char *b);

/* Whether `path` is spelt as `folder` or as something below it. `folder` has no final slash. */
bool is_within(const char *path, const char *folder);

/* Makes the folders up to the last slash of `path`. A failure is left in errno. */
bool make_folders_for(const char *path);

#endif
