#include "app/viewer/web/stream.h"

#include <endian.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "app/util/clock.h"
#include "app/util/text.h"
#include "app/viewer/web/encode.h"

enum {
    REST_MS = 200,
    JPEG_BLOCK = 16,
    LEAST_STRIP_PIXELS = 1 << 17, /* each JPEG repeats 600 bytes of tables */
    MOST_BAND_PIXELS = 1 << 16    /* for a thread; input waits while it is encoded */
};

static const double FIRST_JPEG_DENSITY = 0.1, FIRST_PNG_DENSITY = 1.5, LEAST_PNG_DENSITY = 0.25;

typedef struct jpeg_level {
    uint32_t downscale;
    int quality;
    double size; /* typical, relative to the others */
} jpeg_level;

static const jpeg_level levels[] = {{1, 90, 2.0},  {1, 80, 1.3},  {1, 70, 1.0},  {1, 55, 0.78},
                                    {1, 40, 0.6},  {2, 80, 0.43}, {2, 70, 0.33}, {2, 55, 0.26},
                                    {2, 40, 0.2},  {3, 55, 0.13}, {3, 40, 0.1},  {4, 40, 0.06},
                                    {6, 35, 0.03}, {8, 30, 0.018}};
enum { LEVEL_COUNT = sizeof levels / sizeof *levels };

typedef struct plan {
    part *parts;
    uint32_t count, picture_count; /* the picture's come first */
    uint32_t width, height;        /* of the picture, as the page is to hold it */
} plan;

static bool needs_exact_rows(const stream *self, const screen *shown) {
    return self->exact_rows < shown->picture.height;
}

double stream_due(const stream *self, const screen *shown) {
    const double ready_at = congestion_ready_at(&self->link);
    if (congestion_needs_probe(&self->link) || self->version != shown->version) return ready_at;
    if (!needs_exact_rows(self, shown) || (!self->probed && self->link.in_flight_count))
        return INFINITY;
    return fmax(ready_at, shown->picture_changed_at + REST_MS);
}

static void add_strips(plan *self, part whole, uint32_t rows) {
    const uint32_t end = whole.place.y + whole.place.height;
    for (; whole.place.y < end; whole.place.y += rows) {
        whole.place.height = MIN(rows, end - whole.place.y);
        self->parts[self->count++] = whole;
    }
    self->picture_count = self->count;
}

/* A finer level than the last must fit with room to spare, so that the picture does not flicker. */
static uint32_t choose_level(const stream *self, double pixels) {
    const double all = congestion_budget(&self->link);
    const double budget = fmax(all - (double)self->overlay_bytes, all / 2);
    const double bytes =
        pixels * (self->jpeg_density > 0 ? self->jpeg_density : FIRST_JPEG_DENSITY);
    uint32_t level = 0;
    while (level + 1 < LEVEL_COUNT &&
           bytes * levels[level].size > (level < self->level ? 0.85 : 1) * budget)
        level++;
    return level;
}

static void plan_jpeg(stream *self, const picture *source, plan *next) {
    self->level = choose_level(self, (double)source->width * source->height);
    const jpeg_level level = levels[self->level];
    next->width = howmany(source->width, level.downscale);
    next->height = howmany(source->height, level.downscale);
    const uint32_t threads = encode_thread_count();
    const uint32_t rows = MAX(howmany(next->height, threads), LEAST_STRIP_PIXELS / next->width);
    add_strips(next,
               (part){PART_JPEG,
                      source,
                      {0, 0, next->width, next->height},
                      level.downscale,
                      .quality = level.quality},
               roundup(rows, JPEG_BLOCK));
}

static void plan_png(stream *self, const picture *source, plan *next) {
    const uint32_t threads = encode_thread_count();
    const double density = self->png_density > 0 ? self->png_density : FIRST_PNG_DENSITY;
    const double pixels =
        fmin(congestion_budget(&self->link) / density, threads * MOST_BAND_PIXELS);
    const uint32_t rows =
        MIN((uint32_t)ceil(pixels / source->width), source->height - self->exact_rows);
    next->width = source->width;
    next->height = source->height;
    add_strips(next,
               (part){PART_PNG, source, {0, self->exact_rows, source->width, rows}, .downscale = 1},
               MAX(howmany(rows, threads), howmany(MOST_BAND_PIXELS / 2, source->width)));
    self->exact_rows += rows;
}

/* Changed tiles that lie side by side make one part. */
static void plan_overlay(const stream *self, const screen *shown, plan *next) {
    for (uint32_t row = 0; row < shown->tile_rows; row++) {
        part *run = NULL;
        for (uint32_t column = 0; column < shown->tile_columns; column++) {
            const rectangle tile = screen_tile(shown, column, row);
            if (shown->tile_versions[row * shown->tile_columns + column] <= self->version) {
                run = NULL;
            } else if (run) {
                run->place.width += tile.width;
            } else {
                run = &next->parts[next->count++];
                *run = (part){PART_OVERLAY, &shown->overlay, tile, .downscale = 1};
            }
        }
    }
}

