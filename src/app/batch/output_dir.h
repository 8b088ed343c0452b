/* The folder of one model's outputs. It is filled under a hidden name and then renamed, and holds a
 * stamp that tells what it was made from. All paths of folders end in a slash. */
#ifndef RASTRUM_APP_BATCH_OUTPUT_DIR_H
#define RASTRUM_APP_BATCH_OUTPUT_DIR_H

#include <limits.h>

#include "app/batch/models.h"

#define CAMERAS_FILE "cameras.json"
#define INSTANCES_FILE "instances.json"

typedef struct output_dir {
    const model *item;
    const char *settings;
    uint64_t key; /* for its lock */
    char path[PATH_MAX], draft[PATH_MAX], retired[PATH_MAX];
} output_dir;

typedef enum output_dir_state {
    OUTPUT_DIR_EMPTY,
    OUTPUT_DIR_STALE, /* from other settings or sources, or no longer whole */
    OUTPUT_DIR_DONE,
    OUTPUT_DIR_BLOCKED /* by something that must not be replaced, which was reported */
} output_dir_state;

/* Reports a name that is too long. */
bool output_dir_locate(output_dir *self, const char *folder, const model *item,
                       const char *settings);

/* With OUTPUT_DIR_DONE, `line` is the one that was stamped, to be freed; otherwise it is NULL. */
output_dir_state output_dir_inspect(const output_dir *self, char **line);

/* Removes the hidden folders, which a run that was killed may have left too. */
void output_dir_sweep(const output_dir *self);

bool output_dir_start_draft(const output_dir *self, rs_error *err);

/* The sizes and times of the scene's files, as they are now. */
uint64_t sources_digest(const rs_scene *scene);

/* Stamps the draft, and puts it in the folder's place. */
bool output_dir_publish(const output_dir *self, const rs_scene *scene, uint64_t sources,
                        const char *line, rs_error *err);

#endif
