/* Listing splats by tile. They are counted, each tile is allotted room, and they are then projected
 * again and listed: that moves fewer bytes than keeping their projections would. */
#ifndef RS_SPLAT_BIN_H
#define RS_SPLAT_BIN_H

#include "kernels/splat/bounds.h"

/* Splat `index` of a cluster. Its tiles are all zero if it shows nowhere. */
RS_SHARED rs_binned_splat rs_bin_splat(const rs_splat_args *splats, uint32_t number,
                                       const rs_placed_cluster *cluster, uint32_t index) {
    const uint32_t per_view = splats->draw.scene.splats.cluster_count;
    rs_binned_splat splat = {{0, 0, 0, 0}, 0, 0, 0, {0, 0, 0, 0, 0, 0, 0}};
    splat.view = splats->draw.target.views > 1 ? number / per_view : 0;
    splat.slot = (number - splat.view * per_view) * RS_CLUSTER_SPLATS + index;
    if (index >= cluster->count) return splat;
    const rs_splat_placement *placement = &splats->placements[cluster->placement];
    const rs_gaussian gaussian = rs_load_gaussian(placement, splat.slot);
    rs_screen_gaussian footprint;
    if (!rs_project_gaussian(&splats->draw.target, splat.view, placement, &gaussian, &footprint))
        return splat;
    splat.key =
        (uint64_t)rs_float_bits(footprint.depth) << 32 | (placement->first_slot + gaussian.number);
    splat.ellipse = rs_ellipse_of(&footprint);
    splat.tiles = rs_tiles_of_ellipse(splats, splat.view, &splat.ellipse);
    return splat;
}

/* It has no cells if the splat misses the tile. */
RS_SHARED rs_splat_entry rs_entry_in_tile(const rs_splat_args *splats, const rs_binned_splat *splat,
                                          int32_t x, int32_t y) {
    const rs_ellipse *ellipse = &splat->ellipse;
    const rs_vec2 center =
        rs_center_in_tile(splats, rs_pixel_at(splat->view, x, y), ellipse->x, ellipse->y);
    const rs_splat_entry entry = {splat->key, splat->slot, rs_cells_in_box(ellipse, center)};
    return entry;
}

RS_SHARED void rs_store_entry(const rs_splat_args *splats, uint32_t place, rs_splat_entry entry) {
    if (place < splats->capacity) splats->entries[place] = entry;
}

/* Counts a splat in one tile of its box or, if it `lists`, adds it there. */
RS_SHARED void rs_bin_in_tile(const rs_splat_args *splats, bool lists, const rs_binned_splat *splat,
                              int32_t x, int32_t y) {
    uint32_t *cursor = &splats->cursors[rs_splat_tile_index(splats, splat->view, x, y)];
    if (!lists) {
        (void)rs_atomic_fetch_add32(cursor, 1);
        return;
    }
    const rs_splat_entry entry = rs_entry_in_tile(splats, splat, x, y);
    if (entry.cells) rs_store_entry(splats, rs_atomic_fetch_add32(cursor, 1), entry);
}

RS_SHARED void rs_bin_in_box(const rs_splat_args *splats, bool lists,
                             const rs_binned_splat *splat) {
    RS_ROLLED
    for (int32_t y = splat->tiles.top; y < splat->tiles.bottom; y++) {
        RS_ROLLED
        for (int32_t x = splat->tiles.left; x < splat->tiles.right; x++)
            rs_bin_in_tile(splats, lists, splat, x, y);
    }
}

RS_SHARED void rs_set_tiles_of_cluster(rs_placed_cluster *cluster, rs_rect tiles) {
    cluster->left = (uint16_t)tiles.left;
    cluster->top = (uint16_t)tiles.top;
    cluster->right = (uint16_t)tiles.right;
    cluster->bottom = (uint16_t)tiles.bottom;
    if (rs_rect_is_empty(tiles)) cluster->count = 0;
}

/* Gives a tile the `count` entries from `start` on, if there is room. Returns its class. */
RS_SHARED uint32_t rs_allot_list(const rs_splat_args *splats, uint32_t tile, uint64_t start,
                                 uint32_t count) {
    const bool fits = start + count <= splats->capacity;
    splats->starts[tile] = splats->cursors[tile] = fits ? (uint32_t)start : splats->capacity;
    const uint32_t doublings = rs_bits_to_hold(count >> 7) - 1;
    return fits ? RS_TILE_CLASSES - 1 - rs_umin(doublings, RS_TILE_CLASSES - 2) : 0;
}

/* Finds the tile that is `place`th by class, among those that have splats. */
RS_SHARED bool rs_tile_to_draw(const rs_splat_args *splats, uint32_t place, uint32_t *tile) {
    uint32_t kind = 0, before = 0, sum = 0;
    RS_UNROLL
    for (uint32_t i = 0; i < RS_TILE_CLASSES; i++) {
        sum += splats->counters->tiles[i];
        if (sum <= place) kind = i + 1, before = sum;
    }
    if (kind == RS_TILE_CLASSES) return false;
    *tile = splats->classes[kind * rs_splat_tile_count(splats) + place - before];
    return true;
}

/* Writes to host memory are slow, so it reports only what calls for a change. */
RS_SHARED void rs_report_splats(const rs_splat_args *splats) {
    if (splats->counters->entries > splats->capacity) *splats->feedback = splats->counters->entries;
}

/* A tile that has no list finds its splats through the clusters that these accept. */
RS_SHARED bool rs_cluster_may_touch(const rs_placed_cluster *cluster, rs_pixel tile) {
    return (cluster->count > 0) & (tile.x >= cluster->left) & (tile.x < cluster->right) &
           (tile.y >= cluster->top) & (tile.y < cluster->bottom);
}

RS_SHARED rs_splat_entry rs_unlisted_entry(const rs_splat_args *splats, rs_pixel tile,
                                           uint32_t cluster, uint32_t index) {
    const rs_binned_splat splat = rs_bin_splat(splats, cluster, &splats->clusters[cluster], index);
    rs_splat_entry entry = rs_entry_in_tile(splats, &splat, tile.x, tile.y);
    if (tile.x < splat.tiles.left || tile.x >= splat.tiles.right || tile.y < splat.tiles.top ||
        tile.y >= splat.tiles.bottom)
        entry.cells = 0;
    return entry;
}

#endif
