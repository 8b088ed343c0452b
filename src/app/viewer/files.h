/* Loading models in the background, and reloading them when their files change. */
#ifndef RASTRUM_VIEWER_FILES_H
#define RASTRUM_VIEWER_FILES_H

#include "app/viewer/display/overlay.h"
#include "app/viewer/model/loader.h"
#include "app/viewer/model/playlist.h"
#include "app/viewer/model/watch.h"

typedef struct files {
    loader loader;
    watch watch;
    playlist playlist;
    path_list dropped;              /* on the window, and not opened yet */
    double watch_due, progress_due; /* by clock_ms */
} files;

/* These return false if a load cannot start, and print why. */
bool files_open_named(files *self, const options *opts, bool confined); /* see playlist_start */
bool files_open_next(files *self, overlay *text, up_axis up, bool backwards);
bool files_open_variant(files *self, const model *shown, up_axis up, const char *variant);
bool files_open_dropped(files *self, up_axis up);
bool files_reload(files *self, const model *shown, up_axis up);
bool files_reload_if_changed(files *self, const model *shown, up_axis up); /* accepts no model */

void files_show_progress(files *self, overlay *text);

/* When files_reload_if_changed and files_show_progress next have work to do. */
double files_due(const files *self);

void files_free(files *self);

#endif
