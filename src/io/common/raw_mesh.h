/* The one mesh of a file such as PLY, STL or LAS, as the file has it, and its conversion for a
 * scene. */
#ifndef RS_IO_COMMON_RAW_MESH_H
#define RS_IO_COMMON_RAW_MESH_H

#include "io/common/origin.h"
#include "scene/mesh/polygon.h"

/* The percentages of a file's progress that reading and repair take. Clusters take the rest. */
enum { RS_RAW_READ_PERCENT = 35, RS_RAW_MEND_PERCENT = 25 };

/* Coordinates that are integers, times a scale, plus an offset. */
typedef struct rs_raw_grid {
    double scale[3], offset[3];
} rs_raw_grid;

/* Starts zeroed. Any array but the indices may be NULL. */
typedef struct rs_raw_mesh {
    rs_mesh_data mesh; /* indices are in range; normals are of unit length, or zero */
    double *exact;     /* positions that floats may not hold, in place of the mesh's */
    rs_raw_grid grid;  /* unless it is zero, the mesh's positions hold int32_t on this grid */
    double origin[3];
    float *corner_uvs;      /* 6 to a triangle, in place of the mesh's */
    float *triangle_colors; /* linear RGBA, in place of the mesh's */
    uint32_t *triangle_parts;
} rs_raw_mesh;

/* Triangles that become one instance. */
typedef struct rs_raw_part {
    rs_text name;
    rs_material material;
    bool colorless; /* leaves out the mesh's colours */
} rs_raw_part;

static inline void rs_raw_position(const rs_raw_mesh *raw, size_t vertex, double position[3]) {
    if (raw->grid.scale[0] != 0) {
        int32_t steps[3];
        memcpy(steps, raw->mesh.positions + 3 * vertex, sizeof steps);
        for (size_t i = 0; i < 3; i++)
            position[i] = steps[i] * raw->grid.scale[i] + raw->grid.offset[i];
        return;
    }
    for (size_t i = 0; i < 3; i++)
        position[i] = raw->exact ? raw->exact[3 * vertex + i] : raw->mesh.positions[3 * vertex + i];
}

/* Allocates `count` items of `width` floats, if they are wanted. */
static inline bool rs_raw_allocate(bool wanted, float **items, size_t count, size_t width,
                                   rs_error *err) {
    if (wanted) *items = rs_alloc(count, width * sizeof(float), err);
    return !wanted || *items;
}

/* rs_polygon_triangulate for any points. If one is undefined, so is every triangle. */
bool rs_raw_triangulate(rs_polygon *polygon, rs_error *err);

/* Turns positions into floats about an origin near them, drops what is undefined with a warning,
 * and generates normals unless every corner has one. Fails if nothing is left. */
bool rs_raw_mesh_repair(const rs_reader *reader, rs_raw_mesh *raw, rs_progress progress);

/* Adds an instance for each part that has triangles. Without `triangle_parts` the first has all. */
bool rs_raw_mesh_add(const rs_reader *reader, rs_raw_mesh *raw, const rs_raw_part *parts,
                     size_t part_count);

/* The default material, two-sided; white if it is to show colours or an image. Zero on failure. */
rs_material rs_raw_material(const rs_reader *reader, bool on_colors, rs_image image);

void rs_raw_mesh_free(rs_raw_mesh *raw);

#endif
