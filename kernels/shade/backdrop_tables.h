#ifndef RS_SHADE_BACKDROP_TABLES_H
#define RS_SHADE_BACKDROP_TABLES_H

#include "vector.h"

/* All zero when there is none. */
typedef struct rs_backdrop_tables {
    const rs_vec4 *texels;
} rs_backdrop_tables;

#endif
