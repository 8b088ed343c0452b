/* Suggestions for a misspelt name. */
#ifndef RS_IO_SCENE_FILE_SPELLING_H
#define RS_IO_SCENE_FILE_SPELLING_H

#include <stddef.h>

/* Set `typed`, zero the rest, and offer every name that does exist. */
typedef struct rs_spelling {
    const char *typed;
    const char *nearest;
    size_t distance, offered;
    char names[400], advice[440];
} rs_spelling;

void rs_spelling_offer(rs_spelling *spelling, const char *name);

/* Suggests the nearest name or, if none is near, lists them. */
const char *rs_spelling_advice(rs_spelling *spelling);

#endif
