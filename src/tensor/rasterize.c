/* Clip-space triangles through the raster stage, and from its keys to barycentrics. */
#include "kernels/tensor/rasterize_jobs.h"
#include "kernels/tensor/setup.h"
#include "tensor/call.h"

enum {
    MOST_VIEWS = 4096,       /* of one run of the raster stage; it fits a grid's height */
    FEW_TRIANGLES = 1 << 16, /* with no more, a thread draws only the very smallest by itself */
    /* A thread draws what finds its queue full, so these decide only the speed. */
    SHORTEST_QUEUE = 1 << 17,
    PIXELS_PER_QUEUED = 4,
    MOST_BIN_ENTRIES = 1 << 22,
    SHORTEST_BIN = 256
};

typedef struct counters {
    uint64_t lengths[RS_TRIANGLE_QUEUES], longest_bin;
} counters;

static uint32_t at_most(uint64_t value, uint32_t limit) {
    return value < limit ? (uint32_t)value : limit;
}

static void check_ranges(rs_tensor_run *run, const rs_tensor_geometry *geometry,
                         const int32_t *ranges) {
    for (size_t i = 0; ranges && i < geometry->images; i++) {
        const int64_t first = ranges[2 * i], count = ranges[2 * i + 1];
        rs_tensor_require(run,
                          first >= 0 && count >= 0 &&
                              (count == 0 || first + count <= geometry->triangle_count),
                          RS_ERR_ARGUMENT, "ranges[%zu] is (%d, %d), and there are %u triangles", i,
                          (int)first, (int)count, geometry->triangle_count);
    }
}

static rs_target target_of(const rs_tensor_geometry *geometry, uint32_t views) {
    const int32_t width = (int32_t)geometry->width, height = (int32_t)geometry->height;
    rs_target target = {.views = views,
                        .width = width,
                        .height = height,
                        .tiles_x = (width + RS_TILE - 1) / RS_TILE,
                        .tiles_y = (height + RS_TILE - 1) / RS_TILE,
                        .whole_height = height,
                        .center_y = height * (RS_PIXEL / 2),
                        .layout = rs_key_layout_for(geometry->triangle_count, views)};
    rs_target_set_samples(&target, 1);
    return target;
}

/* Takes the queues and bins. What a run must clear comes last, so that the keys can follow it. */
static counters *take_queues(rs_tensor_run *run, uint64_t triangles, rs_raster_args *raster) {
    const uint32_t tiles = rs_umax(rs_tile_count(&raster->target), 1);
    const uint32_t longest =
        rs_umax(rs_pixel_count(&raster->target) / PIXELS_PER_QUEUED, SHORTEST_QUEUE);
    for (int size = 0; size < RS_TRIANGLE_QUEUES; size++) {
        rs_queue *queue = &raster->triangles[size];
        /* Clipping can make several triangles of one. */
        queue->capacity = at_most(4 * triangles, size == RS_SIZE_HUGE ? SHORTEST_QUEUE : longest);
        queue->entries = rs_tensor_take(run, queue->capacity, sizeof(rs_triangle));
    }
    rs_bins *bins = &raster->bins;
    bins->capacity = at_most(raster->triangles[RS_SIZE_LARGE].capacity,
                             rs_umax(MOST_BIN_ENTRIES / tiles, SHORTEST_BIN));
    bins->large = rs_tensor_take(run, (size_t)tiles * bins->capacity, sizeof *bins->large);
    counters *counted = rs_tensor_take(run, 1, sizeof *counted);
    bins->lengths =
        rs_tensor_take(run, (size_t)tiles * RS_BIN_LENGTHS_STRIDE, sizeof *bins->lengths);
    for (int size = 0; counted && size < RS_TRIANGLE_QUEUES; size++)
        raster->triangles[size].length = &counted->lengths[size];
    bins->longest = counted ? &counted->longest_bin : NULL;
    return counted;
}

/* On the CPU, an item is a triangle of one of the run's views. */
RS_CPU_HOT static void draw_triangles(const void *arguments, uint32_t first, uint32_t end) {
    const rs_tensor_setup_args *setup = arguments;
    for (uint32_t item = first; item < end; item++) {
        const uint32_t view = item / setup->longest_range, index = item % setup->longest_range;
        const rs_triangle_range range = rs_range_of(setup, view);
        rs_face face;
        if (index >= range.count || !rs_load_face(setup, view, range.first + index + 1, &face))
            continue;
        rs_needs_clipping(&face) ? rs_clip_and_send(setup, view, range.first + index + 1)
                                 : rs_send_face(setup, &face);
    }
}

static void draw(rs_tensor_run *run, const rs_tensor_setup_args *setup) {
    if (setup->longest_range == 0) return;
    if (!run->call->on_device) {
        const rs_job job = {.on_cpu = draw_triangles};
        rs_tensor_job(run, &job, setup, setup->longest_range * setup->peel.raster.target.views);
        return;
    }
#ifdef RS_WITH_CUDA
    const rs_peel_args *peel = &setup->peel; /* which starts with the raster stage's arguments */
    rs_tensor_launch(run, rs_tensor_setup_launch(setup), setup);
    rs_tensor_launch(run, (peel->previous_keys ? rs_peel_medium_launch : rs_medium_launch)(peel),
                     peel);
    rs_tensor_launch(run, (peel->previous_keys ? rs_peel_tiles_launch : rs_tiles_launch)(peel),
                     peel);
#endif
}

