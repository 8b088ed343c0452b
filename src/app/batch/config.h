/* A batch's configuration: the outputs, views and settings for every model. */
#ifndef RASTRUM_APP_BATCH_CONFIG_H
#define RASTRUM_APP_BATCH_CONFIG_H

#include <limits.h>

#include "app/scene/cameras.h"
#include "app/scene/surroundings.h"

enum { MAX_PATTERN = 40 }; /* bytes, for the longest name of an output with its field */

typedef struct batch_config {
    const char *patterns[OUTPUT_COUNT]; /* of the files in a model's folder; NULL if not wanted */
    char pattern_text[OUTPUT_COUNT][MAX_PATTERN];
    views_file views;
    bool has_other_than_pinholes; /* among those views */
    /* What stands for each view in the names of files, each after a slash. It is empty if they
     * count from 000 with no gap. */
    char *labels;
    surroundings around;
    char *settings;   /* the flags that decide the outputs, in a fixed order */
    uint64_t allowed; /* a digest of --allow, which matters only through the files that are read */
} batch_config;

/* Both report a failure. Call batch_config_close after batch_config_open either way. */
bool batch_config_check_usage(const options *opts);
bool batch_config_open(const options *opts, batch_config *self);
void batch_config_close(batch_config *self);

/* The absolute path of --vertex-values for the model of that name. Reports a failure. */
bool batch_values_path(const options *opts, const char *name, char path[PATH_MAX]);

#endif
