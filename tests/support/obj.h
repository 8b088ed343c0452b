/* Loading the OBJ, PLY and STL files that tests write. */
#ifndef RS_TESTS_OBJ_H
#define RS_TESTS_OBJ_H

#include "scene/scene.h"
#include "support/test.h"

#define OBJ_TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\n"

typedef struct obj_load {
    rs_scene *scene; /* NULL on failure; lasts until the next load */
    rs_error error;
    int warnings;
    rs_error last_warning;
} obj_load;

obj_load obj_try_path(const char *path);
obj_load obj_try(const char *text); /* saves it as model.obj */

/* Fails the test unless the text loads with so many warnings. */
obj_load obj_expect(const char *text, int warnings);
obj_load obj_expect_path(const char *path, int warnings);

const rs_mesh_data *obj_mesh(obj_load load, size_t instance);
const rs_material_desc *obj_material(obj_load load, size_t instance);

/* A corner's item of a vertex attribute that has `width` floats. */
const float *obj_corner(const rs_mesh_data *mesh, const float *attribute, size_t width,
                        size_t corner);

#define assert_xyz(v, x, y, z)                                                                     \
    (assert_near((v)[0], x, 1e-5), assert_near((v)[1], y, 1e-5), assert_near((v)[2], z, 1e-5))

int obj_tear_down(void **state); /* of the group */

#endif
