#include "device/cuda/timer.h"

static const char TIME[] = "time the frame";

void rs_timer_destroy(rs_timer *timer) {
    for (size_t i = 0; i < RS_COUNT_OF(timer->marks); i++) rs_drop_event(timer->marks[i]);
}

static bool mark(rs_timer *timer, cudaStream_t stream, rs_error *err) {
    cudaEvent_t *event = &timer->marks[timer->lap_count];
    return (*event || rs_cuda(cudaEventCreate(event), "create an event", err)) &&
           rs_cuda(cudaEventRecord(*event, stream), TIME, err);
}

bool rs_timer_start(rs_timer *timer, cudaStream_t stream, rs_error *err) {
    timer->lap_count = 0;
    return mark(timer, stream, err);
}

bool rs_timer_lap(rs_timer *timer, cudaStream_t stream, rs_lap lap, rs_error *err) {
    timer->laps[timer->lap_count++] = lap;
    return mark(timer, stream, err);
}

bool rs_timer_read(const rs_timer *timer, rs_timing *timing, rs_error *err) {
    if (!rs_cuda(cudaEventSynchronize(timer->marks[timer->lap_count]), "finish the frame", err))
        return false;
    for (uint32_t i = 0; i < timer->lap_count; i++) {
        float ms = 0;
        if (!rs_cuda(cudaEventElapsedTime(&ms, timer->marks[i], timer->marks[i + 1]), TIME, err))
            return false;
        timing->frame_ms += ms;
        const rs_lap *lap = &timer->laps[i];
        if (lap->name) rs_timing_add(timing, lap->name, lap->stage, lap->phase, ms);
    }
    return true;
}
