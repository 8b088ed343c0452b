/* What OBJ and MTL files have in common: statements, comments and names. */
#ifndef RS_IO_OBJ_SYNTAX_H
#define RS_IO_OBJ_SYNTAX_H

#include "io/common/text.h"

/* The next line, with those that backslashes join to it. Adds their number to `lines`. */
rs_text rs_obj_statement(rs_text *text, size_t *lines);

/* The start of a statement after `text.at`, which may be anywhere in a file; or the end. */
const char *rs_obj_statement_after(rs_text text);

/* Skips blanks, and returns whether anything but a comment follows. */
static inline bool rs_obj_has_more(rs_text *statement) {
    return rs_text_skip_blanks(statement) && *statement->at != '#';
}

/* The rest of a statement as one name, spaces and all, without quotes around it. Only a '#' that
 * stands alone starts a comment here, since 3ds Max writes names such as "Material #25". */
rs_text rs_obj_name(rs_text statement);

#endif
