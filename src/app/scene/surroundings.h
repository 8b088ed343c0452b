/* The files of --env and --background, which serve any number of scenes. */
#ifndef RASTRUM_APP_SCENE_SURROUNDINGS_H
#define RASTRUM_APP_SCENE_SURROUNDINGS_H

#include "app/cli/options.h"

/* Each is zero unless its flag names a file. */
typedef struct surroundings {
    rs_environment *environment;
    rs_backdrop photograph;
} surroundings;

/* Reports a failure. Call surroundings_free afterwards either way. */
bool surroundings_load(const options *opts, surroundings *self);
void surroundings_free(surroundings *self);

#endif
