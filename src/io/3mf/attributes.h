/* The values of XML attributes, in 3MF's simple types. An error quotes the attribute. */
#ifndef RS_IO_3MF_ATTRIBUTES_H
#define RS_IO_3MF_ATTRIBUTES_H

#include "io/common/text.h"

typedef struct rs_xml_tag {
    const char **attributes; /* names alternate with values, up to a NULL */
    rs_error *err;
} rs_xml_tag;

static inline rs_text rs_xml_text(const char *string) {
    return (rs_text){string, string + strlen(string)};
}

/* For a missing attribute, the first is NULL and the second empty. Both are terminated. */
const char *rs_xml_attribute(const char **attributes, const char *name);
rs_text rs_xml_words(const rs_xml_tag *tag, const char *name);

/* Fails with what the attribute is, and what it must be. */
bool rs_xml_refuse(const rs_xml_tag *tag, const char *name, const char *expected);

bool rs_xml_numbers(const rs_xml_tag *tag, const char *name, double *values,
                    size_t count);                                          /* 1 or 12 */
bool rs_xml_color(const rs_xml_tag *tag, const char *name, float color[4]); /* to linear RGBA */
bool rs_xml_index(const rs_xml_tag *tag, const char *name, uint32_t *index);

/* Leaves `index` as it is if the attribute is missing or empty. */
bool rs_xml_optional_index(const rs_xml_tag *tag, const char *name, uint32_t *index);

/* Consumes the next index of a list. */
bool rs_xml_take_index(rs_text *text, uint32_t *index);

#endif
