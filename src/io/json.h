/* JSON text to Jansson's values. */
#ifndef RS_IO_JSON_H
#define RS_IO_JSON_H

#include <jansson.h>

#include "base/file.h"

/* json_loadb, made safe against a lack of memory: that is then `err`, and `problem` is void. Other
 * failures are left to the caller to describe, with `err` cleared. */
json_t *rs_json_parse(rs_bytes text, size_t flags, json_error_t *problem, rs_error *err);

/* The same for a file that a person may have typed, with every failure described. */
json_t *rs_json_parse_typed(rs_bytes file, rs_error *err);

#endif
