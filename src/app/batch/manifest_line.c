#include "app/batch/manifest_line.h"

#include <string.h>

#include "app/util/text.h"

enum { MANIFEST_VERSION = 1 };

/* Takes over `details`. */
static char *make_line(const line_subject *subject, const char *status, json_t *details) {
    json_t *line = json_pack("{si ss so ss so}", "version", MANIFEST_VERSION, "name", subject->name,
                             "file", name_to_json(subject->path), "status", status, "settings",
                             name_to_json(subject->settings));
    json_t *warnings = subject->warnings;
    const bool whole =
        json_object_update(line, details) == 0 &&
        (!json_array_size(warnings) || json_object_set(line, "warnings", warnings) == 0);
    char *text = whole ? json_dumps(line, 0) : NULL;
    json_decref(line);
    json_decref(details);
    return text;
}

char *line_for_success(const line_subject *subject, const setup *job, uint32_t views,
                       bool normalized) {
    const rs_scene_info info = rs_scene_describe(job->scene);
    const json_int_t count = views, triangles = (json_int_t)info.triangles;
    const char *error = info.missing_textures ? "drawn without a texture" : NULL;
    if (info.missing_material_files) error = "drawn without a material file";
    const double *center = job->center;
    json_t *details =
        normalized
            ? json_pack("{sI sI s[fff] sf ss*}", "views", count, "triangles", triangles, "center",
                        center[0], center[1], center[2], "scale", job->scale, "error", error)
            : json_pack("{sI sI ss*}", "views", count, "triangles", triangles, "error", error);
    if (info.splats &&
        json_object_set_new(details, "splats", json_integer((json_int_t)info.splats)) != 0) {
        json_decref(details);
        return NULL;
    }
    return make_line(subject, error ? "incomplete" : "ok", details);
}

char *line_for_failure(const line_subject *subject, const char *error, bool stale) {
    return make_line(
        subject, "failed",
        json_pack("{so so*}", "error", name_to_json(error), "stale", stale ? json_true() : NULL));
}

json_t *line_value(const char *line, const char *key) {
    const char *at = strstr(line, key);
    return at ? json_loads(at + strlen(key), JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL) : NULL;
}

json_t *line_name(const char *line) {
    const bool is_ours = strstr(line, "\"version\":") && strstr(line, "\"file\":") &&
                         strstr(line, "\"status\":") && strstr(line, "\"settings\":");
    return is_ours ? line_value(line, "\"name\":") : NULL;
}

bool line_has_warnings(const char *line) {
    return strstr(line, "\"warnings\":");
}

bool line_is_incomplete(const char *line) {
    return strstr(line, "\"status\": \"incomplete\"");
}
