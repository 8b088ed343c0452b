/* The report for scripts, and for --baseline. Each builder returns NULL if memory is exhausted. */
#include <stdlib.h>

#include "app/profile/counters.h"
#include "app/profile/reports.h"
#include "app/util/text.h"

/* These two take over both arguments, so a failure anywhere ends in NULL and leaks nothing. */
static json_t *append(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) == 0) return array;
    json_decref(array);
    return NULL;
}

static json_t *merge(json_t *object, json_t *more) {
    if (json_object_update_new(object, more) == 0) return object;
    json_decref(object);
    return NULL;
}

static json_t *choice_to_json(flag_id id, uint32_t index) {
    size_t length;
    const char *name = options_choice_name(id, index, &length);
    return json_stringn(name, length);
}

static json_t *camera_to_json(const rs_camera *camera) {
    const double *eye = camera->eye, *target = camera->target, *up = camera->up;
    const bool orthographic = camera->ortho_height > 0;
    /* clang-format off */
    return json_pack("{s[fff] s[fff] s[fff] sf ss*}",
        "eye", eye[0], eye[1], eye[2],
        "target", target[0], target[1], target[2],
        "up", up[0], up[1], up[2],
        orthographic ? "ortho" : "fov", orthographic ? camera->ortho_height : camera->fov_degrees,
        "lens_model", camera->lens ? rs_lens_model_name(camera->lens->model, NULL) : NULL);
    /* clang-format on */
}

static json_t *environment_to_json(const record *run) {
    const char *path = run->opts->environment.path;
    if (run->view.environment) return name_to_json(path ? path : "scene");
    static const char *const lightings[] = {"studio", "none", "even"};
    return json_string(lightings[run->view.lighting]);
}

json_t *conditions_to_json(const record *run) {
    const rs_view *view = &run->view;
    /* clang-format off */
    return json_pack("{so so si sI sI sI sI si si si so so so sb sb sb sb sb sb sb sf sf so so so"
                     " sb sb si}",
        "backend", choice_to_json(FLAG_BACKEND, run->renderer.backend),
        "device", name_to_json(run->renderer.device.name),
        "processors", (int)run->renderer.device.processors,
        "triangles", (json_int_t)run->triangles,
        "lines", (json_int_t)run->lines,
        "points", (json_int_t)run->points,
        "splats", (json_int_t)run->splats,
        "width", (int)view->width,
        "height", (int)view->height,
        "samples", (int)view->samples,
        "pass", choice_to_json(FLAG_PASS, view->pass),
        "shading", choice_to_json(FLAG_SHADING, view->shading),
        "env", environment_to_json(run),
        "shadows", view->shadows,
        "env_shadows", view->environment_shadows,
        "sun", view->sun_lux > 0,
        "ground", view->ground != RS_GROUND_NONE,
        "clip", run->opts->given[FLAG_CLIP],
        "ao", view->ambient_occlusion == RS_SWITCH_ON,
        "edges", view->edges,
        "point_size", view->point_size,
        "line_width", view->line_width,
        "cull", choice_to_json(FLAG_CULL, view->cull),
        "model_up", choice_to_json(FLAG_MODEL_UP, run->opts->model_up),
        "camera", camera_to_json(&view->camera),
        "orbit", run->opts->given[FLAG_ORBIT],
        "play", run->opts->given[FLAG_PLAY],
        "views", (int)run->views->list.count);
    /* clang-format on */
}

static json_t *files_to_json(const options *opts) {
    json_t *files = json_array();
    for (size_t i = 0; i < opts->file_count; i++)
        files = append(files, name_to_json(opts->files[i]));
    return files;
}

static json_t *span_to_json(const span *frames) {
    json_t *stages = json_array();
    for (int stage = 0; stage < RS_STAGE_COUNT; stage++)
        stages = append(stages, json_pack("{ss sf}", "name", stage_names[stage], "median_ms",
                                          frames->stage_ms[stage]));
    const summary *ms = &frames->frame_ms;
    /* clang-format off */
    return json_pack("{sI s{sf sf sf sf} sf so}",
        "frames", (json_int_t)frames->count,
        "frame_ms", "median", ms->median, "p95", ms->p95, "p99", ms->p99, "max", ms->max,
        "share_within_60fps", ms->within_budget,
        "stages", stages);
    /* clang-format on */
}

static json_t *kernels_to_json(const record *run) {
    json_t *kernels = json_array();
    for (const kernel_row *row = run->kernels; row < run->kernels + run->kernel_count; row++)
        kernels = append(kernels, json_pack("{ss ss sf}", "name", row->name, "stage",
                                            stage_names[row->stage], "median_ms", row->median_ms));
    return kernels;
}

static json_t *counters_to_json(const rs_work *work) {
    json_t *groups = json_object();
    for (const counter *each = counters; groups && each->key; each++) {
        json_t *entry =
            json_pack("{s{sI}}", each->group, each->key, (json_int_t)counter_value(each, work));
        if (json_object_update_recursive(groups, entry) != 0) {
            json_decref(groups);
            groups = NULL;
        }
        json_decref(entry);
    }
    return groups;
}

