/* Gaussian splats on the CPU. A thread takes a tile, and cuts its list into buckets by depth again
 * and again, so that it sorts nothing that is behind opaque cells. */
#include <stdlib.h>

#include "base/memory.h"
#include "device/cpu/passes.h"
#include "kernels/splat/bin.h"
#include "kernels/splat/output.h"

enum {
    PIXELS = RS_SPLAT_TILE * RS_SPLAT_TILE,
    REGION_WIDTH = 2 * RS_SPLAT_CELL, /* two cells, whose pixels are blended in vectors */
    REGION = REGION_WIDTH * RS_SPLAT_CELL,
    REGIONS = PIXELS / REGION,
    FEW_ENTRIES = 24, /* are sorted by insertion */
    BUCKET_BITS = 8
};

/* ---- Binning -------------------------------------------------------------------------------- */

RS_CPU_HOT static void bin_cluster(const rs_splat_args *splats, uint32_t number, bool lists) {
    rs_placed_cluster *cluster = &splats->clusters[number];
    rs_rect all = {UINT16_MAX, UINT16_MAX, 0, 0};
    for (uint32_t i = 0; i < cluster->count; i++) {
        const rs_binned_splat splat = rs_bin_splat(splats, number, cluster, i);
        const rs_rect own = splat.tiles;
        if (rs_rect_is_empty(own)) continue;
        rs_bin_in_box(splats, lists, &splat);
        all = (rs_rect){rs_imin(all.left, own.left), rs_imin(all.top, own.top),
                        rs_imax(all.right, own.right), rs_imax(all.bottom, own.bottom)};
    }
    rs_set_tiles_of_cluster(cluster, all);
}

static void count_clusters(const void *splats, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++) bin_cluster(splats, i, false);
}

static void list_clusters(const void *splats, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++) bin_cluster(splats, i, true);
}

void rs_cpu_splat_count(rs_cpu_threads *threads, const void *arguments) {
    rs_cpu_for(threads, count_clusters, arguments, rs_placed_cluster_count(arguments), 1);
}

void rs_cpu_splat_list(rs_cpu_threads *threads, const void *arguments) {
    rs_cpu_for(threads, list_clusters, arguments, rs_placed_cluster_count(arguments), 1);
}

void rs_cpu_splat_allot(rs_cpu_threads *threads, const void *arguments) {
    (void)threads;
    const rs_splat_args *splats = arguments;
    rs_splat_counters *counters = splats->counters;
    const uint32_t tiles = rs_splat_tile_count(splats);
    for (uint32_t tile = 0; tile < tiles; tile++) {
        const uint32_t count = splats->cursors[tile];
        if (!count) continue;
        const uint32_t kind = rs_allot_list(splats, tile, counters->entries, count);
        splats->classes[kind * tiles + counters->tiles[kind]++] = tile;
        counters->entries += count;
    }
    rs_report_splats(splats);
}

/* ---- Blending ------------------------------------------------------------------------------- */

/* The members of rs_splat_pixel, and where each pixel's centre is in the tile. */
typedef struct region {
    float x[REGION], y[REGION];
    float red[REGION], green[REGION], blue[REGION], visibility[REGION], limit[REGION];
    uint32_t slot[REGION];
    float least_limit;
} region;

typedef struct tile_task {
    const rs_splat_blend_args *blend;
    rs_pixel tile;
    uint32_t live;
    region regions[REGIONS];
    rs_mesh_layers layers[REGIONS][REGION];
    RS_LIST(rs_splat_entry) entries, spare;
} tile_task;

RS_SHARED rs_splat_pixel get_pixel(const region *pixels, int i) {
    return (rs_splat_pixel){{pixels->red[i], pixels->green[i], pixels->blue[i]},
                            pixels->visibility[i],
                            pixels->limit[i],
                            pixels->slot[i]};
}

RS_SHARED void put_pixel(region *pixels, int i, rs_splat_pixel pixel) {
    pixels->red[i] = pixel.color.x;
    pixels->green[i] = pixel.color.y;
    pixels->blue[i] = pixel.color.z;
    pixels->visibility[i] = pixel.visibility;
    pixels->limit[i] = pixel.limit;
    pixels->slot[i] = pixel.slot;
}

