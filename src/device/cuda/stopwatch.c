#include "device/cuda/stopwatch.h"

static const char TIME[] = "time the frame";

bool rs_stopwatch_create(rs_stopwatch *watch, cudaStream_t stream, rs_error *err) {
    *watch = (rs_stopwatch){.stream = stream};
    for (size_t i = 0; i < RS_COUNT_OF(watch->marks); i++)
        if (!rs_cuda(cudaEventCreate(&watch->marks[i]), "create an event", err)) return false;
    return true;
}

void rs_stopwatch_destroy(rs_stopwatch *watch) {
    for (size_t i = 0; i < RS_COUNT_OF(watch->marks); i++)
        if (watch->marks[i]) rs_cuda_release(cudaEventDestroy(watch->marks[i]));
}

bool rs_stopwatch_start(rs_stopwatch *watch, rs_error *err) {
    watch->lap_count = 0;
    return rs_cuda(cudaEventRecord(watch->marks[0], watch->stream), TIME, err);
}

bool rs_stopwatch_lap(rs_stopwatch *watch, const char *name, rs_stage stage, rs_error *err) {
    watch->laps[watch->lap_count++] = (rs_kernel_time){.name = name, .stage = stage};
    return rs_cuda(cudaEventRecord(watch->marks[watch->lap_count], watch->stream), TIME, err);
}

bool rs_stopwatch_read(const rs_stopwatch *watch, rs_timing *timing, rs_error *err) {
    if (!rs_cuda(cudaEventSynchronize(watch->marks[watch->lap_count]), "finish the frame", err))
        return false;
    for (uint32_t i = 0; i < watch->lap_count; i++) {
        float ms = 0;
        if (!rs_cuda(cudaEventElapsedTime(&ms, watch->marks[i], watch->marks[i + 1]), TIME, err))
            return false;
        timing->frame_ms += ms;
        if (watch->laps[i].name)
            rs_timing_add(timing, watch->laps[i].name, watch->laps[i].stage, ms);
    }
    return true;
}
