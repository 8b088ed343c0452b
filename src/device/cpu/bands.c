#include "device/cpu/bands.h"

#include "kernels/raster/edges.h"

/* Neighbours in the queue mostly join the same few lists, so they are chained first, and a chain
 * then takes one atomic. A prime, to spread lists that are RS_BAND_LEVELS apart. */
enum { CHAINS = 31 };

typedef struct chain {
    uint32_t list, first, last;
} chain;

static void hand_over(const rs_frame *frame, chain *held) {
    if (held->first)
        frame->band_links[held->last] =
            rs_atomic_exchange(&frame->band_heads[held->list], held->first);
}

static inline void join(const rs_frame *frame, chain *chains, uint32_t list, uint32_t link) {
    chain *held = &chains[list % CHAINS];
    if (held->first && held->list == list) {
        frame->band_links[held->last] = link;
        held->last = link;
    } else {
        hand_over(frame, held);
        *held = (chain){list, link, link};
    }
}

void rs_list_in_bands(const rs_frame *frame, uint32_t first, uint32_t end) {
    chain chains[CHAINS] = {{0}};
    for (uint32_t place = first; place < end; place++) {
        const rs_triangle *triangle = &frame->triangles[RS_QUEUE_MEDIUM][place];
        const rs_rect box = rs_pixel_box(frame, triangle);
        const uint32_t view = rs_view_of(frame, triangle->tag), link = rs_first_link(place);
        const uint32_t top = (uint32_t)box.top / RS_BAND;
        const uint32_t bottom = (uint32_t)(box.bottom - 1) / RS_BAND;
        uint32_t level = 0;
        while ((bottom >> level) - (top >> level) > 1) level++;
        join(frame, chains, rs_band_list(frame, view, top, level), link);
        if (top != bottom) join(frame, chains, rs_band_list(frame, view, bottom, level), link + 1);
    }
    for (int i = 0; i < CHAINS; i++) hand_over(frame, &chains[i]);
}
