/* LAS 1.0 to 1.4, of the ASPRS, and LAZ, its compressed form. */
#ifndef RS_IO_POINTS_LAS_H
#define RS_IO_POINTS_LAS_H

#include "io/points/cloud.h"

typedef struct rs_las_header {
    size_t size, first_point; /* bytes; variable length records lie between the two */
    uint32_t variable_records;
    uint64_t points;
    size_t record_size;
    size_t color_offset; /* in a record; 0 for none */
    bool compressed;
    rs_raw_grid grid;
} rs_las_header;

/* Makes room for the header's points, once the file is known to be able to hold them. */
bool rs_las_allocate(const rs_las_header *header, rs_raw_mesh *cloud, rs_error *err);

static inline void rs_las_store(const rs_mesh_data *mesh, size_t point, const int32_t position[3],
                                const uint16_t color[3]) {
    memcpy(mesh->positions + 3 * point, position, sizeof(int32_t[3]));
    if (mesh->colors)
        memcpy(mesh->colors + 4 * point, (float[]){color[0], color[1], color[2], 1},
               sizeof(float[4]));
}

bool rs_laz_read_points(const rs_reader *reader, const rs_las_header *header, rs_raw_mesh *cloud);

#endif
