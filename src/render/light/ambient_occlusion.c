#include "render/light/ambient_occlusion.h"

#include "kernels/light/ao_jobs.h"

enum {
    FEWEST_ROWS = 360, /* of cells, in a 16:9 image whose cells are wider than a pixel */
    SMALLEST_RADIUS = 6
};

#define RADIUS 0.08 /* as a share of the image's height */

/* The order of a 4x4 Bayer matrix, in which any neighbours lie far apart. */
static const int ORDER[RS_AO_PATTERNS] = {0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5};

/* The patterns' slices have 64 even directions. Steps crowd towards the middle, where a small
 * feature hides most. */
static void choose_taps(rs_ao_taps *taps, int32_t radius) {
    taps->radius = radius;
    for (int pattern = 0; pattern < RS_AO_PATTERNS; pattern++)
        for (int slice = 0; slice < RS_AO_SLICES; slice++) {
            const double angle =
                M_PI * (slice + (ORDER[pattern] + 0.5) / RS_AO_PATTERNS) / RS_AO_SLICES;
            const int rank = (ORDER[pattern] * 7 + slice * 4) % RS_AO_PATTERNS;
            for (int i = 0; i < RS_AO_STEPS; i++) {
                const double share = (i + (rank + 0.5) / RS_AO_PATTERNS) / RS_AO_STEPS;
                const double length = 1 + (radius - 1) * share * share;
                taps->steps[pattern][slice][i] = (rs_ao_step){(int8_t)lround(length * cos(angle)),
                                                              (int8_t)lround(length * sin(angle))};
            }
        }
}

static int32_t round_up(int32_t value, int32_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

static size_t cell_count(const rs_frame *frame) {
    const rs_ao_map *map = &frame->lighting.ao;
    return (size_t)4 * (size_t)map->quarter * (size_t)map->rows * frame->draw.target.views;
}

static void lay_out(rs_arena *arena, rs_frame *frame) {
    const size_t count = cell_count(frame);
    rs_ao_cells *cells = &frame->ao.cells;
    arena->used = 0;
    frame->lighting.ao.texels = rs_arena_take(arena, count, sizeof(rs_ao_texel));
    cells->x = frame->lenses.used ? rs_arena_take(arena, count, sizeof(float)) : NULL;
    cells->y = frame->lenses.used ? rs_arena_take(arena, count, sizeof(float)) : NULL;
    cells->z = rs_arena_take(arena, count, sizeof(float));
    cells->width = rs_arena_take(arena, count, sizeof(float));
    for (int i = 0; i < 3; i++) cells->normal[i] = rs_arena_take(arena, count, sizeof(float));
    cells->occlusion = rs_arena_take(arena, count, sizeof(float));
}

/* Cells grow with the image, so an image has under a million, and looks the same at any size. */
bool rs_ao_attach(rs_ao_state *self, rs_allocator *allocator, rs_frame *frame, rs_error *err) {
    const rs_target *target = &frame->draw.target;
    const int32_t height = (int32_t)sqrt((double)target->width * target->whole_height * 9 / 16);
    int32_t bits = 0;
    while (height >> (bits + 1) >= FEWEST_ROWS) bits++;
    const int32_t radius = rs_imax((int32_t)lround(RADIUS * (height >> bits)), SMALLEST_RADIUS);
    if (self->taps.radius != radius) choose_taps(&self->taps, radius);

    const int32_t columns = ((target->width - 1) >> bits) + 1 + 2 * RS_AO_MARGIN;
    const int32_t border = round_up(radius, 4) + RS_AO_MARGIN;
    rs_ao_cells *cells = &frame->ao.cells;
    cells->inner_quarter = round_up(columns, 4 * RS_LANES) / 4;
    cells->inner_rows = ((target->whole_height - 1) >> bits) + 1;
    frame->ao.taps = &self->taps;
    frame->lighting.ao = (rs_ao_map){.cell_bits = bits,
                                     .border = border,
                                     .quarter = cells->inner_quarter + (border - RS_AO_MARGIN) / 2,
                                     .rows = cells->inner_rows + 2 * border};
    lay_out(&self->arena, frame);
    if (!rs_arena_fit(&self->arena, allocator, err))
        return rs_fail_in(err, "cannot hold the ambient occlusion");
    lay_out(&self->arena, frame);
    return true;
}

static rs_ao_args arguments_of(const rs_frame *frame) {
    return (rs_ao_args){frame->draw, frame->lighting.ao, frame->ao.cells, *frame->ao.taps};
}

bool rs_ao_enqueue_gather(rs_device *device, const rs_frame *frame, rs_error *err) {
    const rs_ao_args args = arguments_of(frame);
    return device->enqueue_job(device, &rs_ao_gather_job, &args, (uint32_t)cell_count(frame),
                               RS_STAGE_SHADE, err);
}

bool rs_ao_enqueue_map(rs_device *device, const rs_frame *frame, rs_error *err) {
    const rs_ao_args args = arguments_of(frame);
    const uint32_t lanes = device->backend == RS_BACKEND_CPU ? RS_LANES : 1;
    const uint32_t items = (uint32_t)(4 * args.cells.inner_quarter * args.cells.inner_rows) /
                           lanes * frame->draw.target.views;
    return device->enqueue_job(device, &rs_ao_horizons_job, &args, items, RS_STAGE_SHADE, err) &&
           device->enqueue_job(device, &rs_ao_filter_job, &args, items, RS_STAGE_SHADE, err);
}
