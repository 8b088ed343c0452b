/* The CPU back end: the kernels' steps in the kernels' order, each as a loop on all threads. */
#include <stdlib.h>

#include "atomics.h"
#include "base/clock.h"
#include "base/parallel.h"
#include "cpu/steps.h"
#include "geometry/walk.h"
#include "render/backend.h"

enum { TASKS_PER_THREAD = 32 }; /* of a job, so that items of unequal cost even out */

typedef struct cpu {
    rs_device base;
    RS_LIST(uint8_t) copy;
} cpu;

typedef struct schedule {
    rs_cpu_run run;
    uint32_t threads;
    rs_timing *timing;
} schedule;

static void step(schedule *plan, const char *name, rs_stage stage, rs_task *task, size_t items,
                 size_t items_per_task) {
    const double start = rs_clock_ms();
    plan->run.items = items;
    rs_parallel_for(plan->threads, (items + items_per_task - 1) / items_per_task, task, &plan->run);
    rs_timing_add(plan->timing, name, stage, rs_clock_ms() - start);
}

static void drain(schedule *plan, const char *name, rs_stage stage, rs_task *task, rs_queue queue) {
    step(plan, name, stage, task, rs_queue_length(plan->run.frame, plan->run.layer, queue),
         RS_CPU_BATCH);
}

static void draw_layer(schedule *plan, rs_layer layer) {
    const rs_frame *frame = plan->run.frame;
    plan->run.layer = layer;
    if (layer == RS_LAYER_LATE) {
        step(plan, "pyramid", RS_STAGE_GEOMETRY, rs_cpu_pyramid, rs_tile_count(frame), 1);
        step(plan, "late cull", RS_STAGE_GEOMETRY, rs_cpu_cull, rs_seed_count(frame, layer), 1);
    }
    drain(plan, RS_NAME_IN(layer, "clusters"), RS_STAGE_GEOMETRY, rs_cpu_clusters,
          RS_QUEUE_CLUSTERS);
    if (rs_draws_in(frame, frame->scene.stroke_layers, layer))
        drain(plan, RS_NAME_IN(layer, "strokes"), RS_STAGE_GEOMETRY, rs_cpu_strokes,
              RS_QUEUE_STROKES);
    if (frame->may_clip)
        drain(plan, RS_NAME_IN(layer, "clip"), RS_STAGE_GEOMETRY, rs_cpu_clip, RS_QUEUE_CLIP);
    drain(plan, RS_NAME_IN(layer, "medium"), RS_STAGE_RASTER, rs_cpu_medium, RS_QUEUE_MEDIUM);
    step(plan, RS_NAME_IN(layer, "tiles"), RS_STAGE_RASTER, rs_cpu_tile_row,
         (size_t)frame->tiles_y * frame->views, 1);
}

/* Such a run will be done again, and shading it would be seconds lost. */
static bool overflowed(const rs_frame *frame) {
    for (int layer = 0; layer < RS_LAYER_COUNT; layer++)
        for (int queue = 0; queue < RS_QUEUE_COUNT; queue++)
            if (frame->counters->lengths[layer][queue] > frame->capacities[queue]) return true;
    return false;
}

static void write_outputs(schedule *plan) {
    const rs_frame *frame = plan->run.frame;
    const size_t rows = (size_t)frame->height * frame->views;
    if (rs_has_attributes(frame))
        step(plan, "attributes", RS_STAGE_SHADE, rs_cpu_attribute_row, rows, 1);
    if (!rs_has_color(frame)) return;
    step(plan, "shade", RS_STAGE_SHADE, rs_cpu_shade_row, rows, 1);
    if (frame->veils)
        drain(plan, "blended shade", RS_STAGE_SHADE, rs_cpu_shade_veils, RS_QUEUE_VEILS);
    step(plan, "resolve", RS_STAGE_ROP, rs_cpu_resolve_row, rows, 1);
}

static bool run(rs_device *device, const rs_frame *frame, rs_timing *timing, rs_counters *counters,
                rs_error *err) {
    (void)err;
    const double start = rs_clock_ms();
    const rs_scene_tables *scene = &frame->scene;
    const size_t rows = (size_t)frame->height * frame->views;
    schedule plan = {{.frame = frame}, device->info.processors, timing};
    *frame->counters = (rs_counters){0};
    step(&plan, "clear", RS_STAGE_GEOMETRY, rs_cpu_clear_row, rows * (size_t)frame->samples, 1);
    step(&plan, "place", RS_STAGE_GEOMETRY, rs_cpu_place,
         (size_t)frame->views *
             (scene->loose_count > scene->light_count ? scene->loose_count : scene->light_count),
         RS_CPU_BATCH);
    if (scene->group_count)
        step(&plan, "groups", RS_STAGE_GEOMETRY, rs_cpu_groups,
             (size_t)scene->group_count * frame->views, 1);
    step(&plan, "cull", RS_STAGE_GEOMETRY, rs_cpu_cull, rs_seed_count(frame, RS_LAYER_OPAQUE), 1);
    for (rs_layer layer = 0; layer < RS_LAYER_COUNT; layer++)
        if (rs_draws_in(frame, scene->layers, layer)) draw_layer(&plan, layer);
    if (!overflowed(frame)) write_outputs(&plan);
    *counters = *frame->counters;
    timing->frame_ms += rs_clock_ms() - start;
    return true;
}

typedef struct job_loop {
    const rs_job *job;
    const void *arguments;
    uint32_t count, per_task;
} job_loop;

static void run_items(void *context, size_t task) {
    const job_loop *loop = context;
    const uint32_t first = (uint32_t)task * loop->per_task, left = loop->count - first;
    loop->job->on_cpu(loop->arguments, first,
                      first + (left < loop->per_task ? left : loop->per_task));
}

static bool dispatch(rs_device *device, const rs_job *job, const void *arguments, uint32_t count,
                     rs_stage stage, rs_timing *timing, rs_error *err) {
    (void)err;
    const double start = rs_clock_ms();
    const uint32_t threads = device->info.processors;
    job_loop loop = {job, arguments, count, count / threads / TASKS_PER_THREAD + RS_CPU_BATCH};
    rs_parallel_for(threads, ((size_t)count + loop.per_task - 1) / loop.per_task, run_items, &loop);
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
    free(((cpu *)device)->copy.items);
    free(device);
}

rs_device *rs_cpu_open(uint32_t threads, rs_error *err) {
    const rs_device device = {
        .backend = RS_BACKEND_CPU,
        .info = {.name = "CPU", .processors = threads ? threads : rs_core_count()},
        .reads_host_memory = true,
        .loose = {.read = read_loose, .allocate = allocate_loose, .release = release_loose},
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
