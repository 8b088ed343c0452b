/* What a batch makes of each model. */
#ifndef RASTRUM_APP_BATCH_RECIPE_H
#define RASTRUM_APP_BATCH_RECIPE_H

#include "app/options.h"

typedef struct recipe {
    const char *patterns[OUTPUT_COUNT]; /* of the files in a model's folder; NULL if not wanted */
    char pattern_text[OUTPUT_COUNT][32];
    rs_camera_list views; /* of --views */
    rs_environment *environment;
    char *settings; /* the flags that decide the outputs, in a fixed order */
} recipe;

/* Both report a failure. Call recipe_close after recipe_open either way. */
bool recipe_check_usage(const options *opts);
bool recipe_open(const options *opts, recipe *self);
void recipe_close(recipe *self);

#endif
