#include "tensor/call.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "kernels/tensor/gradient_jobs.h"

enum {
    ALIGNMENT = 16,
    SCRATCH_ALIGNMENT = 256,
    GRAIN = 2048 /* items that are worth a thread's start */
};

bool rs_tensor_open(rs_tensor_run *run, rs_tensor_call *call, const void *desc, const void *other,
                    rs_error *err) {
    *run = (rs_tensor_run){.call = call, .err = err};
    return rs_given(call, err) && rs_given(desc, err) && rs_given(other, err);
}

static void note(rs_tensor_run *run, bool ok) {
    if (!ok) run->failed = run->ended = true;
}

bool rs_tensor_require(rs_tensor_run *run, bool holds, rs_status status, const char *format, ...) {
    if (holds || run->failed) return holds;
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    note(run, rs_fail(run->err, status, "%s", message));
    return false;
}

void rs_tensor_check_array(rs_tensor_run *run, const char *name, const void *array, bool needed) {
    rs_tensor_require(run, array || !needed || run->call->measure, RS_ERR_ARGUMENT, "%s is NULL",
                      name);
    rs_tensor_require(run, (uintptr_t)array % ALIGNMENT == 0, RS_ERR_ARGUMENT,
                      "%s does not start at a multiple of %d bytes", name, ALIGNMENT);
}

uint32_t rs_tensor_check_images(rs_tensor_run *run, uint32_t images, uint32_t height,
                                uint32_t width) {
    const double pixels = (double)images * height * width;
    return rs_tensor_require(run, pixels <= RS_MAX_TENSOR_ITEMS, RS_ERR_LIMIT,
                             "the images have %.3g pixels in all; the limit is 2^31", pixels)
               ? (uint32_t)pixels
               : 0;
}

uint32_t rs_tensor_check_geometry(rs_tensor_run *run, const rs_tensor_geometry *geometry) {
    rs_tensor_require(run, geometry->triangle_count <= RS_MAX_TENSOR_TRIANGLES, RS_ERR_LIMIT,
                      "there are %u triangles; the limit is %d", geometry->triangle_count,
                      RS_MAX_TENSOR_TRIANGLES);
    rs_tensor_require(run, geometry->vertex_count <= INT32_MAX, RS_ERR_LIMIT,
                      "there are %u vertices; the limit is 2^31", geometry->vertex_count);
    RS_CHECK_ARRAY(run, geometry, triangles, geometry->triangle_count);
    return rs_tensor_check_images(run, geometry->images, geometry->height, geometry->width);
}

void *rs_tensor_take(rs_tensor_run *run, size_t count, size_t item_bytes) {
    const size_t start = run->scratch_used;
    size_t bytes;
    if (!rs_tensor_require(
            run, !__builtin_mul_overflow(count, item_bytes, &bytes) && bytes < SIZE_MAX / 64,
            RS_ERR_LIMIT, "the call needs more scratch memory than there can be"))
        return NULL;
    run->scratch_used += (bytes + SCRATCH_ALIGNMENT - 1) / SCRATCH_ALIGNMENT * SCRATCH_ALIGNMENT;
    const bool fits = run->call->scratch && run->scratch_used <= run->call->scratch_bytes;
    return fits ? (char *)run->call->scratch + start : NULL;
}

/* The scratch memory must not depend on which gradients are wanted, or on anything else that a
 * measuring call may lack. */
rs_gradient rs_tensor_take_gradient(rs_tensor_run *run, float *values, size_t count) {
    uint64_t *sums = run->call->deterministic ? rs_tensor_take(run, count, sizeof *sums) : NULL;
    return (rs_gradient){values, sums, RS_SUM_FLOATS};
}

bool rs_tensor_start(rs_tensor_run *run) {
    rs_tensor_call *call = run->call;
    if (call->measure) {
        call->scratch_bytes = run->scratch_used;
        run->ended = true;
        return false;
    }
    RS_CHECK_ARRAY(run, call, scratch, run->scratch_used);
    rs_tensor_require(run, call->scratch_bytes >= run->scratch_used, RS_ERR_ARGUMENT,
                      "scratch_bytes is %zu, and the call needs %zu", call->scratch_bytes,
                      run->scratch_used);
    if (run->ended) return false;
    if (!call->on_device) run->threads = rs_alloc(1, sizeof *run->threads, run->err);
    run->started =
        call->on_device ? rs_tensor_gpu_enter(call, &run->guard, run->err) : run->threads != NULL;
    note(run, run->started);
    return run->started;
}

void rs_tensor_zero(rs_tensor_run *run, void *memory, size_t bytes) {
    if (run->ended || bytes == 0) return;
    if (run->call->on_device) {
        note(run, rs_tensor_gpu_zero(run->call, memory, bytes, run->err));
    } else {
        memset(memory, 0, bytes);
    }
}

void rs_tensor_job(rs_tensor_run *run, const rs_job *job, const void *arguments, uint32_t count) {
    const rs_tensor_call *call = run->call;
    if (run->ended || count == 0) return;
    if (call->on_device) {
        const rs_launch launch = {job->on_gpu(), RS_JOB_THREADS,
                                  .blocks = {(count - 1) / RS_JOB_THREADS + 1, 1, 1}};
        note(run, rs_tensor_gpu_launch(call, launch, arguments, count, run->err));
    } else {
        rs_thread_pool_run(run->threads, call->threads ? call->threads : rs_core_count(),
                           job->on_cpu, arguments, count, GRAIN);
    }
}

void rs_tensor_launch(rs_tensor_run *run, rs_launch launch, const void *arguments) {
    if (!run->ended) note(run, rs_tensor_gpu_launch(run->call, launch, arguments, 0, run->err));
}

void rs_tensor_accumulate(rs_tensor_run *run, const rs_job *job, const void *arguments,
                          uint32_t items, rs_gradient *gradient, size_t count) {
    const bool in_fixed_point = gradient->values && run->call->deterministic;
    if (gradient->values) rs_tensor_zero(run, gradient->values, count * sizeof *gradient->values);
    gradient->summation = in_fixed_point ? RS_FIND_LARGEST : RS_SUM_FLOATS;
    rs_tensor_job(run, job, arguments, items);
    if (!in_fixed_point) return;
    rs_tensor_zero(run, gradient->sums, count * sizeof *gradient->sums);
    gradient->summation = RS_SUM_FIXED;
    rs_tensor_job(run, job, arguments, items);
    for (size_t first = 0; first < count; first += RS_MAX_TENSOR_ITEMS) {
        const rs_gradient part = {gradient->values + first, gradient->sums + first, RS_SUM_FIXED};
        const size_t left = count - first;
        rs_tensor_job(run, &rs_finish_sum_job, &part,
                      left < RS_MAX_TENSOR_ITEMS ? (uint32_t)left : RS_MAX_TENSOR_ITEMS);
    }
}

bool rs_tensor_close(rs_tensor_run *run) {
    if (run->started && run->call->on_device) rs_tensor_gpu_leave(&run->guard);
    if (run->threads) rs_thread_pool_stop(run->threads);
    free(run->threads);
    return !run->failed;
}
