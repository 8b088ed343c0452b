/* The instances that --hide names. */
#ifndef RASTRUM_APP_SCENE_HIDING_H
#define RASTRUM_APP_SCENE_HIDING_H

#include "app/cli/options.h"

/* Reports a value that names none. */
bool hide_instances(const options *opts, rs_scene *scene);

#endif