static void pass_layers(region *pixels, rs_mesh_layers *layers, float depth) {
    pixels->least_limit = INFINITY;
    for (int i = 0; i < REGION; i++) {
        rs_splat_pixel pixel = get_pixel(pixels, i);
        while (depth > pixel.limit) rs_pass_layer(&layers[i], &pixel);
        put_pixel(pixels, i, pixel);
        pixels->least_limit = rs_min(pixels->least_limit, pixel.limit);
    }
}

/* Returns which of its two cells are still live. `job` is a constant. */
RS_SHARED uint32_t blend_region(rs_splat_job job, const rs_tile_splat *splat, region *pixels) {
    const rs_tile_splat own = *splat; /* which no store can change */
    RS_IN_LANES
    for (int i = 0; i < REGION; i++) {
        rs_splat_pixel pixel = get_pixel(pixels, i);
        rs_blend_splat(job, &own, pixels->x[i], pixels->y[i], &pixel);
        put_pixel(pixels, i, pixel);
    }
    float most[REGION_WIDTH];
    RS_IN_LANES
    for (int x = 0; x < REGION_WIDTH; x++) {
        const float *column = &pixels->visibility[x];
        most[x] = rs_max(rs_max(column[0], column[REGION_WIDTH]),
                         rs_max(column[REGION - 2 * REGION_WIDTH], column[REGION - REGION_WIDTH]));
    }
    uint32_t live = 0;
    for (int x = 0; x < REGION_WIDTH; x++)
        live |= (uint32_t)(most[x] >= RS_LEAST_VISIBILITY) << x / RS_SPLAT_CELL;
    return live;
}

RS_CPU_HOT static void blend_splat(tile_task *task, uint32_t slot) {
    const rs_splat_job job = task->blend->job;
    rs_tile_splat splat;
    uint32_t cells =
        rs_set_up_splat(&task->blend->splats, job, task->tile, slot, task->live, &splat);
    while (cells) {
        const int index = rs_lowest_bit(cells) / 2;
        region *pixels = &task->regions[index];
        if (job == RS_SPLATS_MIXED && splat.depth > pixels->least_limit)
            pass_layers(pixels, task->layers[index], splat.depth);
        const uint32_t live = job == RS_SPLATS_SURFACE
                                  ? blend_region(RS_SPLATS_SURFACE, &splat, pixels)
                                  : blend_region(RS_SPLATS_ALONE, &splat, pixels);
        task->live &= ~((3 & ~live) << 2 * index);
        cells &= ~(3U << 2 * index);
    }
}

static void blend_few(tile_task *task, rs_splat_entry *entries, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        const rs_splat_entry entry = entries[i];
        uint32_t place = i;
        for (; place && entries[place - 1].key > entry.key; place--)
            entries[place] = entries[place - 1];
        entries[place] = entry;
    }
    for (uint32_t i = 0; i < count; i++)
        if (entries[i].cells & task->live) blend_splat(task, entries[i].slot);
}

/* Blends entries in the order of their keys. It overwrites both arrays. */
// NOLINTNEXTLINE(misc-no-recursion): each call takes BUCKET_BITS off the range of the keys
static void blend_in_order(tile_task *task, rs_splat_entry *entries, rs_splat_entry *spare,
                           uint32_t count) {
    uint64_t low = UINT64_MAX, high = 0;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!(entries[i].cells & task->live)) continue;
        low = entries[i].key < low ? entries[i].key : low;
        high = entries[i].key > high ? entries[i].key : high;
        entries[kept++] = entries[i];
    }
    if (kept <= FEW_ENTRIES) {
        blend_few(task, entries, kept);
        return;
    }
    const uint32_t shift = rs_umax(rs_bits_to_hold(high - low), BUCKET_BITS) - BUCKET_BITS;
    uint32_t starts[(1 << BUCKET_BITS) + 1] = {0};
    for (uint32_t i = 0; i < kept; i++) starts[(entries[i].key - low) >> shift]++;
    for (int i = 0; i < 1 << BUCKET_BITS; i++) starts[i + 1] += starts[i];
    for (uint32_t i = 0; i < kept; i++)
        spare[--starts[(entries[i].key - low) >> shift]] = entries[i];
    for (int i = 0; i < 1 << BUCKET_BITS && task->live; i++)
        if (starts[i + 1] > starts[i])
            blend_in_order(task, spare + starts[i], entries + starts[i], starts[i + 1] - starts[i]);
}

