/* The measurements that --json writes. Failures are reported. */
#ifndef RASTRUM_VIEWER_METER_H
#define RASTRUM_VIEWER_METER_H

#include "app/viewer/display/picture.h"

typedef enum meter_part { PART_WORK, PART_RENDER, PART_COPY, PART_PRESENT, PARTS } meter_part;

typedef struct memory_use {
    uint64_t frame, host_bytes, device_bytes;
} memory_use;

typedef struct meter {
    uint64_t early_frame; /* at which memory is first measured */
    double *ms[PARTS];
    size_t count, capacity, drafts;
    double first_at, last_at;
    memory_use early, end;
} meter;

bool meter_add(meter *self, const frame_facts *facts, double present_ms, double now);
bool meter_save(meter *self, const char *device, const rs_view *view, const char *path);
void meter_free(meter *self);

#endif
