/* The JSON Lines file of a batch's results, which several runs may share. It only reports: what is
 * done is known from each model's own folder. Lines that no batch wrote are kept as they are. */
#ifndef RASTRUM_APP_BATCH_MANIFEST_H
#define RASTRUM_APP_BATCH_MANIFEST_H

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/types.h>

#include "app/batch/models.h"

typedef struct manifest {
    char path[PATH_MAX];
    int locks;
    const model_list *models; /* each with the digest of its last line */
    pthread_mutex_t mutex;

    int file; /* as last read, or -1; kept open, so that no other file can take its inode */
    ino_t inode;
    off_t read_to;
    size_t listed, unlisted, foreign; /* lines of `models`, of other models, and of no batch */
    bool repeats;                     /* it may have two lines for one name */
} manifest;

/* `name` is NULL for a line that no batch wrote. A failure is left in errno. */
typedef bool line_reader(void *context, const char *line, const char *name);

/* Refuses a file that no batch wrote. `folder` ends in a slash. Call manifest_close either way. */
bool manifest_open(manifest *self, const char *folder, int locks, const model_list *models,
                   rs_error *err);
void manifest_close(manifest *self);

bool manifest_read(const manifest *self, line_reader *read_line, void *context, rs_error *err);

/* Adds the line, unless that is the last for `item` already. `item` is NULL for a model that is not
 * in this run. Any thread may call it that holds the model's lock. */
bool manifest_add(manifest *self, const model *item, const char *line, rs_error *err);

/* Leaves only the last line of each name. */
bool manifest_tidy(manifest *self, rs_error *err);

#endif