RS_CPU_HOT static bool gather_unlisted(tile_task *task) {
    const rs_splat_args *splats = &task->blend->splats;
    const uint32_t count = splats->draw.scene.splats.cluster_count, first = task->tile.view * count;
    for (uint32_t cluster = first; cluster < first + count; cluster++) {
        if (!rs_cluster_may_touch(&splats->clusters[cluster], task->tile)) continue;
        for (uint32_t i = 0; i < splats->clusters[cluster].count; i++) {
            const rs_splat_entry entry = rs_unlisted_entry(splats, task->tile, cluster, i);
            if (entry.cells && !RS_LIST_PUSH(&task->entries, entry, NULL)) return false;
        }
    }
    return true;
}

/* It copies the list, which a second pass may read. False if memory runs out. */
static bool gather(tile_task *task, uint32_t index) {
    const rs_splat_args *splats = &task->blend->splats;
    const uint32_t start = splats->starts[index], length = splats->cursors[index] - start;
    task->entries.count = 0;
    if (start == splats->capacity) return gather_unlisted(task);
    if (!RS_LIST_RESERVE(&task->entries, length, NULL)) return false;
    if (length)
        memcpy(task->entries.items, splats->entries + start, length * sizeof(rs_splat_entry));
    task->entries.count = length;
    return true;
}

static rs_pixel pixel_in(const tile_task *task, const region *pixels, int i) {
    return rs_pixel_of_tile(&task->blend->splats, task->tile, (int32_t)pixels->x[i],
                            (int32_t)pixels->y[i]);
}

RS_CPU_HOT static void blend_tile(tile_task *task) {
    const rs_splat_blend_args *blend = task->blend;
    task->live = 0;
    for (int index = 0; index < REGIONS; index++) {
        region *pixels = &task->regions[index];
        pixels->least_limit = 0;
        for (int i = 0; i < REGION; i++) {
            const int x = index % 2 * REGION_WIDTH + i % REGION_WIDTH;
            const int y = index / 2 * RS_SPLAT_CELL + i / REGION_WIDTH;
            pixels->x[i] = (float)x + 0.5F;
            pixels->y[i] = (float)y + 0.5F;
            put_pixel(pixels, i,
                      rs_begin_pixel(blend, blend->job, pixel_in(task, pixels, i),
                                     &task->layers[index][i]));
            if (pixels->visibility[i] > 0) task->live |= 3U << 2 * index;
        }
    }
    blend_in_order(task, task->entries.items, task->spare.items, (uint32_t)task->entries.count);
    for (int index = 0; index < REGIONS; index++)
        for (int i = 0; i < REGION; i++)
            rs_finish_pixel(blend, blend->job, pixel_in(task, &task->regions[index], i),
                            &task->layers[index][i], get_pixel(&task->regions[index], i));
}

typedef struct blend_loop {
    const rs_splat_blend_args *blend;
    atomic_bool *out_of_memory;
} blend_loop;

/* In reading order, where neighbours share splats, and not by class. */
static void blend_tiles(const void *arguments, uint32_t first, uint32_t end) {
    const blend_loop *loop = arguments;
    const rs_splat_args *splats = &loop->blend->splats;
    tile_task task = {.blend = loop->blend};
    for (uint32_t index = first; index < end; index++) {
        if (!splats->cursors[index]) continue;
        task.tile = rs_nth_splat_tile(splats, index);
        if (gather(&task, index) && RS_LIST_RESERVE(&task.spare, task.entries.count, NULL))
            blend_tile(&task);
        else
            atomic_store(loop->out_of_memory, true);
    }
    free(task.entries.items);
    free(task.spare.items);
}

void rs_cpu_splat_blend(rs_cpu_threads *threads, const void *arguments) {
    const blend_loop loop = {arguments, &threads->out_of_memory};
    rs_cpu_for(threads, blend_tiles, &loop, rs_splat_tile_count(&loop.blend->splats), 1);
}
