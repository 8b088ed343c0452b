#include "device/cpu/bands.h"

/* Neighbours in the queue mostly join the same few lists, so they are chained first, and a chain
 * then takes one atomic. A prime, to spread lists that are RS_BAND_LEVELS apart. */
enum { CHAINS = 31 };

typedef struct chain {
    uint32_t list, first, last;
} chain;

static void hand_over(const rs_raster_args *raster, chain *held) {
    if (held->first)
        raster->bands.links[held->last] =
            rs_atomic_exchange(&raster->bands.heads[held->list], held->first);
}

static inline void join(const rs_raster_args *raster, chain *chains, uint32_t list, uint32_t link) {
    chain *held = &chains[list % CHAINS];
    if (held->first && held->list == list) {
        raster->bands.links[held->last] = link;
        held->last = link;
    } else {
        hand_over(raster, held);
        *held = (chain){list, link, link};
    }
}

void rs_list_in_bands(const rs_raster_args *raster, uint32_t first, uint32_t end) {
    chain chains[CHAINS] = {{0}};
    for (uint32_t index = first; index < end; index++) {
        const rs_triangle *triangle = &rs_queued_triangles(raster, RS_SIZE_MEDIUM)[index];
        const rs_rect box = rs_pixel_box(&raster->target, triangle);
        const uint32_t view = rs_view_of(&raster->target.layout, triangle->tag),
                       link = rs_first_link(index);
        const uint32_t top = (uint32_t)box.top / RS_BAND;
        const uint32_t bottom = (uint32_t)(box.bottom - 1) / RS_BAND;
        uint32_t level = 0;
        while ((bottom >> level) - (top >> level) > 1) level++;
        join(raster, chains, rs_band_list(&raster->target, view, top, level), link);
        if (top != bottom)
            join(raster, chains, rs_band_list(&raster->target, view, bottom, level), link + 1);
    }
    for (int i = 0; i < CHAINS; i++) hand_over(raster, &chains[i]);
}
