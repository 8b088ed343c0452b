/* What a capture is of. Training leaves a few splats far away, for the sky or for nothing. */
#ifndef RS_SCENE_SPLATS_SUBJECT_H
#define RS_SCENE_SPLATS_SUBJECT_H

#include "scene/scene.h"

/* Sets `subject` from a sample of the splats, which are in their spatial order. */
bool rs_find_subject(rs_splat_set *set, rs_error *err);

/* The upward direction of the first visible capture that has one, and has not been tipped; or else
 * +Y. One that was tipped has been stood up in a world with +Y up. */
rs_dvec3 rs_scene_up(const rs_scene *scene);

#endif
