/* The folder of one model's outputs. It is filled under a hidden name and then renamed, and holds a
 * stamp that tells what it was made from. All paths of folders end in a slash. */
#ifndef RASTRUM_APP_BATCH_SHELF_H
#define RASTRUM_APP_BATCH_SHELF_H

#include <limits.h>

#include "app/batch/models.h"

#define CAMERAS_FILE "cameras.json"
#define INSTANCES_FILE "instances.json"

typedef struct shelf {
    const model *item;
    const char *settings;
    uint64_t key; /* for its lock */
    char path[PATH_MAX], draft[PATH_MAX], retired[PATH_MAX];
} shelf;

typedef enum shelf_state {
    SHELF_EMPTY,
    SHELF_STALE, /* from other settings or sources, or no longer whole */
    SHELF_DONE,
    SHELF_BLOCKED /* by something that must not be replaced, which was reported */
} shelf_state;

/* Reports a name that is too long. */
bool shelf_locate(shelf *self, const char *folder, const model *item, const char *settings);

/* With SHELF_DONE, `line` is the one that was stamped, to be freed; otherwise it is NULL. */
shelf_state shelf_inspect(const shelf *self, char **line);

/* Removes the hidden folders, which a run that was killed may have left too. */
void shelf_sweep(const shelf *self);

bool shelf_start_draft(const shelf *self, rs_error *err);

/* The sizes and times of the scene's files, as they are now. */
uint64_t sources_digest(const rs_scene *scene);

/* Stamps the draft, and puts it in the folder's place. */
bool shelf_publish(const shelf *self, const rs_scene *scene, uint64_t sources, const char *line,
                   rs_error *err);

#endif
