/* The files in a batch's folder that may be models, but are of a kind that rastrum does not read.
 */
#ifndef RASTRUM_APP_BATCH_PASSED_OVER_H
#define RASTRUM_APP_BATCH_PASSED_OVER_H

#include <stddef.h>

enum { MOST_KINDS_NAMED = 16 };

typedef struct passed_kind {
    char extension[16];
    char example[256]; /* the end of a path */
    size_t count;
} passed_kind;

typedef struct passed_over {
    passed_kind kinds[MOST_KINDS_NAMED];
    size_t count; /* of files, of every kind */
} passed_over;

/* Counts the file, unless it is of a kind that comes with models, such as an image. */
void passed_over_note(passed_over *self, const char *path);

/* Gives a warning for each kind. */
void passed_over_report(const passed_over *self);

#endif
