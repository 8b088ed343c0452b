/* Loads and uploads one model at a time, on a thread. */
#ifndef RASTRUM_VIEWER_MODEL_LOADER_H
#define RASTRUM_VIEWER_MODEL_LOADER_H

#include <pthread.h>
#include <stdatomic.h>

#include "app/viewer/model/model.h"

typedef struct loader {
    rs_renderer_desc device;
    rs_load_options options;
    model *loading, *next; /* `next` waits for a cancelled load to end */
    pthread_t thread;
    atomic_int percent; /* 100 while uploading */
    atomic_bool cancelled, finished;
    rs_error err;
} loader;

/* Cancels any earlier load. Reports a failure to start. */
bool loader_start(loader *self, const char *const *paths, size_t count, up_axis up,
                  model_choices choices, bool reloaded);
void loader_cancel(loader *self);

/* Whether a load has just ended. Then `*loaded` is the caller's, or is NULL and `err` says why. */
bool loader_collect(loader *self, model **loaded, rs_error *err);

void loader_stop(loader *self);

#endif
