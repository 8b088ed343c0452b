/* Writes small FBX files, as text or binary. */
#ifndef RS_TESTS_FBX_WRITER_H
#define RS_TESTS_FBX_WRITER_H

#include "support/test.h"

typedef struct fbx_writer {
    uint32_t version; /* of a binary file; 0 for text */
    char data[32768];
    size_t size;
    size_t starts[8], depth; /* of the records that are open */
} fbx_writer;

/* Starts a file whose unit is so many centimetres. */
void fbx_begin(fbx_writer *w, uint32_t version, int centimetres);

/* `types` has FBX's letter for each property: I, L and D take an int, F a double, S a string, R a
 * count and bytes, and i, l, f and d a count and doubles. A last '{' leaves the record open for
 * others, until fbx_close. */
void fbx_record(fbx_writer *w, const char *name, const char *types, ...);
void fbx_close(fbx_writer *w);

/* Returns the file's path. */
const char *fbx_save(fbx_writer *w, const char *name);

#endif
