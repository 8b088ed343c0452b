/* The benchmark's figures: a table on standard output as they come, and JSON at the end. */
#ifndef RS_BENCH_REPORT_H
#define RS_BENCH_REPORT_H

#include <jansson.h>

#include "floor.h"
#include "measure.h"
#include "workloads.h"

enum { PEER_OPENGL, PEER_NVDIFFRAST, PEER_COUNT };

/* In both, what was not measured is zero. */
typedef struct peer_result {
    const char *name;
    double ms;
    disagreement differs;
    rs_error failure;
} peer_result;

typedef struct result {
    uint64_t primitives; /* triangles, lines and points, as drawn in all views */
    uint64_t device_bytes;
    double load_seconds, ms, bytes_per_triangle;
    frame_floor floor;
    kernel_medians kernels;
    peer_result peers[PEER_COUNT];
    rs_error failure;
} result;

typedef struct report {
    bool on_gpu, orbit;
    double start_ms;
    json_t *root;
    bool incomplete; /* memory ran out for some of the JSON */
} report;

void report_begin(report *self, const rs_renderer_info *renderer, double bandwidth, bool orbit);

/* Without a description, the peer is left out for the cause given. */
void report_peer(report *self, const char *name, const char *description, const rs_error *cause);

void report_heading(const report *self);
void report_row(report *self, const workload *work, const result *row);

/* Releases the report, after writing it if there is a path. */
bool report_end(report *self, const char *json_path, rs_error *err);

#endif
