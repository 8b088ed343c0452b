/* The CPU back end: the kernels' steps in the kernels' order, each as a loop on all threads. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/parallel.h"
#include "device/cpu/bands.h"
#include "device/cpu/steps.h"
#include "device/device.h"
#include "kernels/core/atomics.h"
#include "kernels/geometry/traverse.h"

enum {
    /* The fewest items to a task, which should be worth some microseconds. */
    FEW = 8,  /* clusters, groups, tiles, and rows to clear */
    MANY = 64 /* instances, triangles, veils and the items of a job */
};

enum { BUSY_CLUSTERS = 4096 };

typedef struct cpu {
    rs_device base;
    rs_thread_pool pool;
    RS_LIST(uint8_t) copy;
} cpu;

typedef struct schedule {
    rs_cpu_run run;
    cpu *device;
    rs_timing *timing;
} schedule;

static void step(schedule *plan, const char *name, rs_stage stage, rs_range_task *task,
                 uint32_t count, uint32_t grain) {
    const double start = rs_clock_ms();
    rs_thread_pool_run(&plan->device->pool, plan->device->base.info.processors, task, &plan->run,
                       count, grain);
    rs_timing_add(plan->timing, name, stage, rs_clock_ms() - start);
}

static uint32_t queued(const schedule *plan, rs_queue queue) {
    return rs_queue_length(plan->run.frame, plan->run.pass, queue);
}

static void draw_layer(schedule *plan, rs_render_pass pass) {
    const rs_frame *frame = plan->run.frame;
    plan->run.pass = pass;
    if (pass == RS_PASS_LATE) {
        step(plan, "pyramid", RS_STAGE_GEOMETRY, rs_cpu_pyramid, rs_tile_count(frame), FEW);
        step(plan, "late cull", RS_STAGE_GEOMETRY, rs_cpu_cull, rs_root_count(frame, pass), 1);
    }
    memset(frame->band_heads, 0, sizeof(uint32_t[RS_BAND_LEVELS]) * rs_band_count(frame));
    step(plan, RS_NAME_IN(pass, "clusters"), RS_STAGE_GEOMETRY, rs_cpu_clusters,
         queued(plan, RS_QUEUE_CLUSTERS), FEW);
    if (rs_draws_in(frame, frame->scene.stroke_passes, pass))
        step(plan, RS_NAME_IN(pass, "strokes"), RS_STAGE_GEOMETRY, rs_cpu_strokes,
             queued(plan, RS_QUEUE_STROKES), FEW);
    if (frame->may_clip)
        step(plan, RS_NAME_IN(pass, "clip"), RS_STAGE_GEOMETRY, rs_cpu_clip,
             queued(plan, RS_QUEUE_CLIP), MANY);
    step(plan, RS_NAME_IN(pass, "bands"), RS_STAGE_RASTER, rs_cpu_bands,
         queued(plan, RS_QUEUE_MEDIUM) ? rs_band_count(frame) : 0, 1);
}

/* Such a run will be done again, and shading it would be seconds lost. */
static bool overflowed(const rs_frame *frame) {
    for (int pass = 0; pass < RS_RENDER_PASSES; pass++)
        for (int queue = 0; queue < RS_QUEUE_COUNT; queue++)
            if (frame->counters->lengths[pass][queue] > frame->capacities[queue]) return true;
    return false;
}

static void write_outputs(schedule *plan, uint32_t rows) {
    const rs_frame *frame = plan->run.frame;
    if (rs_has_attributes(frame))
        step(plan, "attributes", RS_STAGE_SHADE, rs_cpu_attributes, rows, 1);
    if (!rs_has_color(frame)) return;
    step(plan, "shade", RS_STAGE_SHADE, rs_cpu_shade, rows, 1);
    if (frame->veils)
        step(plan, "blended shade", RS_STAGE_SHADE, rs_cpu_shade_veils,
             queued(plan, RS_QUEUE_VEILS), MANY);
    step(plan, "resolve", RS_STAGE_ROP, rs_cpu_resolve, rows, 1);
}

static bool run(rs_device *device, const rs_frame *frame, rs_timing *timing, rs_counters *counters,
                rs_error *err) {
    (void)err;
    const double start = rs_clock_ms();
    const rs_scene_tables *scene = &frame->scene;
    const uint32_t rows = (uint32_t)frame->height * frame->views;
    schedule plan = {{.frame = frame}, (cpu *)device, timing};
    *frame->counters = (rs_counters){0};
    step(&plan, "clear", RS_STAGE_GEOMETRY, rs_cpu_clear, rows, FEW);
    step(&plan, "place", RS_STAGE_GEOMETRY, rs_cpu_place,
         frame->views *
             (scene->loose_count > scene->light_count ? scene->loose_count : scene->light_count),
         MANY);
    if (scene->group_count)
        step(&plan, "groups", RS_STAGE_GEOMETRY, rs_cpu_groups, scene->group_count * frame->views,
             FEW);
    step(&plan, "cull", RS_STAGE_GEOMETRY, rs_cpu_cull, rs_root_count(frame, RS_PASS_OPAQUE), 1);
    for (rs_render_pass pass = 0; pass < RS_RENDER_PASSES; pass++)
        if (rs_draws_in(frame, scene->passes, pass)) draw_layer(&plan, pass);
    if (!overflowed(frame)) write_outputs(&plan, rows);
    *counters = *frame->counters;
    timing->frame_ms += rs_clock_ms() - start;
    return true;
}

static bool dispatch(rs_device *device, const rs_job *job, const void *arguments, uint32_t count,
                     rs_stage stage, rs_timing *timing, rs_error *err) {
    (void)err;
    const double start = rs_clock_ms();
    rs_thread_pool_run(&((cpu *)device)->pool, device->info.processors, job->on_cpu, arguments,
                       count, MANY);
    if (timing) {
        const double ms = rs_clock_ms() - start;
        timing->frame_ms += ms;
        rs_timing_add(timing, job->name, stage, ms);
    }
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

static bool read_loose(uint32_t index, void *to, const void *from, size_t bytes, rs_error *err) {
    (void)index;
    return copy(NULL, to, from, bytes, err);
}

static void *allocate_loose(uint32_t index, size_t bytes, rs_error *err) {
    (void)index;
    return allocate(NULL, bytes, err);
}

static void release_loose(uint32_t index, void *memory) {
    (void)index;
    free(memory);
}

static void destroy(rs_device *device) {
    rs_thread_pool_stop(&((cpu *)device)->pool);
    free(((cpu *)device)->copy.items);
    free(device);
}

rs_device *rs_cpu_open(uint32_t threads, rs_error *err) {
    const rs_device device = {
        .backend = RS_BACKEND_CPU,
        .info = {.name = "CPU", .processors = threads ? threads : rs_core_count()},
        .reads_host_memory = true,
        .loose = {.read = read_loose, .allocate = allocate_loose, .release = release_loose},
        .busy_clusters = BUSY_CLUSTERS,
        .allocate = allocate,
        .release = release,
        .write = copy,
        .read = copy,
        .run = run,
        .dispatch = dispatch,
        .start_copy = start_copy,
        .finish_copy = finish_copy,
        .destroy = destroy};
    return rs_duplicate(&(cpu){.base = device}, 1, sizeof(cpu), err);
}
