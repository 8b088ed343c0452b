/* Chrome's Trace Event Format, printed event by event, as there can be millions. */
#include "app/profile/reports.h"

typedef enum track { TRACK_SETUP = 1, TRACK_FRAMES, TRACK_STAGES, TRACK_KERNELS } track;

static void name_track(FILE *out, track which, const char *name) {
    emit(out,
         ",\n{\"ph\":\"M\",\"pid\":1,\"tid\":%d,\"name\":\"thread_name\",\"args\":{\"name\":\"%s\"}"
         "}",
         (int)which, name);
}

/* Leaves the event open for arguments. `name` is an identifier of ours, and needs no escapes. */
static void open_event(FILE *out, track which, const char *name, double start_ms, double ms) {
    emit(out, ",\n{\"ph\":\"X\",\"pid\":1,\"tid\":%d,\"name\":\"%s\",\"ts\":%.3f,\"dur\":%.3f",
         (int)which, name, start_ms * 1e3, ms * 1e3);
}

static void write_setup(FILE *out, const char *name, double start_ms, double ms) {
    open_event(out, TRACK_SETUP, name, start_ms, ms);
    emit(out, "}");
}

static void write_part(FILE *out, track which, const char *name, double start_ms, double ms,
                       size_t frame) {
    if (ms <= 0) return;
    open_event(out, which, name, start_ms, ms);
    emit(out, ",\"args\":{\"frame\":%zu}}", frame);
}

static void write_breakdown(FILE *out, const record *run, const breakdown *parts,
                            double origin_ms) {
    double stage_start_ms = origin_ms + parts->start_ms;
    for (rs_stage stage = 0; stage < RS_STAGE_COUNT; stage++) {
        write_part(out, TRACK_STAGES, stage_names[stage], stage_start_ms, parts->stage_ms[stage],
                   parts->frame);
        double start_ms = stage_start_ms;
        for (size_t i = 0; i < run->kernel_count; i++) {
            if (run->kernels[i].stage != stage) continue;
            write_part(out, TRACK_KERNELS, run->kernels[i].name, start_ms, parts->kernel_ms[i],
                       parts->frame);
            start_ms += parts->kernel_ms[i];
        }
        stage_start_ms += parts->stage_ms[stage];
    }
}

bool write_trace(FILE *out, const record *run) {
    json_t *process = json_pack("{ss si ss s{ss}}", "ph", "M", "pid", 1, "name", "process_name",
                                "args", "name", run->title);
    emit(out, "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n");
    const bool named = json_dumpf(process, out, JSON_COMPACT) == 0;
    json_decref(process);
    name_track(out, TRACK_SETUP, "setup");
    name_track(out, TRACK_FRAMES, "frames");
    name_track(out, TRACK_STAGES, "stages");
    name_track(out, TRACK_KERNELS, "kernels");

    write_setup(out, "load", 0, run->load_ms);
    write_setup(out, "upload", run->load_ms, run->upload_ms);
    const double origin_ms = run->load_ms + run->upload_ms;
    for (size_t i = 0; i < run->frame_count; i++)
        write_part(out, TRACK_FRAMES, "frame", origin_ms + run->frames[i].start_ms,
                   run->frames[i].ms, i);
    for (size_t i = 0; i < run->breakdown_count; i++)
        write_breakdown(out, run, &run->breakdowns[i], origin_ms);
    emit(out, "\n]}\n");
    return named;
}
