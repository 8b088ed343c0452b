/* The accessors of a test's glTF file, for write_gltf. */
#ifndef RS_TESTS_GLTF_ARRAYS_H
#define RS_TESTS_GLTF_ARRAYS_H

#include "support/gltf_fixture.h"

/* It starts zeroed. Accessor 0 is write_gltf's triangle, and those added here count from 1. */
typedef struct gltf_arrays {
    RS_LIST(uint8_t) bytes;
    char accessors[4096];
} gltf_arrays;

typedef enum gltf_component {
    GLTF_BYTES = 5121,
    GLTF_INTS = 5125,
    GLTF_FLOATS = 5126
} gltf_component;

/* `width` components to an element: 1 to 4, or 16. */
void add_array(gltf_arrays *arrays, gltf_component component, size_t width, const void *data,
               size_t size);

#define ADD_FLOATS(arrays, width, ...)                                                             \
    add_array(arrays, GLTF_FLOATS, width, (float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}))
#define ADD_BYTES(arrays, width, ...)                                                              \
    add_array(arrays, GLTF_BYTES, width, (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

/* Writes the model, releases the arrays and returns its path. */
const char *write_with_arrays(gltf_arrays *arrays, const char *properties);

/* An animation of one channel. */
#define ANIMATION(node, path, interpolation, input, output)                                        \
    "{'channels':[{'sampler':0,'target':{'node':" #node ",'path':'" #path "'}}],'samplers':[{"     \
    "'interpolation':'" #interpolation "','input':" #input ",'output':" #output "}]}"

void animate(rs_scene *scene, uint32_t animation, double seconds); /* which must succeed */

#endif
