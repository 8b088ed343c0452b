#include "app/profile/reports.h"
#include "app/scene/primitives.h"

void print_primitives(FILE *out, const record *run) {
    const rs_scene_info counts = {.triangles = run->triangles,
                                  .lines = run->lines,
                                  .points = run->points,
                                  .splats = run->splats};
    char text[PRIMITIVES_TEXT_SIZE];
    emit(out, "%s", describe_primitives(&counts, text));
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
