/* What the columns of an XYZ or PTS file hold. No specification says. */
#ifndef RS_IO_POINTS_COLUMNS_H
#define RS_IO_POINTS_COLUMNS_H

#include "io/points/table.h"

/* Reads a line as the names of columns, and returns how many it has. */
size_t rs_columns_named(rs_text line, rs_point_layout *layout);

/* Adds colours and normals to the layout of a scanned table, by the values in its columns from
 * `first` on. Warns if they leave the colours in doubt. */
void rs_columns_infer(rs_table *table, size_t first);

#endif
