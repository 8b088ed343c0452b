/* Seeded scenes that reach many paths of the pipeline at once. */
#ifndef RS_TESTS_RANDOM_SCENE_H
#define RS_TESTS_RANDOM_SCENE_H

#include "harness.h"

/* Triangles centred within `reach` of the origin, with corners up to `size` from their centres. */
rs_mesh_desc random_triangles(uint64_t *seed, uint32_t count, double reach, double size);

/* Triangles of every size class, spheres, mirrored instances, textures in every slot, masks and
 * lights, all within a few units of the origin. */
rs_scene *busy_scene(uint64_t seed);

/* From inside that scene, so that triangles cross the near plane, with an odd size. The seed also
 * chooses the samples, the projection and the far plane. */
rs_view busy_view(uint64_t seed);

/* The same, with blended triangles, and with points and lines that are opaque, masked and blended.
 */
rs_scene *mixed_scene(uint64_t seed);
rs_view mixed_view(uint64_t seed);

#endif
