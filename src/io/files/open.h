/* Opens the files of a load, through the sandbox, and lists each for rs_scene_reference. */
#ifndef RS_IO_FILES_OPEN_H
#define RS_IO_FILES_OPEN_H

#include "io/reader.h"

size_t rs_folder_length(const char *path); /* with its last slash */
bool rs_is_url(const char *reference);

/* The path, to be freed, of what the file `from` refers to. */
char *rs_resolve_reference(const char *from, const char *reference, rs_error *err);

/* Whether `path` keeps to rs_load_options.confine. If it does not, and `reference` is not NULL, the
 * load will fail with the message in `err`. */
bool rs_check_confined(const rs_reader *reader, const char *reference, const char *path,
                       rs_error *err);

/* rs_reader_open, with the flags of rs_sandbox_check. Any state but RS_REFERENCE_READ is a failure.
 */
rs_reference_state rs_open_reference(const rs_reader *reader, const char *reference, unsigned flags,
                                     rs_bytes *file, char **path, rs_error *err);

/* Opens the file that the caller named, reader->path, wherever it leads. */
bool rs_open_named_file(rs_reader *reader);

#endif