static json_t *snapshots_to_json(const record *run) {
    json_t *snapshots = json_array();
    for (size_t i = 0; i < run->snapshot_count; i++) {
        const span *each = &run->snapshots[i];
        snapshots = append(snapshots, merge(json_pack("{sf}", "start_s", each->start_ms / 1e3),
                                            span_to_json(each)));
    }
    return snapshots;
}

static json_t *phases_to_json(const double ms[RS_PHASE_COUNT]) {
    json_t *phases = json_array();
    for (int phase = 0; phase < RS_PHASE_COUNT; phase++)
        phases = append(phases,
                        json_pack("{ss sf}", "name", phase_names[phase], "median_ms", ms[phase]));
    return phases;
}

static json_t *causes_to_json(const worst_frame *worst, cause_kind kind) {
    const ranking *list = &worst->causes[kind];
    json_t *causes = json_array();
    for (const cause *item = list->items; item < list->items + list->count; item++) {
        const rs_cost *cost = &item->cost;
        /* clang-format off */
        json_t *entry = json_pack("{so sI sf s{sf sf sf sf sf} sI sI}",
            "name", name_to_json(item->name),
            "index", (json_int_t)item->index,
            "estimated_ms", cost->ms,
            "parts_ms", "geometry", cost->geometry_ms, "raster", cost->raster_ms,
                        "shade", cost->shade_ms, "shadows", cost->shadows_ms,
                        "transmission", cost->transmission_ms,
            "primitives", (json_int_t)cost->primitives,
            "fragments", (json_int_t)cost->fragments);
        /* clang-format on */
        if (kind == CAUSE_OBJECT)
            entry = merge(entry, json_pack("{sI}", "instances", (json_int_t)item->instances));
        causes = append(causes, entry);
    }
    return causes;
}

static json_t *worst_to_json(const record *run) {
    const worst_frame *worst = &run->worst;
    /* clang-format off */
    return json_pack("{sI sf ss so so so so so so so}",
        "frame", (json_int_t)worst->frame,
        "ms", run->frames[worst->frame].ms,
        "flags", worst->flags,
        "camera", camera_to_json(&worst->camera),
        "view", run->views->list.count ? json_integer(worst->view) : json_null(),
        "time", worst->at.animation != RS_REST_POSE ? json_real(worst->at.seconds) : json_null(),
        "passes", phases_to_json(worst->phase_ms),
        "objects", causes_to_json(worst, CAUSE_OBJECT),
        "materials", causes_to_json(worst, CAUSE_MATERIAL),
        "lights", causes_to_json(worst, CAUSE_LIGHT));
    /* clang-format on */
}

static json_t *noise_to_json(double noise) {
    return isnan(noise) ? json_null() : json_real(noise);
}

static json_t *comparison_to_json(const comparison *compared) {
    if (!compared->count) return json_null();
    json_t *changes = json_array();
    for (const change *row = compared->rows; row < compared->rows + compared->count; row++)
        changes = append(changes, json_pack("{ss sf sf ss?}", "name", row->name, "baseline_ms",
                                            row->before_ms, "now_ms", row->now_ms, "verdict",
                                            row->verdict ? verdict_names[row->verdict] : NULL));
    return json_pack("{so so sO sb}", "noise", noise_to_json(compared->noise), "changes", changes,
                     "differences", compared->differences, "regressed", compared->regressed);
}

static json_t *details_to_json(const record *run) {
    const bool read_back = run->view.pass == RS_PASS_FULL;
    /* clang-format off */
    return json_pack("{so so sf sf so s{sI sI} so sb so so so so}",
        "kernels", kernels_to_json(run),
        "counters", counters_to_json(&run->work),
        "load_ms", run->load_ms,
        "upload_ms", run->upload_ms,
        "read_back_ms", read_back ? json_real(run->read_back_ms) : json_null(),
        "peak_bytes", "device", (json_int_t)run->renderer.peak_bytes,
                      "host", (json_int_t)run->host_peak_bytes,
        "snapshots", snapshots_to_json(run),
        "interrupted", run->interrupted,
        "passes", phases_to_json(run->phase_ms),
        "noise", noise_to_json(run->noise),
        "worst_frame", worst_to_json(run),
        "baseline", comparison_to_json(&run->compared));
    /* clang-format on */
}

bool write_json(FILE *out, const record *run) {
    json_t *document = json_pack("{so}", "files", files_to_json(run->opts));
    document = merge(document, conditions_to_json(run));
    document = merge(document, span_to_json(&run->whole));
    document = merge(document, details_to_json(run));
    char *text = dump_json(document, JSON_INDENT(2) | JSON_REAL_PRECISION(JSON_DIGITS));
    const bool ok = text && fputs(text, out) >= 0;
    free(text);
    json_decref(document);
    emit(out, "\n");
    return ok;
}
