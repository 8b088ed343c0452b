/* The files in a batch's folder that may be models, but are of a kind that rastrum does not read.
 */
#ifndef RASTRUM_APP_BATCH_SKIPPED_FILES_H
#define RASTRUM_APP_BATCH_SKIPPED_FILES_H

#include <stddef.h>

enum { MAX_KINDS_NAMED = 16 };

typedef struct skipped_kind {
    char extension[16];
    char example[256]; /* the end of a path */
    size_t count;
} skipped_kind;

typedef struct skipped_files {
    skipped_kind kinds[MAX_KINDS_NAMED];
    size_t count; /* of files, of every kind */
} skipped_files;

/* Counts the file, unless it is of a kind that comes with models, such as an image. */
void skipped_files_note(skipped_files *self, const char *path);

/* Gives a warning for each kind. */
void skipped_files_report(const skipped_files *self);

#endif
