/* The tree of records in an FBX file, text or binary. It is read in place and on demand. */
#ifndef RS_ASSIMP_FBX_RECORDS_H
#define RS_ASSIMP_FBX_RECORDS_H

#include "io/common/text.h"

/* Records that follow each other. */
typedef struct rs_fbx_list {
    rs_text rest;
    const char *file;  /* which a binary record's offsets count from */
    size_t field_size; /* of those offsets; 0 in a text file */
} rs_fbx_list;

typedef struct rs_fbx_record {
    rs_text name, values;
    rs_fbx_list children;
} rs_fbx_record;

typedef struct rs_fbx_value {
    rs_text text; /* of a string */
    double number;
    int64_t id; /* a whole number, with all its digits */
} rs_fbx_value;

rs_fbx_list rs_fbx_open(rs_bytes file);

/* Consumes a record. False at the end, and at one that is damaged. */
bool rs_fbx_next(rs_fbx_list *list, rs_fbx_record *record);

/* The first record with the name, or else an empty one. */
rs_fbx_record rs_fbx_find(rs_fbx_list list, const char *name);

/* The record's first `count` values. Those that it lacks are zeroed. */
void rs_fbx_values(const rs_fbx_record *record, rs_fbx_value *values, size_t count);

#endif
