/* The folder of one model's outputs. It is filled under a hidden name and then renamed. Its stamp
 * says which files a batch wrote there, and no other is ever removed. All paths of folders end in a
 * slash. */
#ifndef RASTRUM_APP_BATCH_OUTPUT_DIR_H
#define RASTRUM_APP_BATCH_OUTPUT_DIR_H

#include <limits.h>
#include <sys/types.h>

#include "app/batch/models.h"
#include "app/batch/stamp.h"

typedef struct output_dir {
    const model *item;
    const batch_config *config;
    uint64_t key;         /* for its lock */
    char named[PATH_MAX]; /* in the batch's folder, with no final slash */
    char path[PATH_MAX];  /* where that leads */
    char draft[PATH_MAX], retired[PATH_MAX];
    stamp stamp;      /* as output_dir_inspect found it */
    uint64_t outputs; /* likewise: a digest of their names and sizes */
} output_dir;

typedef enum output_dir_state {
    OUTPUT_DIR_EMPTY,
    OUTPUT_DIR_STALE,     /* from other settings or sources, or no longer whole */
    OUTPUT_DIR_UNCERTAIN, /* done, unless a new load finds a file that was missing */
    OUTPUT_DIR_DONE,
    OUTPUT_DIR_TAKEN /* by another model, which was reported */
} output_dir_state;

/* `folder` is the batch's, and is on `device`. Call output_dir_close afterwards either way. */
bool output_dir_locate(output_dir *self, const char *folder, dev_t device, const model *item,
                       const batch_config *config, rs_error *err);
void output_dir_close(output_dir *self);

output_dir_state output_dir_inspect(output_dir *self);

/* Fails if the folder holds anything that its stamp does not account for. */
bool output_dir_check_replaceable(const output_dir *self, rs_error *err);

/* Fails if the folder holds `input`, which may be NULL. */
bool output_dir_spares(const output_dir *self, const char *input, rs_error *err);

/* Removes the hidden folders, which a run that was killed may have left too. */
void output_dir_sweep(const output_dir *self);

/* For these two, RS_ERR_IO means that the disk failed. Any other error concerns this folder
 * alone. */
bool output_dir_start_draft(const output_dir *self, rs_error *err);

/* Stamps the draft, and puts it in the folder's place. */
bool output_dir_publish(const output_dir *self, const loaded_model *source, const char *line,
                        rs_error *err);

#endif
