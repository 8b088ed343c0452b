/* Models and shapes, each read or made once however often it is placed. */
#ifndef RS_IO_SCENE_FILE_PROTOTYPE_H
#define RS_IO_SCENE_FILE_PROTOTYPE_H

#include "io/scene_file/sections.h"
#include "scene/bounds.h"
#include "scene/mesh/shapes.h"

/* Its meshes and materials are in the scene; its instances and lights wait here to be copied. */
typedef struct rs_prototype {
    rs_instance_data *parts; /* a shape's one part has no material */
    rs_light_desc *lights;
    rs_binding *bindings; /* their indices count within `parts` and `lights` */
    size_t part_count, light_count, binding_count;
    bool measured;
    rs_box bounds;
} rs_prototype;

/* Starts zeroed but for `reader`. */
typedef struct rs_prototypes {
    const rs_reader *reader;
    RS_LIST(rs_prototype) list;
    json_t *models, *shapes; /* indices into the list */
} rs_prototypes;

/* The result lasts until the next call of either. */
rs_prototype *rs_prototype_of_model(rs_prototypes *prototypes, const char *reference,
                                    rs_progress progress);
rs_prototype *rs_prototype_of_shape(rs_prototypes *prototypes, const rs_shape_desc *shape);
void rs_prototypes_free(rs_prototypes *prototypes);

/* Makes the next copy of its parts and lights, placed at `where`, follow its animations. */
bool rs_prototype_bind(const rs_prototype *prototype, rs_scene *scene, const rs_transform *where,
                       rs_error *err);

/* Sets `bounds` to those of the vertices that its triangles use, in the rest pose. Hidden parts
 * count only if all are. */
void rs_prototype_measure(rs_prototype *prototype, const rs_scene *scene);

#endif
