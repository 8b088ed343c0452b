/* The measurements that --json writes. Failures are reported. */
#ifndef RASTRUM_VIEWER_RECORD_H
#define RASTRUM_VIEWER_RECORD_H

#include "app/viewer/picture.h"

typedef enum record_part { PART_WORK, PART_RENDER, PART_COPY, PART_PRESENT, PARTS } record_part;

typedef struct memory_use {
    uint64_t frame, host_bytes, device_bytes;
} memory_use;

typedef struct record {
    uint64_t early_frame; /* at which memory is first measured */
    double *ms[PARTS];
    size_t count, capacity, drafts;
    double first_at, last_at;
    memory_use early, end;
} record;

bool record_add(record *self, const frame_facts *facts, double present_ms, double now);
bool record_save(record *self, const char *device, const rs_view *view, const char *path);
void record_free(record *self);

#endif
