#include "app/viewer/frame_log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "app/profile/statistics.h"
#include "app/util/text.h"

/* The second figure of statm, or 0 where there is none. */
static uint64_t resident_bytes(void) {
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file) return 0;
    const char *figure = fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    (void)fclose(file);
    return figure ? strtoull(figure, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

static bool grow(frame_log *self) {
    self->capacity = 2 * self->capacity + 1024;
    for (int part = 0; part < PARTS; part++) {
        double *grown = reallocarray(self->ms[part], self->capacity, sizeof *grown);
        if (!grown) return fail("out of memory");
        self->ms[part] = grown;
    }
    return true;
}

bool frame_log_add(frame_log *self, const frame_stats *stats, double present_ms, double now) {
    if (self->count == self->capacity && !grow(self)) return false;
    const double ms[PARTS] = {stats->render_ms + stats->copy_ms + present_ms, stats->render_ms,
                              stats->copy_ms, present_ms};
    for (int part = 0; part < PARTS; part++) self->ms[part][self->count] = ms[part];
    if (self->count++ == 0) self->first_at = now;
    self->last_at = now;
    self->drafts += stats->downscale > 0;
    self->end = (memory_use){self->count, 0, stats->device_bytes};
    if (self->count == 1 || self->count == self->early_frame)
        self->early = (memory_use){self->count, resident_bytes(), stats->device_bytes};
    return true;
}

static json_t *times_to_json(summary ms) {
    return json_pack("{sfsfsfsf}", "median", ms.median, "p95", ms.p95, "p99", ms.p99, "max",
                     ms.max);
}

static json_t *memory_to_json(memory_use use) {
    return json_pack("{sIsIsI}", "frame", (json_int_t)use.frame, "host_bytes",
                     (json_int_t)use.host_bytes, "device_bytes", (json_int_t)use.device_bytes);
}

bool frame_log_save(frame_log *self, const char *device, const rs_view *view, const char *path) {
    if (self->count == 0) return fail("no frame was shown, so %s is not written", path);
    self->end.host_bytes = resident_bytes();
    summary ms[PARTS];
    for (int part = 0; part < PARTS; part++) ms[part] = summarize(self->ms[part], self->count);
    const double count = (double)self->count, seconds = (self->last_at - self->first_at) / 1000;
    json_t *root = json_pack(
        "{so si si si sI sI sf sf so so so so s{soso}}", "device", name_to_json(device), "width",
        (int)view->width, "height", (int)view->height, "samples", (int)view->samples, "frames",
        (json_int_t)self->count, "draft_frames", (json_int_t)self->drafts, "fps",
        seconds > 0 ? (count - 1) / seconds : 0, "share_within_60fps", ms[PART_WORK].within_budget,
        "work_ms", times_to_json(ms[PART_WORK]), "render_ms", times_to_json(ms[PART_RENDER]),
        "copy_ms", times_to_json(ms[PART_COPY]), "present_ms", times_to_json(ms[PART_PRESENT]),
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

void frame_log_free(frame_log *self) {
    for (int part = 0; part < PARTS; part++) free(self->ms[part]);
}
