#include "app/batch/tally.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "app/util/clock.h"
#include "app/util/text.h"

enum { LOG_INTERVAL_MS = 60000 }; /* of the lines that take the bar's place in a log */

tally tally_begin(const model_list *models) {
    const double now = clock_ms();
    return (tally){models->count, .skipped_files = models->skipped_files, .start_ms = now,
                   .logged_ms = now, .bar = progress_bar_begin("rendering")};
}

static size_t settled(const tally *self) {
    return self->ends[TASK_RENDERED] + self->ends[TASK_WAS_DONE] + self->ends[TASK_FAILED];
}

/* Models that an earlier run finished take no time, so they count for nothing in the rate. */
static void show_progress(tally *self) {
    const double now = clock_ms();
    const size_t done = settled(self), worked = done - self->ends[TASK_WAS_DONE];
    char *note = self->bar.note;
    const int used = snprintf(note, sizeof self->bar.note, " %zu/%zu", done, self->total);
    if (worked > 0) {
        const double rate = (double)worked * 1e3 / (now - self->start_ms);
        const size_t left = (size_t)((double)(self->total - done) / rate + 0.5);
        (void)snprintf(note + used, sizeof self->bar.note - (size_t)used,
                       ", %.*f/s, %zu:%02zu:%02zu left", rate < 10 ? 2 : 0, rate, left / 3600,
                       left / 60 % 60, left % 60);
    }
    progress_bar_update(&self->bar, (double)done / (double)self->total);
    if (now < self->logged_ms + LOG_INTERVAL_MS || isatty(STDERR_FILENO)) return;
    self->logged_ms = now;
    say("models:%s", note);
}

/* The loader's messages name the file themselves. */
static void say_about(tally *self, const char *kind, const model *item, const char *message) {
    progress_bar_erase(&self->bar);
    const bool named = strstr(message, item->path);
    say("%s%s%s%s", kind, named ? "" : item->path, named ? "" : ": ", message);
}

void tally_count(tally *self, task_end end, uint8_t flags) {
    self->ends[end]++;
    self->incomplete += (flags & TASK_INCOMPLETE) != 0;
    self->with_warnings += (flags & TASK_HAS_WARNINGS) != 0;
}

void tally_add(tally *self, const model *item, const task_result *result) {
    tally_count(self, result->end, result->flags);
    for (size_t i = 0; i < json_array_size(result->warnings); i++)
        say_about(self, "warning: ", item, json_string_value(json_array_get(result->warnings, i)));
    if (result->end == TASK_FAILED) say_about(self, "skipped ", item, result->err.message);
    if (result->end == TASK_HALTED && self->ends[TASK_HALTED] == 1)
        say_about(self, "stopped at ", item, result->err.message);
    show_progress(self);
}

static void append_count(char *text, size_t size, size_t count, const char *what) {
    const size_t used = strlen(text);
    if (count) (void)snprintf(text + used, size - used, ", %zu %s", count, what);
}

bool tally_end(tally *self) {
    progress_bar_erase(&self->bar);
    char more[128] = "";
    append_count(more, sizeof more, self->incomplete, "incomplete");
    append_count(more, sizeof more, self->with_warnings, "with warnings");
    append_count(more, sizeof more, self->skipped_files, "passed over");
    say("%zu rendered, %zu done before, %zu failed%s, in %.1f s", self->ends[TASK_RENDERED],
        self->ends[TASK_WAS_DONE], self->ends[TASK_FAILED], more,
        (clock_ms() - self->start_ms) / 1e3);
    const size_t left = self->total - settled(self);
    if (left) say("%zu left; the same command goes on from here", left);
    return !left && !self->ends[TASK_FAILED];
}
