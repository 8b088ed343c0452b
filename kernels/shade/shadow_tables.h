#ifndef RS_SHADE_SHADOW_TABLES_H
#define RS_SHADE_SHADOW_TABLES_H

#include "vector.h"

/* All zero when there is none. */
typedef struct rs_shadow_tables {
    const rs_vec4 *texels;
} rs_shadow_tables;

#endif
