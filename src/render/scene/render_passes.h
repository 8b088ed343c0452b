/* Chooses each instance's render pass: opaque, masked or blended. */
#ifndef RS_RENDER_SCENE_RENDER_PASSES_H
#define RS_RENDER_SCENE_RENDER_PASSES_H

#include "scene/scene.h"

/* An rs_render_pass for each instance, to be freed. A material that is tagged as masked or blended,
 * but whose alpha can have no effect, is opaque: exporters often tag everything. */
uint8_t *rs_choose_render_passes(const rs_scene *scene, rs_error *err);

/* Chooses them again, in a scene that was edited but has gained nothing. True if any changed. */
bool rs_update_render_passes(const rs_scene *scene, uint8_t *instance_passes);

#endif
