/* Coordinates as OBJ, PLY and STL files write them: perhaps undefined, perhaps far from zero. */
#ifndef RS_IO_COMMON_ORIGIN_H
#define RS_IO_COMMON_ORIGIN_H

#include "io/common/text.h"
#include "io/reader.h"

/* Exporters mark missing points with NaN, infinity, or the largest float or double. */
static inline bool rs_position_is_defined(const double position[3]) {
    const double limit = 1e38;
    return fabs(position[0]) < limit && fabs(position[1]) < limit && fabs(position[2]) < limit;
}

/* The point that a model with these bounds is stored relative to, so that floats can hold it. */
void rs_choose_origin(const double low[3], const double high[3], double origin[3]);

/* Adopts a mesh whose positions are relative to `origin`, even on failure, and places it. */
bool rs_add_mesh_at(const rs_reader *reader, rs_mesh_data *mesh, const double origin[3],
                    rs_material material, rs_text name);

#endif
