/* Text as Windows shells and editors save it. */
#ifndef RS_IO_FILES_UTF16_H
#define RS_IO_FILES_UTF16_H

#include "base/file.h"

bool rs_has_utf16_mark(rs_bytes file);

/* Replaces a file that starts with UTF-16's byte order mark by the same text in UTF-8. Any other
 * file stays as it is. */
bool rs_decode_utf16(rs_bytes *file, rs_error *err);

#endif
