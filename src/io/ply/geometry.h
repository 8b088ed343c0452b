/* PLY elements to a raw mesh. */
#ifndef RS_IO_PLY_GEOMETRY_H
#define RS_IO_PLY_GEOMETRY_H

#include <float.h>

#include "io/common/raw_mesh.h"
#include "io/ply/records.h"

static inline float rs_ply_finite_or_zero(double value) {
    return fabs(value) <= FLT_MAX ? (float)value : 0;
}

/* A file's v points up, and ours down. */
static inline void rs_ply_store_uv(const double written[2], float uv[2]) {
    uv[0] = rs_ply_finite_or_zero(written[0]);
    uv[1] = rs_ply_finite_or_zero(1 - written[1]);
}

/* The property that gives an element's colour, or its red; RS_PLY_UNUSED if none does. */
rs_ply_role rs_ply_color_role(const rs_ply_element *element);

/* Stores the colour of the record last read as it is written, since its range is not yet known. */
void rs_ply_store_color(const rs_ply_cursor *cursor, rs_ply_role role, float color[4]);

/* Turns all of an element's stored colours into linear RGBA. */
bool rs_ply_convert_colors(const rs_ply_element *element, float *colors, size_t count,
                           rs_error *err);

/* Normals are read only if the mesh's topology, which is set, has a use for them. */
bool rs_ply_read_vertices(const rs_ply_file *file, const rs_ply_element *vertices, rs_raw_mesh *raw,
                          rs_progress progress);

/* These follow the vertices. Faces may be polygons, strips or edges. A face's part is the number of
 * its texture, or the count of textures if it has none. */
bool rs_ply_read_faces(const rs_ply_file *file, const rs_ply_element *faces, rs_raw_mesh *raw,
                       rs_progress progress);
bool rs_ply_make_points(const rs_ply_file *file, rs_raw_mesh *raw);

/* Whether floats hold the positions whole. Text may have more digits than the type it declares. */
bool rs_ply_has_float_positions(const rs_ply_file *file, const rs_ply_element *vertices);

#endif
