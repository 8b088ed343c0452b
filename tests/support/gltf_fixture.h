/* Small glTF files for tests, and loading with the warnings kept. */
#ifndef RS_TESTS_GLTF_FIXTURE_H
#define RS_TESTS_GLTF_FIXTURE_H

#include "scene/scene.h"
#include "support/test.h"

/* JSON in these tests is written with single quotes. */
#define TRIANGLE_ACCESSOR "{'bufferView':0,'componentType':5126,'type':'VEC3','count':3}"
#define ONE_PRIMITIVE(properties) "'meshes':[{'primitives':[{" properties "}]}]"
#define WITH_MATERIAL(properties)                                                                  \
    ONE_PRIMITIVE("'attributes':{'POSITION':0},'material':0") ",'materials':[{" properties "}]"

/* Writes a model of one node, mesh and accessor, with the triangle (0,0,0) (1,0,0) (0,1,0) as
 * buffer and view 0, `data` as buffer and view 1, and no scenes. Each of the top-level
 * `properties` replaces that of the model. Returns its path. */
const char *write_gltf(const char *properties, const void *data, size_t size);

typedef struct load_result {
    rs_scene *scene;
    rs_error err;
    int warning_count;
    char warnings[4096]; /* a line each */
} load_result;

load_result load_with_warnings(const char *path);

/* Writes a model, which must load without a warning. */
rs_scene *load_clean_gltf(const char *properties, const void *data, size_t size);

/* The file must fail to load, with a message that has its path and `part`. */
void assert_load_fails(const char *path, const char *part);

void assert_floats(const float *values, const float *expected, size_t count);

#endif
