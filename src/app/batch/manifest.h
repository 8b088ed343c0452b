/* The JSON Lines file of a batch's results, which several runs may share. It only reports: what is
 * done is known from each model's own folder. */
#ifndef RASTRUM_APP_BATCH_MANIFEST_H
#define RASTRUM_APP_BATCH_MANIFEST_H

#include <limits.h>
#include <pthread.h>

#include "app/batch/models.h"

enum { MANIFEST_VERSION = 1 };

typedef struct manifest {
    char path[PATH_MAX];
    int locks;
    pthread_mutex_t mutex;
    bool repeats; /* it may have two lines for one name */
} manifest;

/* Notes in each model what is there already. `folder` ends in a slash. */
bool manifest_open(manifest *self, const char *folder, int locks, const model_list *models,
                   rs_error *err);

/* Adds the model's line, unless that is its last already. `line` has no line end, and starts with
 * the version and the name. `shared` says that another run may have added it since. Any thread may
 * call it. */
bool manifest_add(manifest *self, const model *item, const char *line, bool shared, rs_error *err);

/* Leaves only the last line of each name. */
bool manifest_tidy(manifest *self, rs_error *err);

#endif
