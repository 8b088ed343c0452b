/* The Gaussian splats of a mesh. A reader creates a set, puts each splat straight from its file
 * into it, has the scene adopt it, and adds an instance of the mesh that it gets. */
#ifndef RS_SCENE_SPLATS_SPLAT_SET_H
#define RS_SCENE_SPLATS_SPLAT_SET_H

#include "scene/box.h"
#include "scene/scene.h"

typedef struct rs_splat_values {
    float position[3];
    float scale[3];         /* standard deviations; zero makes a disc */
    float rotation[4];      /* w, x, y, z, of any length; all zero turns nothing */
    float opacity;          /* clamped to 0 to 1 */
    float harmonics[16][3]; /* those past the set's degree are not read */
} rs_splat_values;

/* Fails past RS_MAX_SPLATS, or degree 3. */
rs_splat_set *rs_splat_set_create(uint64_t count, uint32_t degree, rs_error *err);
void rs_splat_set_destroy(rs_splat_set *set); /* accepts NULL */

/* Packs splat `number`, on any thread. If a value is NaN or, but for the opacity, infinite, it
 * returns false, and the splat is transparent, as is one that is never put. */
bool rs_splat_set_put(rs_splat_set *set, uint32_t number, const rs_splat_values *values);

/* For a source with more digits than floats have, once all splats are put. If they lie far from
 * zero, as map coordinates do, it stores their centres again, relative to an origin among them. */
typedef rs_dvec3 rs_exact_center(const void *source, uint32_t number);
bool rs_splat_set_keep_digits(rs_splat_set *set, rs_exact_center *center_of, const void *source,
                              rs_error *err);

/* Takes over the set, even on failure, and builds its clusters on all cores. */
rs_mesh rs_scene_adopt_splats(rs_scene *scene, rs_splat_set *set, rs_progress progress,
                              rs_error *err);

#endif
