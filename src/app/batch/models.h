/* The models of a batch, from a folder or a list, and their names. */
#ifndef RASTRUM_APP_BATCH_MODELS_H
#define RASTRUM_APP_BATCH_MODELS_H

#include <limits.h>

#include "app/cli/options.h"

#define LINK_REFUSAL                                                                               \
    "it is a link out of the input folder; to follow it, name its target's folder with --allow "   \
    "DIR"

typedef struct model {
    char *name;       /* UTF-8, with no "." or ".." among its parts */
    const char *path; /* absolute; in the same allocation */
    uint64_t listed;  /* the digest of its last line in the manifest, or 0 */
    bool refused;     /* it is a link out of the folder that was searched */
} model;

typedef struct model_list {
    model *items; /* those of this shard, in order of name */
    size_t count, capacity;
    char folder[PATH_MAX]; /* that was searched or, for a list, the root */
    size_t unreadable;     /* folders, which were reported */
    size_t skipped_files;  /* files that may be models, likewise */
} model_list;

/* Reports a failure. Call models_free afterwards either way. */
bool models_find(const options *opts, model_list *list);

model *models_named(const model_list *list, const char *name); /* or NULL */
void models_free(model_list *list);

#endif
