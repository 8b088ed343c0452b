#include "app/viewer/files.h"

#include <math.h>
#include <string.h>

#include "app/util/clock.h"

enum { PROGRESS_INTERVAL_MS = 50 };

bool files_open_dropped(files *self, up_axis up) {
    const bool ok = !self->dropped.count ||
                    loader_start(&self->loader, (const char *const *)self->dropped.items,
                                 self->dropped.count, up, (model_choices){0}, false);
    path_list_free(&self->dropped);
    return ok;
}

bool files_reload(files *self, const model *shown, up_axis up) {
    return shown->borrowed || loader_start(&self->loader, (const char *const *)shown->paths.items,
                                           shown->paths.count, up, shown->choices, true);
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
    if (was_shown != (loading != NULL)) text->needs_present = true;
    if (!loading || now < self->progress_due) return;
    self->progress_due = now + PROGRESS_INTERVAL_MS;
    const int percent = self->loader.percent;
    if (percent != text->percent) text->needs_present = true;
    text->percent = percent;
}

double files_due(const files *self) {
    return self->loader.loading ? fmin(self->progress_due, self->watch_due) : self->watch_due;
}

void files_free(files *self) {
    loader_stop(&self->loader);
    path_list_free(&self->dropped);
}
