/* Reporting a run's counters to the host. */
#ifndef RS_GEOMETRY_FEEDBACK_H
#define RS_GEOMETRY_FEEDBACK_H

#include "kernels/geometry/geometry.h"

enum { RS_REPORT_ITEMS = RS_RENDER_PASSES * RS_QUEUE_KINDS };

/* Writes to host memory are slow, so it reports only what calls for a change. */
RS_SHARED void rs_report(const rs_overflow_args *overflow, uint32_t item) {
    const rs_counters *counters = overflow->counters;
    rs_feedback *feedback = overflow->feedback;
    const uint32_t pass = item / RS_QUEUE_KINDS, kind = item % RS_QUEUE_KINDS;
    if (counters->lengths[pass][kind] > overflow->capacities[kind])
        feedback->lengths[pass][kind] = counters->lengths[pass][kind];
    if (item != 0) return;
    if (counters->longest_bin) feedback->longest_bin = counters->longest_bin;
    if (!overflow->cull.occlusion.predictor) return;
    feedback->occluded = counters->occluded;
    feedback->drawn = counters->lengths[RS_PASS_OPAQUE][RS_QUEUE_CLUSTERS] +
                      counters->lengths[RS_PASS_LATE][RS_QUEUE_CLUSTERS] + 1;
}

#endif
