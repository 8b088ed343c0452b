/* The CPU back end. It runs each pass as it is enqueued, as a loop on all threads. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/parallel.h"
#include "device/cpu/block.h"
#include "device/cpu/passes.h"
#include "device/device.h"

enum { BUSY_CLUSTERS = 4096 };

typedef struct cpu {
    rs_device base;
    rs_cpu_threads threads;
    bool in_frame;
    RS_LIST(uint8_t) copy;
    uint64_t mapped[RS_MAPPED_BYTES / sizeof(uint64_t)];
} cpu;

static void add_time(cpu *self, const char *name, rs_stage stage, double start) {
    if (!self->in_frame) return;
    const double ms = rs_clock_ms() - start;
    self->base.timing.frame_ms += ms;
    rs_timing_add(&self->base.timing, name, stage, self->base.timing.phase, ms);
}

static bool enqueue(rs_device *device, const rs_compute_pass *pass, const void *arguments,
                    size_t bytes, rs_error *err) {
    (void)bytes;
    cpu *self = (cpu *)device;
    if (!pass->on_cpu) return true;
    const double start = rs_clock_ms();
    pass->on_cpu(&self->threads, arguments);
    add_time(self, pass->name, pass->stage, start);
    return !atomic_exchange(&self->threads.out_of_memory, false) ||
           rs_fail(err, RS_ERR_MEMORY, "out of memory in the %s pass", pass->name);
}

static bool enqueue_job(rs_device *device, const rs_job *job, const void *arguments, uint32_t count,
                        rs_stage stage, rs_error *err) {
    (void)err;
    cpu *self = (cpu *)device;
    const double start = rs_clock_ms();
    rs_cpu_for(&self->threads, job->on_cpu, arguments, count, RS_MANY);
    add_time(self, job->name, stage, start);
    return true;
}

static bool begin_frame(rs_device *device, rs_error *err) {
    (void)err;
    ((cpu *)device)->in_frame = true;
    return true;
}

static bool end_frame(rs_device *device, rs_error *err) {
    (void)err;
    ((cpu *)device)->in_frame = false;
    return true;
}

static bool wait_for_all(rs_device *device, rs_error *err) {
    (void)device, (void)err;
    return true;
}

static bool start_copy(rs_device *device, const void *from, size_t bytes, rs_error *err) {
    cpu *self = (cpu *)device;
    if (!RS_LIST_RESERVE(&self->copy, bytes, err)) return false;
    memcpy(self->copy.items, from, bytes);
    return true;
}

static const void *finish_copy(rs_device *device, rs_error *err) {
    (void)err;
    return ((cpu *)device)->copy.items;
}

static void *allocate(rs_device *device, size_t bytes, rs_error *err) {
    (void)device;
    return rs_alloc(bytes, 1, err);
}

static void release(rs_device *device, void *memory) {
    (void)device;
    free(memory);
}

static bool copy(rs_device *device, void *to, const void *from, size_t bytes, rs_error *err) {
    (void)device, (void)err;
    memcpy(to, from, bytes);
    return true;
}

static bool read_finished(uint32_t index, void *to, const void *from, size_t bytes, rs_error *err) {
    (void)index;
    return copy(NULL, to, from, bytes, err);
}

static rs_block *create_block(rs_device *device, size_t bytes, rs_error *err) {
    (void)device;
    return rs_host_block_create(bytes, err);
}

static bool order_block(rs_device *device, rs_block *block, rs_error *err) {
    (void)device, (void)block, (void)err;
    return true;
}

static bool enter(rs_device *device, void *stream, rs_error *err) {
    (void)device, (void)stream, (void)err;
    return true;
}

static void destroy(rs_device *device) {
    rs_thread_pool_stop(&((cpu *)device)->threads.pool);
    free(((cpu *)device)->copy.items);
    free(device);
}

rs_device *rs_cpu_open(uint32_t threads, rs_error *err) {
    const rs_device device = {
        .backend = RS_BACKEND_CPU,
        .info = {.name = "CPU", .processors = threads ? threads : rs_core_count()},
        .reads_host_memory = true,
        .busy_clusters = BUSY_CLUSTERS,
        .enter = enter,
        .leave = wait_for_all,
        .allocate = allocate,
        .release = release,
        .create_block = create_block,
        .acquire = order_block,
        .signal = order_block,
        .write = copy,
        .read = copy,
        .read_finished = read_finished,
        .enqueue = enqueue,
        .enqueue_job = enqueue_job,
        .begin_frame = begin_frame,
        .end_frame = end_frame,
        .wait = wait_for_all,
        .start_copy = start_copy,
        .finish_copy = finish_copy,
        .destroy = destroy};
    cpu *self = rs_alloc(1, sizeof *self, err);
    if (!self) return NULL;
    self->base = device;
    self->base.mapped = self->mapped;
    self->threads.count = device.info.processors;
    return &self->base;
}
