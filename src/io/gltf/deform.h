/* What mesh.c shares with skin.c and morph.c. */
#ifndef RS_IO_GLTF_DEFORM_H
#define RS_IO_GLTF_DEFORM_H

#include "io/gltf/accessor.h"
#include "scene/animation/deformer.h"

/* The vertices of a primitive that its mesh keeps. */
typedef struct rs_gltf_vertices {
    const json_t *primitive;
    uint32_t first, count;
    uint32_t stored; /* in each accessor */
} rs_gltf_vertices;

/* Allocates `width` floats for each vertex, or gives NULL if `owner` has no such attribute. */
bool rs_gltf_read_attribute(rs_gltf *gltf, const rs_gltf_vertices *vertices, const json_t *owner,
                            const char *name, uint32_t min_width, uint32_t width, float **floats);

/* Each leaves the deformer as it was if the primitive has nothing of the kind. */
bool rs_gltf_read_influences(rs_gltf *gltf, const rs_gltf_vertices *vertices, const rs_skin *skin,
                             rs_deformer *deformer);
bool rs_gltf_read_targets(rs_gltf *gltf, const rs_gltf_vertices *vertices, size_t first_weight,
                          const rs_mesh_data *mesh);

#endif
