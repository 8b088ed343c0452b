/* The table of a scene's instances of splats. */
#ifndef RS_RENDER_SCENE_SPLAT_TABLES_H
#define RS_RENDER_SCENE_SPLAT_TABLES_H

#include "render/scene/packer.h"
#include "render/scene/resource_cache.h"

/* The cache has the scene's meshes. Too many splats fail `out`. */
rs_splat_tables rs_pack_splat_tables(rs_packer *out, const rs_resource_cache *cache,
                                     const rs_scene *scene);

#endif
