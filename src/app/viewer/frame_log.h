/* The measurements that --json writes. Failures are reported. */
#ifndef RASTRUM_VIEWER_FRAME_LOG_H
#define RASTRUM_VIEWER_FRAME_LOG_H

#include "app/viewer/display/picture.h"

typedef enum frame_part { PART_WORK, PART_RENDER, PART_COPY, PART_PRESENT, PARTS } frame_part;

typedef struct memory_use {
    uint64_t frame, host_bytes, device_bytes;
} memory_use;

typedef struct frame_log {
    uint64_t early_frame; /* at which memory is first measured */
    double *ms[PARTS];
    size_t count, capacity, drafts;
    double first_at, last_at;
    memory_use early, end;
} frame_log;

bool frame_log_add(frame_log *self, const frame_stats *stats, double present_ms, double now);
bool frame_log_save(frame_log *self, const char *device, const rs_view *view, const char *path);
void frame_log_free(frame_log *self);

#endif
