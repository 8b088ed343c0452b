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
    return true;
}

void baseline_close(baseline *old) {
    json_decref(old->document);
    *old = (baseline){0};
}

/* Compares them as text, which rounds numbers as the baseline's were rounded. */
static bool warn_if_changed(const char *key, const json_t *before, const json_t *now) {
    if (!before) return true;
    const size_t format = JSON_ENCODE_ANY | JSON_SORT_KEYS | JSON_REAL_PRECISION(JSON_DIGITS);
    char *old_text = json_dumps(before, format), *new_text = json_dumps(now, format);
    const bool ok = old_text && new_text;
    if (ok && strcmp(old_text, new_text) != 0)
        say("warning: the baseline differs in %s: %s then, %s now", key, old_text, new_text);
    free(old_text);
    free(new_text);
    return ok;
}

static bool warn_of_changes(const baseline *old, const record *run) {
    json_t *conditions = conditions_to_json(run), *value;
    bool ok = conditions;
    const char *key;
    json_object_foreach(conditions, key, value) {
        ok = ok && warn_if_changed(key, json_object_get(old->document, key), value);
    }
    json_decref(conditions);
    return ok || fail("out of memory");
}

static void print_change(FILE *out, const char *label, double before, double now) {
    emit(out, "%-20s%10.3f%10.3f%+10.3f", label, before, now, now - before);
    if (before > 0) emit(out, "%+9.1f%%", 100 * (now - before) / before);
    emit(out, "\n");
}

bool baseline_compare(FILE *out, const baseline *old, const record *run) {
    const summary *before = &old->frame_ms, *now = &run->whole.frame_ms;
    emit(out, "\n%-20s%10s%10s%10s\n", "ms", "baseline", "now", "change");
    print_change(out, "frame median", before->median, now->median);
    print_change(out, "frame p95", before->p95, now->p95);
    print_change(out, "frame p99", before->p99, now->p99);
    print_change(out, "frame max", before->max, now->max);
    for (int stage = 0; stage < RS_STAGE_COUNT; stage++)
        print_change(out, stage_names[stage], old->stage_ms[stage], run->whole.stage_ms[stage]);
    (void)fflush(out); /* so that the warnings follow it */
    return warn_of_changes(old, run);
}
