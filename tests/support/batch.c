#include "support/batch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/saved.h"

const char *formatted(const char *format, ...) {
    static char names[2][256];
    static int turn;
    char *name = names[turn++ % 2];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(name, sizeof *names, format, values);
    va_end(values);
    return name;
}

const char *write_triangle(const char *name, int distance) {
    char text[128];
    (void)snprintf(text, sizeof text, "v -1 -1 -%d\nv 1 -1 -%d\nv 0 %d -%d\nf 1 2 3\n", distance,
                   distance, distance, distance);
    return scratch_text(name, text);
}

void assert_drawn_from(const char *folder, int distance) {
    float *depth = read_saved_npy(formatted("%s/depth_000.npy", folder), "'<f4'", "(1, 1)", 1);
    assert_near(*depth, distance, 1e-4);
    free(depth);
}

json_t *read_manifest(const char *folder) {
    json_t *lines = json_object();
    char *text = read_saved(formatted("%s/manifest.jsonl", folder), NULL), *rest = text;
    while (rest && *rest) {
        const char *line = strsep(&rest, "\n");
        json_t *record = json_loads(line, 0, NULL);
        const char *name = json_string_value(json_object_get(record, "name"));
        assert_true(name && rest && !json_object_get(lines, name));
        assert_int_equal(json_integer_value(json_object_get(record, "version")), 1);
        json_object_set_new(lines, name, record);
    }
    free(text);
    return lines;
}

void assert_listed(const char *folder, const char *name, const char *key, const char *part) {
    json_t *lines = read_manifest(folder);
    char *value = json_dumps(json_object_get(json_object_get(lines, name), key), JSON_ENCODE_ANY);
    assert_non_null(value);
    assert_contains(value, part);
    free(value);
    json_decref(lines);
}

void assert_sums(outcome result, int status, const char *sums) {
    assert_status(result, status);
    assert_contains(result.err, formatted("rastrum: %s", sums));
}
