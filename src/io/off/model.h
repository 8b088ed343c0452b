/* The state of the OFF reader. */
#ifndef RS_IO_OFF_MODEL_H
#define RS_IO_OFF_MODEL_H

#include "io/common/raw_mesh.h"

/* Until its range is known, a colour is as written, and its fourth number is its notation. */
typedef enum rs_off_notation {
    RS_OFF_INTEGERS,
    RS_OFF_DECIMALS,
    RS_OFF_NO_COLOR,
    RS_OFF_NOTATIONS
} rs_off_notation;

typedef struct rs_off_color {
    float rgb[3], notation;
} rs_off_color;

/* The faces of one topology. */
typedef struct rs_off_primitives {
    RS_LIST(uint32_t) indices;    /* three to a primitive */
    RS_LIST(rs_off_color) colors; /* one to a primitive, or none */
} rs_off_primitives;

typedef struct rs_off_model {
    const rs_reader *reader;
    rs_raw_mesh vertices; /* without indices */
    rs_off_primitives primitives[RS_POINTS + 1];
} rs_off_model;

/* Leaves every colour as linear RGBA. */
bool rs_off_parse(rs_off_model *model);

#endif
