#include "app/profile/baseline.h"

#include <errno.h>
#include <string.h>

#include "app/util/text.h"

#define USE_PROFILE "; give a file that 'rastrum profile --json' wrote"

/* Editors on Windows add one. */
static void skip_byte_order_mark(FILE *file) {
    for (const char *mark = "\xEF\xBB\xBF"; *mark; mark++) {
        const int byte = getc(file);
        if (byte == (unsigned char)*mark) continue;
        (void)ungetc(byte, file);
        return;
    }
}

static json_t *read_document(const char *path) {
    FILE *file = fopen(path, "rbe");
    json_t *document = NULL;
    json_error_t problem = {0};
    if (file) {
        skip_byte_order_mark(file);
        document = json_loadf(file, 0, &problem);
    }
    if (!file || (!document && ferror(file)))
        say("cannot read the baseline %s: %s", path, strerror(errno));
    else if (!document)
        say("the baseline %s is not JSON (line %d: %s)" USE_PROFILE, path, problem.line,
            problem.text);
    if (file) (void)fclose(file);
    return document;
}

static bool read_time(const json_t *object, const char *key, double *ms) {
    const json_t *value = json_object_get(object, key);
    *ms = json_number_value(value);
    return json_is_number(value) && *ms >= 0;
}

static bool read_stage(const json_t *stages, const char *wanted, double *ms) {
    for (size_t i = 0; i < json_array_size(stages); i++) {
        const json_t *stage = json_array_get(stages, i);
        const char *name = json_string_value(json_object_get(stage, "name"));
        if (name && strcmp(name, wanted) == 0) return read_time(stage, "median_ms", ms);
    }
    return false;
}

bool baseline_open(const char *path, baseline *old) {
    *old = (baseline){.document = read_document(path)};
    if (!old->document) return false;
    const json_t *frame = json_object_get(old->document, "frame_ms");
    summary *ms = &old->frame_ms;
    if (!read_time(frame, "median", &ms->median) || !read_time(frame, "p95", &ms->p95) ||
        !read_time(frame, "p99", &ms->p99) || !read_time(frame, "max", &ms->max))
        return fail("the baseline %s has no frame times in \"frame_ms\"" USE_PROFILE, path);
    const json_t *stages = json_object_get(old->document, "stages");
    for (int stage = 0; stage < RS_STAGE_COUNT; stage++)
        if (!read_stage(stages, stage_names[stage], &old->stage_ms[stage]))
            return fail("the baseline %s has no time for the stage %s" USE_PROFILE, path,
                        stage_names[stage]);
    const json_t *phases = json_object_get(old->document, "passes");
    for (int phase = 0; phase < RS_PHASE_COUNT; phase++)
        if (!read_stage(phases, phase_names[phase], &old->phase_ms[phase]))
            old->phase_ms[phase] = NAN;
    if (!read_time(old->document, "noise", &old->noise)) old->noise = NAN;
    return true;
}

void baseline_close(baseline *old) {
    json_decref(old->document);
    *old = (baseline){0};
}

/* Compares them as text, which rounds numbers as the baseline's were rounded. */
static bool note_if_changed(const char *key, const json_t *before, const json_t *now,
                            json_t *notes) {
    if (!before) return true;
    const size_t format = JSON_ENCODE_ANY | JSON_SORT_KEYS | JSON_REAL_PRECISION(JSON_DIGITS);
    char *old_text = dump_json(before, format), *new_text = dump_json(now, format);
    bool ok = old_text && new_text;
    if (ok && strcmp(old_text, new_text) != 0)
        ok = json_array_append_new(
                 notes, json_sprintf("%s: %s then, %s now", key, old_text, new_text)) == 0;
    free(old_text);
    free(new_text);
    return ok;
}

static bool note_differences(const baseline *old, record *run) {
    json_t *conditions = conditions_to_json(run), *value;
    json_t *notes = run->compared.differences = json_array();
    bool ok = conditions && notes;
    const char *key;
    json_object_foreach(conditions, key, value) {
        ok = ok && note_if_changed(key, json_object_get(old->document, key), value, notes);
    }
    json_decref(conditions);
    return ok || fail("out of memory");
}

static void add_row(comparison *compared, const char *name, double before_ms, double now_ms,
                    double noise, double least_ms) {
    compared->rows[compared->count++] =
        (change){name, before_ms, now_ms, judge(before_ms, now_ms, noise, least_ms)};
}

bool baseline_compare(const baseline *old, record *run) {
    const summary *before = &old->frame_ms, *now = &run->whole.frame_ms;
    comparison *compared = &run->compared;
    /* A baseline that does not give its noise is taken to have this run's. */
    const double noise = compared->noise =
        hypot(run->noise, isnan(old->noise) ? run->noise : old->noise);
    add_row(compared, "frame median", before->median, now->median, noise, 0);
    /* The tail is too few frames to judge. */
    add_row(compared, "frame p95", before->p95, now->p95, NAN, 0);
    add_row(compared, "frame p99", before->p99, now->p99, NAN, 0);
    add_row(compared, "frame max", before->max, now->max, NAN, 0);
    const double least_ms = MIN_NOISE * fmin(before->median, now->median);
    for (int stage = 0; stage < RS_STAGE_COUNT; stage++)
        add_row(compared, stage_names[stage], old->stage_ms[stage], run->whole.stage_ms[stage],
                noise, least_ms);
    for (int phase = 0; phase < RS_PHASE_COUNT; phase++)
        if (old->phase_ms[phase] + run->phase_ms[phase] > 0)
            add_row(compared, phase_names[phase], old->phase_ms[phase], run->phase_ms[phase], noise,
                    least_ms);
    compared->past_threshold = run->opts->given[FLAG_THRESHOLD] &&
                               now->median > before->median * (1 + run->opts->threshold / 100);
    compared->regressed = compared->past_threshold && compared->rows[0].verdict == VERDICT_SLOWER;
    return note_differences(old, run);
}

bool baseline_say_outcome(const record *run) {
    const comparison *compared = &run->compared;
    for (size_t i = 0; i < json_array_size(compared->differences); i++)
        say("warning: the baseline differs in %s",
            json_string_value(json_array_get(compared->differences, i)));
    if (!run->opts->given[FLAG_THRESHOLD]) return true;
    if (isnan(compared->noise))
        return fail("--threshold needs at least %d frames, and the run had %zu", MIN_JUDGED_FRAMES,
                    run->frame_count);
    const change *median = &compared->rows[0];
    if (compared->past_threshold)
        say("%sthe median frame went from %.3f to %.3f ms, past the threshold of %g%% %s the noise "
            "of %.1f%%",
            compared->regressed ? "" : "warning: ", median->before_ms, median->now_ms,
            run->opts->threshold, compared->regressed ? "and" : "but within",
            100 * compared->noise);
    return true;
}
