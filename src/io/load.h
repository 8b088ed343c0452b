#ifndef RS_IO_LOAD_H
#define RS_IO_LOAD_H

#include "scene/scene.h"

/* rs_scene_load_many into an empty scene, which after a failure can only be destroyed. */
bool rs_scene_fill(rs_scene *scene, const char *const *paths, size_t count,
                   const rs_load_options *options, rs_error *err);

#endif
