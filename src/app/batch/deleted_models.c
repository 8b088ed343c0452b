#include "app/batch/deleted_models.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "app/batch/locks.h"
#include "app/batch/manifest_line.h"
#include "app/batch/stamp.h"
#include "app/util/digest.h"
#include "app/util/paths.h"
#include "app/util/text.h"

typedef struct search {
    const model_list *models;
    const uint32_t *shard;
    json_t *lines; /* of the models that seem to be gone, by name */
} search;

static bool is_gone(const char *path) {
    return access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

static const char *string_in(const json_t *line, const char *key) {
    const char *text = json_string_value(json_object_get(line, key));
    return text ? text : "";
}

/* A file outside this run's folder may be on a disk that only another machine has. */
static bool note_if_gone(void *context, const char *text, const char *name) {
    const search *self = context;
    if (!name || digest_of(name) % self->shard[1] != self->shard[0] % self->shard[1] ||
        models_named(self->models, name))
        return true;
    (void)json_object_del(self->lines, name);
    json_t *line = json_loads(text, 0, NULL);
    const char *path = string_in(line, "file");
    const bool gone = *path && strcmp(string_in(line, "status"), "failed") != 0 &&
                      is_within(path, self->models->folder) && is_gone(path);
    const bool ok = !gone || json_object_set(self->lines, name, line) == 0;
    json_decref(line);
    return ok;
}

/* The stamp decides: another run may have filled the folder since, and a line cannot spell a path
 * that is not UTF-8. */
static bool mark(batch_context *context, const char *name, const json_t *old, size_t *count,
                 rs_error *err) {
    char folder[PATH_MAX];
    stamp found = {0};
    if (snprintf(folder, sizeof folder, "%s%s/", context->folder, name) < PATH_MAX)
        stamp_read(&found, folder);
    bool ok = true;
    if (!found.text || is_gone(found.model_path)) {
        const line_subject subject = {name, string_in(old, "file"), string_in(old, "settings"),
                                      NULL};
        char *line = line_for_failure(&subject, "the file no longer exists", found.text);
        ok = line ? manifest_add(&context->manifest, NULL, line, err)
                  : fail_with(err, RS_ERR_MEMORY, "out of memory");
        *count += ok;
        free(line);
    }
    stamp_free(&found);
    return ok;
}

bool deleted_models_mark(batch_context *context, const model_list *models, rs_error *err) {
    if (!context->manifest.unlisted) return true;
    search self = {models, context->opts->shard, json_object()};
    bool ok = manifest_read(&context->manifest, note_if_gone, &self, err);
    size_t count = 0;
    const char *name;
    json_t *line;
    json_object_foreach(self.lines, name, line) {
        if (!ok || !lock_take(context->locks, digest_of(name), context->stop)) break;
        ok = mark(context, name, line, &count, err);
        lock_release(context->locks, digest_of(name));
    }
    json_decref(self.lines);
    if (count) say("%zu in the manifest marked as failed, as the file no longer exists", count);
    return ok;
}
