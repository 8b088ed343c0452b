#include "report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

/* ---- JSON ----------------------------------------------------------------------------------- */

/* Takes over the value. It and the object may be NULL, after a lack of memory. */
static void put(report *self, json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) != 0) self->incomplete = true;
}

static void put_measured(report *self, json_t *object, const char *key, double value) {
    if (value > 0) put(self, object, key, json_real(value));
}

static json_t *peer_as_json(const peer_result *peer) {
    if (peer->ms == 0) return json_pack("{sb}", "failed", true);
    return json_pack("{sb sf sI sI sI}", "failed", peer->failure.status != RS_OK, "ms", peer->ms,
                     "coverage_differs", (json_int_t)peer->differs.coverage, "coverage_allowed",
                     (json_int_t)peer->differs.allowed, "triangle_differs",
                     (json_int_t)peer->differs.triangle);
}

static void record_row(report *self, const workload *work, const result *row) {
    json_t *entry =
        json_pack("{ss sb sI}", "name", work->name, "failed", row->failure.status != RS_OK,
                  "primitives", (json_int_t)row->primitives);
    put_measured(self, entry, "ms", row->ms);
    put_measured(self, entry, "load_seconds", row->load_seconds);
    put_measured(self, entry, "device_bytes", (double)row->device_bytes);
    put_measured(self, entry, "bytes_per_triangle", row->bytes_per_triangle);
    if (row->floor.ms > 0)
        put(self, entry, "floor",
            json_pack("{sf ss sf sf}", "ms", row->floor.ms, "bound", row->floor.bound, "bytes",
                      row->floor.bytes, "atomics", row->floor.atomics));
    json_t *kernels = json_object(), *peers = json_object();
    for (uint32_t i = 0; i < row->kernels.count; i++)
        put_measured(self, kernels, row->kernels.names[i], row->kernels.ms[i]);
    for (const peer_result *peer = row->peers; peer < row->peers + PEER_COUNT; peer++)
        if (peer->name) put(self, peers, peer->name, peer_as_json(peer));
    put(self, entry, "kernels", kernels);
    put(self, entry, "peers", peers);
    if (json_array_append_new(json_object_get(self->root, "workloads"), entry) != 0)
        self->incomplete = true;
}

static bool save(const report *self, const char *path, rs_error *err) {
    char *text =
        self->incomplete ? NULL : json_dumps(self->root, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    if (!text) return rs_fail(err, RS_ERR_MEMORY, "out of memory for %s", path);
    const size_t length = strlen(text);
    text[length] = '\n';
    const bool ok = rs_save_bytes(text, length + 1, path, err);
    free(text);
    return ok;
}

/* ---- The table ------------------------------------------------------------------------------ */

static void print_count(uint64_t count) {
    static const char prefixes[] = " kMGT";
    double value = (double)count;
    size_t power = 0;
    for (; value >= 999.5 && prefixes[power + 1]; power++) value /= 1000;
    if (count)
        printf(" %4.3g %c", value, prefixes[power]);
    else
        printf(" %6s", "-");
}

static void print_figures(const workload *work, const result *row) {
    printf("%-18s", work->name);
    print_count(row->primitives);
    print_count(row->device_bytes);
    printf(" %8.3f", row->ms);
    if (row->floor.ms > 0)
        printf(" %6.3f %c %6.1fx", row->floor.ms, row->floor.bound[0], row->ms / row->floor.ms);
    else
        printf(" %6s %9s", "-", "-");
    for (const peer_result *peer = row->peers; peer < row->peers + PEER_COUNT; peer++) {
        if (peer->ms > 0)
            printf(" %10.3f %6.1fx %6zu", peer->ms, peer->ms / row->ms, peer->differs.coverage);
        else
            printf(" %10s %7s %6s", peer->name ? "failed" : "-", "-", "-");
    }
    printf("\n");
}

static void print_notes(const report *self, const workload *work, const result *row) {
    if (work->note) printf("  %s\n", work->note);
    if (self->orbit && work->frontal)
        printf("  swung %d degrees each way: from the side it is another scene\n", SWING_DEGREES);
    if (self->orbit && work->views) printf("  a turntable already, so an orbit changes little\n");
    for (uint32_t i = 0; i < row->kernels.count; i++)
        printf("  %s %.3f", row->kernels.names[i], row->kernels.ms[i]);
    if (row->kernels.count) printf("\n");
    for (const peer_result *peer = row->peers; peer < row->peers + PEER_COUNT; peer++)
        if (peer->failure.status) printf("  %s FAILED: %s\n", peer->name, peer->failure.message);
}

void report_begin(report *self, const rs_renderer_info *renderer, double bandwidth, bool orbit) {
    *self =
        (report){renderer->backend == RS_BACKEND_CUDA, orbit, rs_clock_ms(),
                 .root = json_pack("{ss ss sb s{} s[]}", "version", rs_version(), "device",
                                   renderer->device.name, "orbit", orbit, "peers", "workloads")};
    put_measured(self, self->root, "bytes_per_second", bandwidth);
    printf("rastrum %s: %s, %u %s", rs_version(), renderer->device.name,
           renderer->device.processors, self->on_gpu ? "multiprocessors" : "threads");
    if (bandwidth > 0) printf(", %.0f GB/s", bandwidth / 1e9);
    printf("\n");
    if (renderer->why_cpu) printf("  on the CPU: %s\n", renderer->why_cpu);
}

void report_peer(report *self, const char *name, const char *description, const rs_error *cause) {
    if (!description) {
        printf("Going on without %s: %s\n", name, cause->message);
        return;
    }
    printf("%s: %s\n", name, description);
    put(self, json_object_get(self->root, "peers"), name, json_string(description));
}

void report_heading(const report *self) {
    printf("\nTimes are median milliseconds. 'differ' counts the pixels that only the peer or only "
           "rastrum covers.\n");
    if (self->on_gpu)
        printf(
            "'memory' is bytes on the device. The floor is the longest of moving keys, surviving "
            "clusters and outputs\nat the GPU's bandwidth (b), an H100's atomics (a) and its "
            "launch (l); 'over' is rastrum's multiple.\nnvdiffrast is called through Python, "
            "which adds much to its time for a small scene.\n");
    printf("\n%-18s %6s %6s %8s %6s %9s %10s %7s %6s %10s %7s %6s\n", "workload", "drawn", "memory",
           "rastrum", "floor", "over", "OpenGL", "ratio", "differ", "nvdiffrast", "ratio",
           "differ");
}

void report_row(report *self, const workload *work, const result *row) {
    if (row->ms != 0) {
        print_figures(work, row);
        print_notes(self, work, row);
    }
    if (row->failure.status) printf("%-18s FAILED: %s\n", work->name, row->failure.message);
    record_row(self, work, row);
}

bool report_end(report *self, const char *json_path, rs_error *err) {
    printf("\nThe run took %.1f s.\n", (rs_clock_ms() - self->start_ms) / 1e3);
    const bool ok = !json_path || save(self, json_path, err);
    json_decref(self->root);
    return ok;
}
