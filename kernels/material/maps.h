/* Reading a material's maps at one point. */
#ifndef RS_MATERIAL_MAPS_H
#define RS_MATERIAL_MAPS_H

#include "kernels/material/sampler.h"

typedef struct rs_map_reader {
    const rs_material_record *material;
    rs_uv first_set, second_set;
    rs_footprint footprint; /* of the last map that rs_next_map read */
} rs_map_reader;

/* A missing map is white. */
RS_SHARED rs_vec4 rs_read_map(const rs_map_reader *reader, rs_map map) {
    const rs_texture_record *texture = reader->material->maps[map];
    if (!texture) return rs_v4(1, 1, 1, 1);
    return rs_sample(texture, texture->uv_set ? reader->second_set : reader->first_set);
}

/* rs_read_map for the core maps, which must be read in order. It reuses footprints if it can. */
RS_SHARED rs_vec4 rs_next_map(rs_map_reader *reader, rs_map map) {
    const rs_texture_record *texture = reader->material->maps[map];
    if (!texture) return rs_v4(1, 1, 1, 1);
    if (map == RS_MAP_BASE_COLOR || !(reader->material->repeated_footprints >> map & 1))
        reader->footprint = rs_footprint_of(
            texture, texture->uv_set ? reader->second_set : reader->first_set, RS_MAX_ANISOTROPY);
    return rs_sample_footprint(texture, &reader->footprint);
}

#endif