/* Points `setup` at the images from `first` on. */
static void aim(rs_tensor_setup_args *setup, const rs_rasterize_args *args,
                const rs_rasterize_desc *desc, uint32_t first) {
    rs_target *target = &setup->peel.raster.target;
    const size_t pixel = (size_t)first * rs_image_area(target);
    target->views = rs_umin(target->views, args->batch.images - first);
    target->keys = (uint64_t *)args->keys + pixel;
    setup->peel.previous_keys =
        desc->previous_layer ? (const uint64_t *)desc->previous_layer + pixel : NULL;
    setup->mesh = args->mesh;
    if (first && desc->positions)
        setup->mesh.positions += (size_t)first * args->mesh.list.image_stride;
    setup->longest_range = desc->ranges ? 0 : args->mesh.list.triangle_count;
    for (uint32_t view = 0; desc->ranges && view < target->views; view++) {
        const int32_t *range = desc->ranges + 2 * ((size_t)first + view);
        setup->ranges[view] = (rs_triangle_range){(uint32_t)range[0], (uint32_t)range[1]};
        setup->longest_range = rs_umax(setup->longest_range, (uint32_t)range[1]);
    }
}

static rs_rasterize_args check(rs_tensor_run *run, const rs_tensor_geometry *geometry,
                               const rs_rasterize_desc *desc, uint32_t *pixels) {
    *pixels = rs_tensor_check_geometry(run, geometry);
    rs_tensor_require(run,
                      geometry->width <= RS_MAX_IMAGE_SIZE && geometry->height <= RS_MAX_IMAGE_SIZE,
                      RS_ERR_LIMIT, "the resolution is %u by %u; the limit is %d pixels a side",
                      geometry->height, geometry->width, RS_MAX_IMAGE_SIZE);
    RS_CHECK_ARRAY(run, desc, positions, rs_vertex_rows(geometry));
    RS_CHECK_ARRAY(run, desc, rast, *pixels);
    return (rs_rasterize_args){.batch = rs_batch_of(geometry),
                               .mesh = rs_clip_mesh_of(geometry, desc->positions),
                               .rast = (rs_vec4 *)desc->rast,
                               .rast_db = (rs_vec4 *)desc->rast_db,
                               .grad_rast = (const rs_vec4 *)desc->grad_rast,
                               .grad_rast_db = (const rs_vec4 *)desc->grad_rast_db};
}

bool rs_tensor_rasterize(rs_tensor_call *call, const rs_tensor_geometry *geometry,
                         const rs_rasterize_desc *desc, rs_error *err) {
    rs_tensor_run run;
    if (!rs_tensor_open(&run, call, geometry, desc, err)) return false;
    uint32_t pixels;
    rs_rasterize_args args = check(&run, geometry, desc, &pixels);
    RS_CHECK_ARRAY(&run, desc, rast_db, false);
    RS_CHECK_ARRAY(&run, desc, layer, false);
    RS_CHECK_ARRAY(&run, desc, previous_layer, false);
    if (run.failed) return false;
    check_ranges(&run, geometry, desc->ranges);

    const uint32_t most = rs_umin(rs_key_max_views(geometry->triangle_count), MOST_VIEWS);
    const uint32_t views = rs_umin(geometry->images, most);
    const uint64_t triangles = (uint64_t)views * geometry->triangle_count;
    rs_tensor_setup_args setup = {.has_ranges = desc->ranges != NULL,
                                  .has_queues = call->on_device};
    rs_raster_args *raster = &setup.peel.raster;
    raster->target = target_of(geometry, views);
    raster->tiny_samples = triangles > FEW_TRIANGLES ? 32 : 8;
    raster->medium_pixels = RS_MEDIUM_PIXELS;
    counters *counted = call->on_device ? take_queues(&run, triangles, raster) : NULL;
    uint64_t *own_keys = rs_tensor_take(&run, pixels, sizeof *own_keys);
    if (!rs_tensor_start(&run) || pixels == 0) return rs_tensor_close(&run);

    args.keys = desc->layer ? desc->layer : own_keys;
    args.layout = raster->target.layout;
    if (desc->ranges) raster->target.views = rs_umin(views, RS_RANGES_PER_RUN);
    const size_t key_bytes = pixels * sizeof *own_keys;
    const bool clears_together = counted && !desc->layer;
    if (!clears_together) rs_tensor_zero(&run, (void *)args.keys, key_bytes);
    for (uint32_t first = 0; first < geometry->images; first += raster->target.views) {
        if (counted)
            rs_tensor_zero(&run, counted,
                           (size_t)((char *)own_keys - (char *)counted) +
                               (clears_together && !first ? key_bytes : 0));
        aim(&setup, &args, desc, first);
        draw(&run, &setup);
    }
    rs_tensor_job(&run, &rs_write_barycentrics_job, &args, pixels);
    return rs_tensor_close(&run);
}

bool rs_tensor_rasterize_backward(rs_tensor_call *call, const rs_tensor_geometry *geometry,
                                  const rs_rasterize_desc *desc, rs_error *err) {
    rs_tensor_run run;
    if (!rs_tensor_open(&run, call, geometry, desc, err)) return false;
    uint32_t pixels;
    rs_rasterize_args args = check(&run, geometry, desc, &pixels);
    RS_CHECK_ARRAY(&run, desc, grad_rast, false);
    RS_CHECK_ARRAY(&run, desc, grad_rast_db, false);
    RS_CHECK_ARRAY(&run, desc, grad_positions, false);
    const size_t floats = 4 * rs_vertex_rows(geometry);
    args.grad_positions = rs_tensor_take_gradient(&run, desc->grad_positions, floats);
    if (rs_tensor_start(&run) && desc->grad_positions)
        rs_tensor_accumulate(&run, &rs_barycentrics_backward_job, &args, pixels,
                             &args.grad_positions, floats);
    return rs_tensor_close(&run);
}
