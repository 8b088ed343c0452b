/* The XML parts of a 3MF file. */
#ifndef RS_IO_3MF_XML_H
#define RS_IO_3MF_XML_H

#include "io/files/package.h"

/* Element and attribute names are "URI NAME", or "NAME" outside any namespace. Attributes alternate
 * with their values up to a NULL. A handler that fails has filled the reader's error. */
typedef struct rs_xml_handlers {
    bool (*start)(void *user, const char *name, const char **attributes);
    void (*end)(void *user);                                          /* optional */
    bool (*declare)(void *user, const char *prefix, const char *uri); /* optional */
} rs_xml_handlers;

/* Parses a part as it is unpacked. An error names the part and the line. */
bool rs_package_parse(rs_package *package, uint32_t part, const rs_xml_handlers *handlers,
                      void *user);

#endif
