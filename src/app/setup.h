/* From the command line to a scene that is ready to draw. Failures are reported. */
#ifndef RASTRUM_APP_SETUP_H
#define RASTRUM_APP_SETUP_H

#include "app/options.h"

typedef struct setup {
    rs_scene *scene;
    rs_renderer *renderer;
    rs_view view;
} setup;

rs_scene *load_scene(const options *opts);

/* Call setup_close afterwards, whether this succeeds or not. */
bool setup_open(const options *opts, setup *job);
void setup_close(setup *job);

bool setup_draw(setup *job);

#endif
