#include "app/viewer/record.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "app/text.h"
#include "app/viewer/pacing.h"

/* The second figure of statm, or 0 where there is none. */
static uint64_t resident_bytes(void) {
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file) return 0;
    const char *figure = fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    (void)fclose(file);
    return figure ? strtoull(figure, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

static bool grow(record *self) {
    self->capacity = 2 * self->capacity + 1024;
    for (int part = 0; part < PARTS; part++) {
        double *grown = reallocarray(self->ms[part], self->capacity, sizeof *grown);
        if (!grown) return fail("out of memory");
        self->ms[part] = grown;
    }
    return true;
}

bool record_add(record *self, const frame_facts *facts, double present_ms, double now) {
    if (self->count == self->capacity && !grow(self)) return false;
    const double ms[PARTS] = {facts->render_ms + facts->copy_ms + present_ms, facts->render_ms,
                              facts->copy_ms, present_ms};
    for (int part = 0; part < PARTS; part++) self->ms[part][self->count] = ms[part];
    if (self->count++ == 0) self->first_at = now;
    self->last_at = now;
    self->drafts += facts->coarseness > 0;
    self->end = (memory_use){self->count, 0, facts->device_bytes};
    if (self->count == 1 || self->count == self->early_frame)
        self->early = (memory_use){self->count, resident_bytes(), facts->device_bytes};
    return true;
}

static int compare(const void *a, const void *b) {
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static double percentile(const double *sorted, size_t count, double share) {
    return sorted[(size_t)ceil(share * (double)count) - 1];
}

static json_t *times_to_json(record *self, record_part part) {
    double *ms = self->ms[part];
    const size_t count = self->count;
    qsort(ms, count, sizeof *ms, compare);
    return json_pack("{sfsfsfsf}", "median", percentile(ms, count, 0.5), "p95",
                     percentile(ms, count, 0.95), "p99", percentile(ms, count, 0.99), "max",
                     ms[count - 1]);
}

static json_t *memory_to_json(memory_use use) {
    return json_pack("{sIsIsI}", "frame", (json_int_t)use.frame, "host_bytes",
                     (json_int_t)use.host_bytes, "device_bytes", (json_int_t)use.device_bytes);
}

bool record_save(record *self, const char *device, const rs_view *view, const char *path) {
    if (self->count == 0) return fail("no frame was shown, so %s is not written", path);
    self->end.host_bytes = resident_bytes();
    size_t in_time = 0;
    for (size_t i = 0; i < self->count; i++) in_time += self->ms[PART_WORK][i] <= BUDGET_MS;
    const double count = (double)self->count, seconds = (self->last_at - self->first_at) / 1000;
    json_t *root = json_pack(
        "{so si si si sI sI sf sf so so so so s{soso}}", "device", name_to_json(device), "width",
        (int)view->width, "height", (int)view->height, "samples", (int)view->samples, "frames",
        (json_int_t)self->count, "draft_frames", (json_int_t)self->drafts, "fps",
        seconds > 0 ? (count - 1) / seconds : 0, "within_16_7_ms", (double)in_time / count,
        "work_ms", times_to_json(self, PART_WORK), "render_ms", times_to_json(self, PART_RENDER),
        "copy_ms", times_to_json(self, PART_COPY), "present_ms", times_to_json(self, PART_PRESENT),
        "memory", "early", memory_to_json(self->early), "end", memory_to_json(self->end));
    char *text = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    json_decref(root);
    if (!text) return fail("out of memory");
    const size_t length = strlen(text);
    text[length] = '\n';
    rs_error err;
    const bool saved = rs_save_bytes(text, length + 1, path, &err);
    free(text);
    return saved || fail("%s", err.message);
}

void record_free(record *self) {
    for (int part = 0; part < PARTS; part++) free(self->ms[part]);
}
