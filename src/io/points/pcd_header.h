/* The header of a PCD file, of the Point Cloud Library. */
#ifndef RS_IO_POINTS_PCD_HEADER_H
#define RS_IO_POINTS_PCD_HEADER_H

#include "io/points/cloud.h"

typedef enum rs_pcd_encoding { RS_PCD_ASCII, RS_PCD_BINARY, RS_PCD_COMPRESSED } rs_pcd_encoding;

typedef struct rs_pcd_header {
    rs_pcd_encoding encoding;
    uint64_t points;
    rs_point_layout layout;
    size_t width;                       /* of a point: columns in text, or else bytes */
    size_t field_bytes[RS_POINT_ROLES]; /* by role, with all of the field's elements */
    rs_text whole, body;
} rs_pcd_header;

bool rs_pcd_read_header(rs_bytes file, rs_pcd_header *header, rs_error *err);

#endif
