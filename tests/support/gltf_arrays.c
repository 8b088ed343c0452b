#include "support/gltf_arrays.h"

#include <stdio.h>
#include <stdlib.h>

void add_array(gltf_arrays *arrays, gltf_component component, size_t width, const void *data,
               size_t size) {
    static const char *const types[] = {[1] = "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4"};
    const size_t used = strlen(arrays->accessors), room = sizeof arrays->accessors - used;
    const int length =
        snprintf(arrays->accessors + used, room,
                 ",{'bufferView':1,'byteOffset':%zu,'componentType':%d,'type':'%s','count':%zu}",
                 arrays->bytes.count, component, types[width],
                 size / width / (component == GLTF_BYTES ? 1 : 4));
    assert_in_range(length, 1, room - 1);
    assert_true(RS_LIST_RESERVE(&arrays->bytes, arrays->bytes.count + size, NULL));
    memcpy(arrays->bytes.items + arrays->bytes.count, data, size);
    arrays->bytes.count += size;
}

const char *write_with_arrays(gltf_arrays *arrays, const char *properties) {
    char *text = NULL;
    assert_true(asprintf(&text, "'accessors':[" TRIANGLE_ACCESSOR "%s],%s", arrays->accessors,
                         properties) > 0);
    const char *path = write_gltf(text, arrays->bytes.items, arrays->bytes.count);
    free(text);
    free(arrays->bytes.items);
    *arrays = (gltf_arrays){0};
    return path;
}

void animate(rs_scene *scene, uint32_t animation, double seconds) {
    rs_error err;
    assert_ok(rs_scene_animate(scene, animation, seconds, &err), &err);
}
