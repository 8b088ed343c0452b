/* The library's loader, as every command calls it, on any thread. */
#ifndef RASTRUM_APP_SCENE_LOADING_H
#define RASTRUM_APP_SCENE_LOADING_H

#include "rastrum.h"

/* A renderer to create, and to upload to, while files load. The caller destroys it, even if the
 * load fails. */
typedef struct new_renderer {
    rs_renderer_desc desc;
    rs_renderer **made;
} new_renderer;

/* Prints warnings, beside calling loading->on_warning, and shows progress. `beside` may be NULL. */
rs_scene *load_files(const char *const *files, size_t count, const rs_load_options *loading,
                     const new_renderer *beside, rs_error *err);

#endif
