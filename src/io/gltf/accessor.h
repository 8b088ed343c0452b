/* Accessors: typed arrays within buffers. Opening one checks it, so reading cannot overrun. */
#ifndef RS_IO_GLTF_ACCESSOR_H
#define RS_IO_GLTF_ACCESSOR_H

#include "io/gltf/gltf.h"

typedef enum rs_gltf_component {
    RS_GLTF_INT8 = 5120,
    RS_GLTF_UINT8 = 5121,
    RS_GLTF_INT16 = 5122,
    RS_GLTF_UINT16 = 5123,
    RS_GLTF_UINT32 = 5125,
    RS_GLTF_FLOAT = 5126
} rs_gltf_component;

/* Elements in memory, at any alignment. */
typedef struct rs_gltf_elements {
    const uint8_t *data; /* NULL is all zeros */
    size_t stride;
    rs_gltf_component component;
} rs_gltf_elements;

typedef struct rs_gltf_accessor {
    const json_t *json; /* NULL if there is no such accessor; the rest is then zero */
    uint32_t count, width;
    bool normalized;
    rs_gltf_elements elements;
    uint32_t sparse_count;
    rs_gltf_elements sparse_indices, sparse_values;
} rs_gltf_accessor;

/* What a use demands of an accessor. */
typedef struct rs_gltf_shape {
    uint32_t min_width, max_width; /* components to an element, from 1 to 4, or 16 */
    uint32_t count;                /* 0 is any */
} rs_gltf_shape;

#define RS_GLTF_MATRICES ((rs_gltf_shape){16, 16, 0})

/* Opens the accessor that `owner` may name under `key`. */
bool rs_gltf_open_accessor(rs_gltf *gltf, const json_t *owner, const char *key, rs_gltf_shape shape,
                           rs_gltf_accessor *accessor);

/* Gives the accessor its elements and their count, if the open Draco primitive holds them. */
bool rs_gltf_use_draco(const rs_gltf *gltf, const json_t *owner, const char *key,
                       rs_gltf_accessor *accessor);

/* Allocates `count` elements from `first` on, as `width` floats each. Components that the accessor
 * lacks are 1. Gives NULL, and succeeds, if there is no accessor. */
bool rs_gltf_read_floats(const rs_gltf_accessor *accessor, uint32_t first, uint32_t count,
                         uint32_t width, float **floats, rs_error *err);

/* Allocates all the elements of a scalar accessor, which must hold unsigned integers. */
bool rs_gltf_read_indices(const rs_gltf *gltf, const rs_gltf_accessor *accessor,
                          uint32_t **indices);

/* One element, with no regard to sparse values. `floats` stays as it is if there is no data. */
void rs_gltf_floats_at(const rs_gltf_accessor *accessor, size_t index, float *floats);

/* One of the elements, which are unsigned integers. */
uint32_t rs_gltf_index_at(const rs_gltf_elements *elements, size_t index);

/* Fails, at the "componentType" of `owner`, unless the component is an unsigned integer. */
bool rs_gltf_check_unsigned(const rs_gltf *gltf, const json_t *owner, rs_gltf_component component);

size_t rs_gltf_component_size(uint64_t component); /* 0 for what is no component type */

#endif
