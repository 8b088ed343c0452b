/* The scene's objects, each in the form that the stages read. Pointers are left to the caller. */
#ifndef RS_RENDER_SCENE_RECORDS_H
#define RS_RENDER_SCENE_RECORDS_H

#include "kernels/scene/tables.h"
#include "scene/scene.h"

rs_texture_record rs_texture_record_of(const rs_texture *texture, const rs_image_data *image);
rs_material_record rs_material_record_of(const rs_scene *scene, const rs_material_desc *material);
rs_instance_record rs_instance_record_of(const rs_transform *to_world, uint64_t first_id);
rs_light_record rs_light_record_of(const rs_light_desc *light);

static inline rs_vec3 rs_load3(const float v[3]) {
    return rs_v3(v[0], v[1], v[2]);
}

/* The kernels cannot include rastrum.h, so they repeat its enums. This checks that the values
 * match. */
#define RS_SAME_CHOICE(stage_name, public_name)                                                    \
    _Static_assert((int)(stage_name) == (int)(public_name), #stage_name " is not " #public_name)

#endif
