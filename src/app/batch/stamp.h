/* The hidden file in a model's folder that tells what its outputs were made from. */
#ifndef RASTRUM_APP_BATCH_STAMP_H
#define RASTRUM_APP_BATCH_STAMP_H

#include <sys/stat.h>
#include <time.h>

#include "app/batch/config.h"

#define STAMP_FILE ".stamp"

typedef struct stamp {
    char *text, *end;   /* the whole file; NULL if there is no stamp */
    const char *labels; /* as in batch_config */
    const char *line;   /* of the manifest */
    const char *model_path;
} stamp;

/* A model as it was loaded. */
typedef struct loaded_model {
    const char *path;
    const rs_scene *scene;
    struct timespec began;     /* the load, by CLOCK_REALTIME_COARSE, which file times follow */
    const char *values_path;   /* of its --vertex-values, or NULL */
    struct stat values_status; /* from before that was read */
} loaded_model;

/* False if a file of the scene was written to or replaced after it was opened. */
bool sources_are_as_opened(const rs_scene *scene);

/* Zeroes `self` unless `folder`, which ends in a slash, has a whole stamp. */
void stamp_read(stamp *self, const char *folder);
void stamp_free(stamp *self);

/* `outputs`, here and below, is a digest of the files beside the stamp. */
bool stamp_write(const char *folder, const batch_config *config, const loaded_model *source,
                 uint64_t outputs, const char *line, rs_error *err);

/* Whether the settings, the files that were read and the outputs are as they were. */
bool stamp_is_current(const stamp *self, const batch_config *config, uint64_t outputs);

/* Whether a file that the load did not find may have come since. Only a new load can tell. */
bool stamp_needs_load(const stamp *self, const batch_config *config);

/* As stamp_is_current, for the files that a new load has read. */
bool stamp_fits_model(const stamp *self, const batch_config *config, const loaded_model *source,
                      uint64_t outputs);

#endif
