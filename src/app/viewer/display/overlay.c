#include "app/viewer/display/overlay.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

#include "app/util/clock.h"
#include "app/util/text.h"

enum { NOTICE_MS = 3000 };

void overlay_toggle_panel(overlay *self, panel which) {
    self->open_panel = overlay_shown_panel(self) == which ? PANEL_NONE : which;
    self->hidden = false;
    self->needs_layout = true;
}

void overlay_notice(overlay *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(self->notice, sizeof self->notice, format, arguments);
    va_end(arguments);
    self->notice_ends = clock_ms() + NOTICE_MS;
    self->needs_layout = true;
}

void overlay_error(overlay *self, const char *message) {
    say("%s", message);
    (void)snprintf(self->error, sizeof self->error, "%s", message);
    self->needs_layout = true;
}

void overlay_expire_notice(overlay *self, double now) {
    if (!self->notice[0] || now <= self->notice_ends) return;
    self->notice[0] = '\0';
    self->needs_layout = true;
}

void figures_add_frame(figures *self, const frame_stats *stats, double work_ms, double now) {
    self->work_ms[self->frame_count % OVERLAY_HISTORY] = work_ms;
    self->shown_at[self->frame_count++ % OVERLAY_HISTORY] = now;
    self->last = *stats;
    if (stats->detailed) self->detailed = *stats;
}

static size_t slot_of(const figures *self, uint64_t age) {
    return (self->frame_count - 1 - age) % OVERLAY_HISTORY;
}

double figures_work_ms(const figures *self, uint64_t age) {
    return age < self->frame_count ? self->work_ms[slot_of(self, age)] : 0;
}

/* Over the last second, or the last two frames if they took longer. */
double figures_frame_rate(const figures *self) {
    const uint64_t known = MIN(self->frame_count, OVERLAY_HISTORY);
    if (known < 2) return 0;
    const double last = self->shown_at[slot_of(self, 0)];
    uint64_t age = 1;
    while (age + 1 < known && last - self->shown_at[slot_of(self, age + 1)] < 1000) age++;
    return 1000.0 * (double)age / (last - self->shown_at[slot_of(self, age)]);
}