/* An update with no parts measures the round trip: at the start, and when the picture rests. */
static void plan_update(stream *self, const screen *shown, plan *next) {
    if (congestion_needs_probe(&self->link)) return;
    if (self->picture_version != shown->picture_version) {
        if (shown->picture.width) plan_jpeg(self, &shown->picture, next);
        self->picture_version = shown->picture_version;
        self->exact_rows = 0;
        self->probed = false;
    } else if (needs_exact_rows(self, shown) && clock_ms() >= shown->picture_changed_at + REST_MS) {
        if (self->probed) plan_png(self, &shown->picture, next);
        self->probed = true;
    }
    plan_overlay(self, shown, next);
    self->version = shown->version;
}

static void learn_sizes(stream *self, const plan *done) {
    if (!done->picture_count) return;
    size_t picture_bytes = 0, overlay_bytes = 0;
    double rows = 0;
    for (uint32_t i = 0; i < done->count; i++) {
        *(i < done->picture_count ? &picture_bytes : &overlay_bytes) += done->parts[i].size;
        if (i < done->picture_count) rows += done->parts[i].place.height;
    }
    const picture *source = done->parts[0].source;
    const double row_density = (double)picture_bytes / source->width;
    if (done->parts[0].kind == PART_PNG) {
        self->png_density = fmax(row_density / rows, LEAST_PNG_DENSITY);
        return;
    }
    self->jpeg_density = row_density / source->height / levels[self->level].size;
    self->overlay_bytes = overlay_bytes;
}

static json_t *rectangle_to_json(rectangle place) {
    return json_pack("[iiii]", (int)place.x, (int)place.y, (int)place.width, (int)place.height);
}

static char *describe(const stream *self, const screen *shown, const plan *next, bool clears) {
    static const char *const kinds[] = {"jpeg", "png", "overlay"};
    json_t *parts = json_array();
    bool ok = true;
    for (const part *each = next->parts; each < next->parts + next->count; each++)
        ok &= !json_array_append_new(parts, json_pack("{ss so sI}", "kind", kinds[each->kind],
                                                      "place", rectangle_to_json(each->place),
                                                      "bytes", (json_int_t)each->size));
    const page_state *state = &shown->state;
    json_t *header =
        json_pack("{so s[ii] s[ii] so sb sb sb so}", "parts", parts, "picture", (int)next->width,
                  (int)next->height, "overlay", (int)shown->overlay.width,
                  (int)shown->overlay.height, "area", rectangle_to_json(state->area), "clear",
                  clears, "exact", shown->picture.height && !needs_exact_rows(self, shown),
                  "fullScreen", state->full_screen_toggles != self->full_screen_toggles, "title",
                  name_to_json(state->title));
    char *text = ok && header ? json_dumps(header, JSON_COMPACT) : NULL;
    json_decref(header);
    return text;
}

static bool assemble(const char *header, const plan *done, size_t headroom, update *next) {
    const size_t length = strlen(header);
    const uint32_t prefix = htole32((uint32_t)length);
    next->size = sizeof prefix + length;
    for (uint32_t i = 0; i < done->count; i++) next->size += done->parts[i].size;
    next->memory = malloc(headroom + next->size);
    if (!next->memory) return false;
    void *end = mempcpy(mempcpy(next->memory + headroom, &prefix, sizeof prefix), header, length);
    for (uint32_t i = 0; i < done->count; i++)
        end = mempcpy(end, done->parts[i].data, done->parts[i].size);
    return true;
}

bool stream_next(stream *self, const screen *shown, size_t headroom, update *next) {
    const size_t most = (size_t)shown->tile_columns * shown->tile_rows + shown->picture.height + 1;
    plan chosen = {.parts = malloc(most * sizeof(part))};
    if (!chosen.parts) return false;
    const bool clears = self->version < shown->overlay_size_version;
    plan_update(self, shown, &chosen);
    char *header =
        encode_parts(chosen.parts, chosen.count) ? describe(self, shown, &chosen, clears) : NULL;
    const bool ok = header && assemble(header, &chosen, headroom, next);
    if (ok) {
        learn_sizes(self, &chosen);
        congestion_sent(&self->link, next->size, clock_ms());
        self->full_screen_toggles = shown->state.full_screen_toggles;
    }
    for (uint32_t i = 0; i < chosen.count; i++) free(chosen.parts[i].data);
    free(chosen.parts);
    free(header);
    return ok;
}
