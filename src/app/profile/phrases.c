#include <inttypes.h>

#include "app/profile/reports.h"

void print_primitives(FILE *out, const record *run) {
    const uint64_t counts[] = {run->triangles, run->lines, run->points, run->splats};
    static const char *const names[] = {"triangles", "lines", "points", "splats"};
    const char *before = "";
    for (int i = 0; i < 4; i++) {
        if (!counts[i] && (i > 0 || run->lines || run->points || run->splats)) continue;
        emit(out, "%s%" PRIu64 " %s", before, counts[i], names[i]);
        before = ", ";
    }
}

void print_settings(FILE *out, const record *run) {
    const rs_view *view = &run->view;
    emit(out, "%ux%u, samples %u, %s pass, ", view->width, view->height, view->samples,
         view->pass == RS_PASS_FULL ? "full" : "visibility");
    if (run->views->list.count)
        emit(out, "views %u", run->views->list.count);
    else
        emit(out, "%s camera", run->opts->given[FLAG_ORBIT] ? "orbiting" : "still");
    emit(out, "%s, frames %zu", run->opts->given[FLAG_PLAY] ? ", playing" : "", run->frame_count);
}

void print_worst(FILE *out, const record *run) {
    const worst_frame *worst = &run->worst;
    emit(out, "Frame %zu took %.3f ms, and its kernels %.3f ms when it was drawn again.",
         worst->frame, run->frames[worst->frame].ms, worst->kernels_ms);
}

void print_noise(FILE *out, const comparison *compared) {
    if (isnan(compared->noise))
        emit(out, "Telling noise from change takes %d frames.", MIN_JUDGED_FRAMES);
    else
        emit(out, "Changes of up to %.1f%% are noise in these runs.", 100 * compared->noise);
}
