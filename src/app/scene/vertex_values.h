/* The table of --vertex-values, dealt out to a scene's meshes. */
#ifndef RASTRUM_APP_SCENE_VERTEX_VALUES_H
#define RASTRUM_APP_SCENE_VERTEX_VALUES_H

#include "app/util/npy.h"
#include "rastrum.h"

/* The table has a row for each vertex, mesh after mesh. Meshes that share their vertices, as those
 * of an OBJ do, share the rows of the first of them. A failure is reported, with `path`. */
bool set_vertex_values(rs_scene *scene, const npy_table *table, const char *path);

#endif
