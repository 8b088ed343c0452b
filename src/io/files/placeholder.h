/* Detects placeholders that a download or a clone leaves under a file's name, such as a Git LFS
 * pointer or a web page. */
#ifndef RS_IO_FILES_PLACEHOLDER_H
#define RS_IO_FILES_PLACEHOLDER_H

#include "base/file.h"

/* Fails for a known placeholder, saying what it is and what to do about it. */
bool rs_check_not_placeholder(rs_bytes file, const char *path, rs_error *err);

/* ZIP or gzip. That is a mistake only for some formats: 3MF is a ZIP. */
bool rs_is_archive(rs_bytes file);

#endif
