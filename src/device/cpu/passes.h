/* The CPU's counterparts of the kernels. Each takes its kernel's arguments. */
#ifndef RS_DEVICE_CPU_PASSES_H
#define RS_DEVICE_CPU_PASSES_H

#include "base/thread_pool.h"
#include "kernels/core/target.h"

typedef struct rs_cpu_threads {
    rs_thread_pool pool;
    uint32_t count;
    atomic_bool out_of_memory; /* a task sets it, and the pass then fails */
} rs_cpu_threads;

typedef void rs_cpu_pass(rs_cpu_threads *threads, const void *arguments);

rs_cpu_pass rs_cpu_clear, rs_cpu_begin, rs_cpu_groups, rs_cpu_cull, rs_cpu_hiz;
rs_cpu_pass rs_cpu_clusters, rs_cpu_strokes, rs_cpu_clip, rs_cpu_report;
rs_cpu_pass rs_cpu_bands, rs_cpu_masked_bands;
rs_cpu_pass rs_cpu_lens_clusters, rs_cpu_lens_strokes, rs_cpu_lens_bands;
rs_cpu_pass rs_cpu_attributes, rs_cpu_shade, rs_cpu_resolve, rs_cpu_blend;
rs_cpu_pass rs_cpu_splat_count, rs_cpu_splat_allot, rs_cpu_splat_list, rs_cpu_splat_blend;

/* The fewest items to a task, which should be worth some microseconds. */
enum {
    RS_FEW = 8,  /* clusters, groups, tiles, and rows to clear */
    RS_MANY = 64 /* instances, triangles, and the items of a job */
};

static inline void rs_cpu_for(rs_cpu_threads *threads, rs_range_task *task, const void *arguments,
                              uint32_t count, uint32_t grain) {
    rs_thread_pool_run(&threads->pool, threads->count, task, arguments, count, grain);
}

/* Rows are numbered through all views. */
static inline uint32_t rs_row_count(const rs_target *target) {
    return (uint32_t)target->height * target->views;
}

static inline rs_pixel rs_row_start(const rs_target *target, uint32_t row) {
    return rs_nth_pixel(target, row * (uint32_t)target->width);
}

#endif
