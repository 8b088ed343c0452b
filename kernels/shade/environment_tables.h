#ifndef RS_SHADE_ENVIRONMENT_TABLES_H
#define RS_SHADE_ENVIRONMENT_TABLES_H

#include "vector.h"

/* All zero when there is none. */
typedef struct rs_environment_tables {
    const rs_vec4 *texels;
} rs_environment_tables;

#endif
