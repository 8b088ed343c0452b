/* References to files, as written on another machine. */
#ifndef RS_IO_FILES_PATH_H
#define RS_IO_FILES_PATH_H

#include "io/reader.h"

/* rs_reader_open, for a reference that may have backslashes, another letter case than the file, or
 * leading folders that did not travel with it: "C:\art\Maps\Wood.PNG" finds maps/wood.png, or else
 * wood.png, beside the referring file. An exact match wins. `err` is not NULL. */
bool rs_reader_search(const rs_reader *reader, const char *reference, rs_bytes *file, char **path,
                      rs_error *err);

/* The same for bytes that go to an image decoder and nowhere else, which may also come from the
 * conventional folders beside the model's. */
bool rs_reader_search_image(const rs_reader *reader, const char *reference, rs_bytes *file,
                            char **path, rs_error *err);

/* Either, by the flags of rs_sandbox_check, with the state that `err` describes. */
rs_reference_state rs_search_reference(const rs_reader *reader, const char *reference,
                                       unsigned flags, rs_bytes *file, char **path, rs_error *err);

/* Lists a file that is named but may not be needed, and the one that a search would find for it.
 * Nothing is opened. It fails only when memory runs out. */
bool rs_reader_mention(const rs_reader *reader, const char *reference);

#endif
