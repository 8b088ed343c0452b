/* A 3MF file's ZIP archive, whose members are called parts (Open Packaging Conventions). */
#ifndef RS_IO_3MF_PACKAGE_H
#define RS_IO_3MF_PACKAGE_H

#include "io/common/names.h"
#include "io/reader.h"

typedef struct rs_package {
    const rs_reader *reader;
    struct zip *archive;
    rs_names names;            /* numbers the parts */
    RS_LIST(uint64_t) members; /* the archive's index of each part */
    uint64_t unpacked;         /* bytes so far */
} rs_package;

/* Element and attribute names are "URI NAME", or "NAME" outside any namespace. Attributes alternate
 * with their values up to a NULL. A handler that fails has filled the reader's error. */
typedef struct rs_xml_handlers {
    bool (*start)(void *user, const char *name, const char **attributes);
    void (*end)(void *user);                                          /* optional */
    bool (*declare)(void *user, const char *prefix, const char *uri); /* optional */
} rs_xml_handlers;

/* The package is to be closed even after a failure. */
bool rs_package_open(rs_package *package, const rs_reader *reader);
void rs_package_close(rs_package *package);

/* Names match in any letter case, percent-encoded or not. A missing part is RS_ERR_FORMAT. */
bool rs_package_find(const rs_package *package, const char *name, uint32_t *part, rs_error *err);
const char *rs_package_name(const rs_package *package, uint32_t part);

/* Unpacks a part whole. The caller frees the bytes, even after a failure. */
bool rs_package_read(rs_package *package, uint32_t part, rs_bytes *bytes, rs_error *err);

/* Parses a part as it is unpacked. An error names the part and the line. */
bool rs_package_parse(rs_package *package, uint32_t part, const rs_xml_handlers *handlers,
                      void *user);

#endif
