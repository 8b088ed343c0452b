#include "app/viewer/files.h"

#include <math.h>
#include <string.h>

#include "app/util/clock.h"

enum { PROGRESS_INTERVAL_MS = 50 };

static bool open_current(files *self, up_axis up, model_choices choices) {
    return loader_start(&self->loader, (const char *[]){self->playlist.current}, 1, up, choices,
                        false);
}

bool files_open_named(files *self, const options *opts, bool confined) {
    const up_axis up = (up_axis)opts->model_up;
    const model_choices choices = {opts->variant, opts->scene_name};
    if (!playlist_start(&self->playlist, opts->files, opts->file_count, confined)) return false;
    return self->playlist.folder_was_named
               ? open_current(self, up, choices)
               : loader_start(&self->loader, opts->files, opts->file_count, up, choices, false);
}

bool files_open_next(files *self, overlay *text, up_axis up, bool backwards) {
    if (playlist_step(&self->playlist, backwards))
        return open_current(self, up, (model_choices){0});
    overlay_notice(
        text, playlist_can_step(&self->playlist)
                  ? "the folder has no other models"
                  : "there are no other files; name a folder, or several files, to step through");
    return true;
}

bool files_open_variant(files *self, const model *shown, up_axis up, const char *variant) {
    return loader_start(&self->loader, (const char *const *)shown->paths.items, shown->paths.count,
                        up, (model_choices){variant, shown->choices.scene}, true);
}

bool files_open_dropped(files *self, up_axis up) {
    const char *const *paths = (const char *const *)self->dropped.items;
    bool ok = true;
    if (self->dropped.count && playlist_start(&self->playlist, paths, 1, false))
        ok = self->playlist.folder_was_named
                 ? open_current(self, up, (model_choices){0})
                 : loader_start(&self->loader, paths, self->dropped.count, up, (model_choices){0},
                                false);
    path_list_free(&self->dropped);
    return ok;
}

bool files_reload(files *self, const model *shown, up_axis up) {
    return shown->borrowed || files_open_variant(self, shown, up, shown->choices.variant);
}

bool files_reload_if_changed(files *self, const model *shown, up_axis up) {
    const double now = clock_ms();
    if (now < self->watch_due) return true;
    self->watch_due = now + WATCH_INTERVAL_MS;
    const bool changed = shown && !self->loader.loading && watch_poll(&self->watch, shown->scene);
    return !changed || files_reload(self, shown, up);
}

void files_show_progress(files *self, overlay *text) {
    const double now = clock_ms();
    const model *loading = self->loader.loading;
    const bool was_shown = text->loading != NULL;
    text->loading = loading ? basename(loading->paths.items[0]) : NULL;
    if (was_shown != (loading != NULL)) text->needs_layout = true;
    if (!loading || now < self->progress_due) return;
    self->progress_due = now + PROGRESS_INTERVAL_MS;
    const int percent = self->loader.percent;
    if (percent != text->percent) text->needs_layout = true;
    text->percent = percent;
}

double files_due(const files *self) {
    return self->loader.loading ? fmin(self->progress_due, self->watch_due) : self->watch_due;
}

void files_free(files *self) {
    loader_stop(&self->loader);
    path_list_free(&self->dropped);
}
