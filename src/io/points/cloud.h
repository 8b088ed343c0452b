/* What the readers of point clouds share. docs/point-clouds.md says what is read, and how. */
#ifndef RS_IO_POINTS_CLOUD_H
#define RS_IO_POINTS_CLOUD_H

#include "io/common/raw_mesh.h"

typedef enum rs_point_role {
    RS_POINT_X,
    RS_POINT_Y,
    RS_POINT_Z,
    RS_POINT_NX,
    RS_POINT_NY,
    RS_POINT_NZ,
    RS_POINT_RED,
    RS_POINT_GREEN,
    RS_POINT_BLUE,
    RS_POINT_PACKED_COLOR, /* 0xAARRGGBB */
    RS_POINT_ROLES,
    RS_POINT_UNUSED = RS_POINT_ROLES
} rs_point_role;

typedef struct rs_point_field {
    rs_point_role role;
    size_t place; /* its column in text, or else its offset in a record */
    char type;    /* as in PCD: 'F', 'I' or 'U' */
    size_t size;  /* bytes */
} rs_point_field;

/* The fields that are read, in the order of their places. It starts zeroed. */
typedef struct rs_point_layout {
    rs_point_field fields[RS_POINT_ROLES];
    size_t count;
} rs_point_layout;

/* Matches in any letter case. */
rs_point_role rs_point_role_named(rs_text name);

/* NULL if no field has the role. */
const rs_point_field *rs_layout_find(const rs_point_layout *layout, rs_point_role role);

/* Whether it has `first` and the two roles after it. */
bool rs_layout_has_three(const rs_point_layout *layout, rs_point_role first);

/* Leaves out a field that is unused, or whose role is taken. */
void rs_layout_add(rs_point_layout *layout, rs_point_field field);

/* Fails for no points, and for too many. */
bool rs_cloud_check_count(uint64_t count, rs_error *err);

/* Makes room for points with such fields, which rs_cloud_store then fills on any thread. */
bool rs_cloud_allocate(rs_raw_mesh *cloud, size_t count, const rs_point_layout *layout,
                       rs_error *err);
void rs_cloud_store(const rs_raw_mesh *cloud, size_t point, const rs_point_layout *layout,
                    const double values[RS_POINT_ROLES]);

/* Adds the points as one instance. Their colours are as the file has them, and may be from 0 to 1
 * if `float_colors`. The file's bytes are not to be read after this. */
bool rs_cloud_add(const rs_reader *reader, rs_raw_mesh *cloud, bool float_colors);

#endif
