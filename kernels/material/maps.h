/* Reading a material's maps at one point. */
#ifndef RS_MATERIAL_MAPS_H
#define RS_MATERIAL_MAPS_H

#include "kernels/material/sampler.h"

enum { RS_MAIN_MAPS = RS_MAP_NORMAL + 1 }; /* that most textured materials have */

typedef struct rs_map_reader {
    const rs_material_record *material;
    rs_uv first_set, second_set;
    rs_footprint footprint; /* of the last map that rs_next_map or rs_read_main_maps read */
} rs_map_reader;

/* A missing map is white. */
RS_SHARED rs_vec4 rs_read_map(const rs_map_reader *reader, rs_map map) {
    const rs_texture_record *texture = reader->material->maps[map];
    if (!texture) return rs_v4(1, 1, 1, 1);
    return rs_sample(texture, texture->uv_set ? reader->second_set : reader->first_set);
}

/* The core maps must be read in order, as each reuses the last one's footprint if it can. */
RS_SHARED void rs_next_footprint(rs_map_reader *reader, const rs_texture_record *texture,
                                 bool repeated) {
    if (!repeated)
        reader->footprint = rs_footprint_of(
            texture, texture->uv_set ? reader->second_set : reader->first_set, RS_MAX_ANISOTROPY);
}

/* rs_read_map for a core map after the main ones. */
RS_SHARED rs_vec4 rs_next_map(rs_map_reader *reader, rs_map map) {
    const rs_texture_record *texture = reader->material->maps[map];
    if (!texture) return rs_v4(1, 1, 1, 1);
    rs_next_footprint(reader, texture, reader->material->repeated_footprints >> map & 1);
    return rs_sample_footprint(texture, &reader->footprint);
}

/* A tap is added a round late, so that those of all maps go out before a GPU waits for any. */
RS_SHARED void rs_add_taps(const rs_texture_unit units[RS_MAIN_MAPS],
                           const rs_footprint footprints[RS_MAIN_MAPS], int32_t taps,
                           rs_vec4 sums[RS_MAIN_MAPS]) {
    rs_vec4 fetched[RS_MAIN_MAPS] = {{0, 0, 0, 0}};
    RS_ROLLED
    for (int32_t tap = 0; tap < taps; tap++) {
        RS_UNROLL
        for (int map = 0; map < RS_MAIN_MAPS; map++) {
            if (tap >= footprints[map].taps) continue;
            sums[map] = rs_add_scaled4(sums[map], fetched[map], 1);
            fetched[map] = rs_fetch(units[map], &footprints[map], tap);
        }
    }
    RS_UNROLL
    for (int map = 0; map < RS_MAIN_MAPS; map++)
        sums[map] = rs_add_scaled4(sums[map], fetched[map], 1);
}

/* A fetch takes one texture for a whole warp. Left to itself, the compiler loops over the lanes'
 * textures around each fetch, and that waits for the fetch before. So the loop is out here. */
RS_SHARED void rs_add_taps_in_warp(const rs_texture_unit units[RS_MAIN_MAPS],
                                   const rs_footprint footprints[RS_MAIN_MAPS], int32_t taps,
                                   rs_vec4 sums[RS_MAIN_MAPS]) {
#ifdef __CUDACC__
    for (uint32_t left; (left = __ballot_sync(UINT32_MAX, taps > 0));) {
        rs_texture_unit shared[RS_MAIN_MAPS];
        uint32_t differences = 0;
        RS_UNROLL
        for (int map = 0; map < RS_MAIN_MAPS; map++) {
            shared[map] = __shfl_sync(UINT32_MAX, units[map], 31 - __clz(left));
            differences |= (uint32_t)(shared[map] ^ units[map]); /* a fetch reads no more bits */
        }
        int32_t now = differences ? 0 : taps;
        asm("" : "+r"(now)); /* or the compiler would go back to each lane's own units */
        rs_add_taps(shared, footprints, now, sums);
        taps -= now;
    }
#else
    rs_add_taps(units, footprints, taps, sums);
#endif
}

/* rs_next_map for the first `count` of the main maps. The others are white. */
RS_BULKY void rs_read_main_maps(rs_map_reader *reader, int count, bool whole_warp,
                                rs_vec4 texels[RS_MAIN_MAPS]) {
    const rs_texture_record *textures[RS_MAIN_MAPS];
    rs_footprint footprints[RS_MAIN_MAPS];
    rs_texture_unit units[RS_MAIN_MAPS] = {0};
    const uint32_t repeated = reader->material->repeated_footprints;
    int32_t most_taps = 0;
    RS_UNROLL
    for (int map = 0; map < RS_MAIN_MAPS; map++)
        textures[map] = map < count ? reader->material->maps[map] : NULL;
    RS_UNROLL
    for (int map = 0; map < RS_MAIN_MAPS; map++) {
        if (textures[map]) {
            const rs_texture_units own = rs_units_of(textures[map]);
            rs_next_footprint(reader, textures[map], map > 0 && repeated >> map & 1);
            units[map] = rs_unit_for(own, reader->footprint.level);
        }
        footprints[map] = reader->footprint;
        if (!textures[map]) footprints[map].taps = 0;
        most_taps = rs_imax(most_taps, footprints[map].taps);
        texels[map] = textures[map] ? rs_v4(0, 0, 0, 0) : rs_v4(1, 1, 1, 1);
    }
    whole_warp ? rs_add_taps_in_warp(units, footprints, most_taps, texels)
               : rs_add_taps(units, footprints, most_taps, texels);
    RS_UNROLL
    for (int map = 0; map < RS_MAIN_MAPS; map++)
        texels[map] = rs_add_scaled4(rs_v4(0, 0, 0, 0), texels[map],
                                     1 / (float)rs_imax(footprints[map].taps, 1));
}

#endif
