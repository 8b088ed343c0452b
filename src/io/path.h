/* References to files, as written on another machine. */
#ifndef RS_IO_PATH_H
#define RS_IO_PATH_H

#include "io/reader.h"

/* rs_reader_open, for a reference that may have backslashes, another letter case than the file, or
 * leading folders that did not travel with it: "C:\art\Maps\Wood.PNG" finds maps/wood.png, or else
 * wood.png, beside the referring file. An exact match wins. `err` is not NULL. */
bool rs_reader_search(const rs_reader *reader, const char *reference, rs_bytes *file, char **path,
                      rs_error *err);

#endif
