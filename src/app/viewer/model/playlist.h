/* The files that "next" and "previous" step through. */
#ifndef RASTRUM_VIEWER_MODEL_PLAYLIST_H
#define RASTRUM_VIEWER_MODEL_PLAYLIST_H

#include <limits.h>

#include "app/viewer/model/model.h"

typedef struct playlist {
    const char *const *named;  /* by the command, if it named several files */
    size_t named_count, place; /* the latter is named_count while they are shown together */
    char folder[PATH_MAX];  /* or else the folder, with its final slash; empty if there is none */
    char current[PATH_MAX]; /* the file that was asked for last */
    bool folder_was_named;
} playlist;

/* From the command's files, which must outlast it. Several files step among themselves, and a
 * folder through its models, of which the first becomes `current`. One file steps through its
 * folder, unless `confined` keeps the user to what was named. Reports a folder that has no models.
 */
bool playlist_start(playlist *self, const char *const *paths, size_t count, bool confined);

bool playlist_can_step(const playlist *self);

/* Changes `current`, and wraps around. A folder is read anew each time, and has its files in the
 * order of `ls -v`. False if there is no other file. */
bool playlist_step(playlist *self, bool backwards);

#endif
