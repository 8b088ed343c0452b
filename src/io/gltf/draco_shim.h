/* Draco's decoder, which is C++ only, for C. No exception leaves these functions. */
#ifndef RS_IO_GLTF_DRACO_SHIM_H
#define RS_IO_GLTF_DRACO_SHIM_H

#include "rastrum.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rs_draco rs_draco;

/* Decodes a mesh or a point cloud. It gives RS_OK, RS_ERR_FORMAT or RS_ERR_MEMORY. */
rs_status rs_draco_decode(const uint8_t *bytes, size_t size, rs_draco **result);
void rs_draco_free(rs_draco *draco); /* accepts NULL */

uint32_t rs_draco_vertex_count(const rs_draco *draco);
uint32_t rs_draco_triangle_count(const rs_draco *draco);

/* Writes 3 indices for each triangle. They are as the file has them: not checked. */
void rs_draco_indices(const rs_draco *draco, uint32_t *indices);

/* Writes `width` floats for each vertex; integers keep their values. Fails if there is no such
 * attribute of at least that width. */
bool rs_draco_attribute(const rs_draco *draco, uint32_t id, uint32_t width, float *values);

#ifdef __cplusplus
}
#endif

#endif
