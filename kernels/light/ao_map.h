/* Ambient occlusion, as shading reads it: a grid of cells, each of which stands for a square of
 * pixels. ao_jobs.h fills it. */
#ifndef RS_LIGHT_AO_MAP_H
#define RS_LIGHT_AO_MAP_H

#include "kernels/core/target.h"
#include "kernels/core/vector.h"

typedef struct RS_ALIGNED rs_ao_texel {
    float depth;      /* as keys hold it; 0 where nothing was drawn */
    float per_depth;  /* turns a difference from that into widths of the cell */
    float visibility; /* the cosine-weighted share of the environment that reaches it */
} rs_ao_texel;

/* It covers the whole image, even if that is drawn in bands, and has a border of empty cells, so
 * that no tap needs a test. */
typedef struct rs_ao_map {
    rs_ao_texel *texels; /* NULL with no ambient occlusion */
    int32_t cell_bits;   /* a cell is 1 << cell_bits pixels wide */
    int32_t border;      /* in cells; a multiple of 4 */
    int32_t quarter;     /* a quarter of the cells in a row; this and `rows` count the border */
    int32_t rows;
} rs_ao_map;

/* Every fourth cell of a row has the same taps. Those cells are stored together, so that the loads
 * of a warp or a vector are contiguous (Bavoil, Deinterleaved Texturing, 2014). */
RS_SHARED int32_t rs_ao_index(const rs_ao_map *map, uint32_t view, int32_t x, int32_t y) {
    return (((int32_t)view * map->rows + y) * 4 + (x & 3)) * map->quarter + (x >> 2);
}

/* Joint bilateral upsampling (Kopf et al. 2007), at a point on the screen. A surface that no cell
 * around it shows, such as a wire, counts as open. */
RS_SHARED float rs_ambient_visibility(const rs_ao_map *map, const rs_target *target, uint64_t key,
                                      int32_t x, int32_t y) {
    const int32_t corner = map->border * RS_PIXEL;
    const int32_t row = y + rs_first_row(target) * RS_PIXEL;
    const int32_t u = (x - rs_sample_x(target, 0) + (corner << map->cell_bits)) >> map->cell_bits;
    const int32_t v = (row - rs_sample_y(target, 0) + (corner << map->cell_bits)) >> map->cell_bits;
    const float across = (float)(u & (RS_PIXEL - 1)) * (1.0F / RS_PIXEL);
    const float down = (float)(v & (RS_PIXEL - 1)) * (1.0F / RS_PIXEL);
    const float depth = rs_key_depth(&target->layout, key);
    const uint32_t view = rs_view_of(&target->layout, key);
    float occlusion = 0, total = 1e-8F; /* the weight of a cell 200 widths away */
    RS_UNROLL
    for (int i = 0; i < 4; i++) {
        const rs_ao_texel texel = map->texels[rs_ao_index(
            map, view, (u >> RS_SUBPIXEL_BITS) + (i & 1), (v >> RS_SUBPIXEL_BITS) + (i >> 1))];
        const float gap = rs_min(fabsf(depth - texel.depth) * texel.per_depth, 1e6F);
        const float distance = fmaf(0.25F * gap, gap, 1);
        const float weight =
            (i & 1 ? across : 1 - across) * (i >> 1 ? down : 1 - down) / (distance * distance);
        occlusion = fmaf(weight, 1 - texel.visibility, occlusion);
        total += weight;
    }
    return 1 - occlusion / total;
}

#endif
