/* One line of the manifest: JSON, with no line end. Each is returned to be freed, or is NULL if
 * memory is exhausted. */
#ifndef RASTRUM_APP_BATCH_MANIFEST_LINE_H
#define RASTRUM_APP_BATCH_MANIFEST_LINE_H

#include <jansson.h>

#include "app/scene/setup.h"

#define LINE_START "{\"version\": 1, \"name\": "

typedef struct line_subject {
    const char *name, *path, *settings;
    json_t *warnings; /* an array, or NULL */
} line_subject;

char *line_for_success(const line_subject *subject, const setup *job, uint32_t views,
                       bool normalized);

/* `stale` says that its folder holds the outputs of an earlier run. */
char *line_for_failure(const line_subject *subject, const char *error, bool stale);

/* A new reference, or NULL. Only that value is parsed: every shard reads all the lines, and there
 * can be millions. `key` is written with its quotes and its colon, which no string can hold. */
json_t *line_value(const char *line, const char *key);

/* NULL unless it is a line that a batch writes. */
json_t *line_name(const char *line);

bool line_has_warnings(const char *line);
bool line_is_incomplete(const char *line);

#endif
