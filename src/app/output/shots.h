/* The images of several views at a time, on their way from a renderer to files. */
#ifndef RASTRUM_APP_OUTPUT_SHOTS_H
#define RASTRUM_APP_OUTPUT_SHOTS_H

#include <limits.h>

#include "app/scene/cameras.h"

typedef struct shots {
    rs_buffer images[OUTPUT_COUNT]; /* in host memory; zero for outputs that were not asked for */
    uint32_t first;                 /* the turn of their first view */
    uint8_t *memory;
    size_t capacity;
} shots;

/* Where they go: `folder`, which is "" or ends in a slash, and then a pattern for each output. */
typedef struct shot_names {
    const char *folder;
    const char *const *patterns;
    const views_file *views;
    uint32_t frame;
} shot_names;

/* Reports a name that is too long. */
bool shot_path(const shot_names *names, int output, uint32_t view, char path[PATH_MAX]);

/* Reports a format that its output cannot have, and flags that do not suit these outputs. */
bool shots_check_usage(const options *opts, const char *const patterns[OUTPUT_COUNT]);

/* Of all the outputs of one view. */
size_t shot_bytes(const rs_view *view, uint32_t attribute_channels);

/* What a run draws of one moment. Any cameras of the view's flow go with those of the list. */
typedef struct shot_source {
    const rs_scene *scene;
    const rs_view *view;
    const rs_camera_list *cameras;
    const views_file *file;
} shot_source;

/* How many views to draw at once from the turn `first`, so that they share a size and their images
 * stay within `bytes`; 1 at least. */
uint32_t shots_that_fit(const shot_source *source, uint32_t first, size_t bytes);

/* The images last until the renderer is next used. */
bool shots_draw(shots *self, rs_renderer *renderer, const shot_source *source, uint32_t first,
                uint32_t count, rs_error *err);

/* Copies the images, so that they outlast the renderer's next use. */
bool shots_keep(shots *self, rs_error *err);

/* On one thread, the files are written in order. A failure is that of the earliest of them. */
bool shots_save(const shots *self, const shot_names *names, const options *opts, uint32_t threads,
                rs_error *err);

void shots_free(shots *self);

#endif
