/* The files that the loading benchmark reads, written on all cores. */
#ifndef RS_BENCH_LOAD_INPUTS_H
#define RS_BENCH_LOAD_INPUTS_H

#include "base/error.h"

/* The first four hold the dense sphere's positions and triangles, and no normals. */
typedef enum input_kind {
    INPUT_GLB,
    INPUT_PLY,
    INPUT_STL,
    INPUT_OBJ,
    INPUT_NODES,
    INPUT_LAS,
    INPUT_SPLATS
} input_kind;

typedef struct input {
    input_kind kind;
    double count; /* roughly, of triangles, nodes, points or splats */
    char path[1024];
} input;

input input_in(const char *folder, input_kind kind, double count);
const char *input_name(input_kind kind);
bool input_write(const input *file, rs_error *err);

#endif
