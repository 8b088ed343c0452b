/* What a download or a clone leaves under the name of the file that was wanted. */
#ifndef RS_IO_STAND_IN_H
#define RS_IO_STAND_IN_H

#include "base/file.h"

/* What the file is and what to do about it, or NULL if it is no known stand-in. */
const char *rs_describe_stand_in(rs_bytes file);

/* ZIP or gzip. That is a mistake only for some formats: 3MF is a ZIP. */
bool rs_is_archive(rs_bytes file);

#endif
