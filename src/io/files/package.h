/* The ZIP archive of a 3MF or SOG file. Members are called parts (Open Packaging Conventions). */
#ifndef RS_IO_FILES_PACKAGE_H
#define RS_IO_FILES_PACKAGE_H

#include "io/common/names.h"
#include "io/reader.h"

typedef struct rs_package {
    const rs_reader *reader;
    struct zip *archive;
    rs_names names;            /* numbers the parts */
    RS_LIST(uint64_t) members; /* the archive's index of each part */
    uint64_t unpacked;         /* bytes so far */
} rs_package;

/* The package is to be closed even after a failure. `format` is a name for messages. */
bool rs_package_open(rs_package *package, const rs_reader *reader, const char *format);
void rs_package_close(rs_package *package);

/* Names match in any letter case, percent-encoded or not. A missing part is RS_ERR_FORMAT. */
bool rs_package_find(const rs_package *package, const char *name, uint32_t *part, rs_error *err);
const char *rs_package_name(const rs_package *package, uint32_t part);

/* Unpacks a part whole. The caller frees the bytes, even after a failure. */
bool rs_package_read(rs_package *package, uint32_t part, rs_bytes *bytes, rs_error *err);

/* The same by blocks, until `size` is 0. The caller closes the part with zip_fclose. */
enum { RS_PACKAGE_BLOCK = 1 << 18 };
struct zip_file *rs_package_open_part(const rs_package *package, uint32_t part, rs_error *err);
bool rs_package_unpack_block(rs_package *package, struct zip_file *file, void *block, size_t *size,
                             rs_error *err);

#endif
