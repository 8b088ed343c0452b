/* Files that are loaded and on the device, with a renderer of their own. */
#ifndef RASTRUM_VIEWER_MODEL_MODEL_H
#define RASTRUM_VIEWER_MODEL_MODEL_H

#include <time.h>

#include "app/scene/moment.h"

typedef struct path_list {
    char **items;
    size_t count;
} path_list;

bool path_list_add(path_list *list, const char *path); /* reports a lack of memory */
bool path_list_copy(path_list *list, const char *const *paths, size_t count);
void path_list_free(path_list *list);

/* Among what the files offer. Each may be NULL. */
typedef struct model_choices {
    const char *variant, *scene;
} model_choices;

typedef struct model {
    path_list paths;
    up_axis up;
    model_choices choices; /* whose variant is `variant` */
    char *variant;
    path_list warnings; /* the first of `warning_count` */
    size_t warning_count;
    moment posed;
    bool reloaded; /* it takes the place of the same files */
    bool borrowed; /* the scene is a program's: it has a name for a path, and is never reloaded */
    struct timespec load_began;
    rs_scene *scene;
    rs_renderer *renderer;
} model;

model *model_borrow(rs_scene *scene, const rs_renderer_desc *device); /* reports a failure */
void model_destroy(model *self);                                      /* accepts NULL */

#endif
