/* The two ways to a gradient of visibility: antialiasing, and edge gradients. */
#include "kernels/tensor/adjacency_jobs.h"
#include "kernels/tensor/antialias_jobs.h"
#include "kernels/tensor/edge_gradient_jobs.h"
#include "tensor/call.h"

enum { MOST_ENTRIES_PER_ITEM = 16, ENOUGH_ITEMS = 1 << 18 };

static void run_over_entries(rs_tensor_run *run, const rs_job *job, const rs_adjacency_args *args,
                             uint32_t entries) {
    const uint32_t per_warp = 32 * args->entries_per_item;
    rs_tensor_job(run, job, args, (entries + per_warp - 1) / per_warp * 32);
}

bool rs_tensor_find_adjacency(rs_tensor_call *call, const rs_tensor_geometry *geometry,
                              uint32_t *adjacency, int32_t *last_triangles, rs_error *err) {
    rs_tensor_run run;
    if (!rs_tensor_open(&run, call, geometry, geometry, err)) return false;
    (void)rs_tensor_check_geometry(&run, geometry);
    rs_tensor_check_array(&run, "adjacency", adjacency, geometry->triangle_count);
    rs_tensor_check_array(&run, "last_triangles", last_triangles, false);
    /* A closed mesh fills under a third of the table, and loose triangles three fifths. */
    rs_adjacency_args args = {.indices = geometry->triangles,
                              .half_edges = 3 * geometry->triangle_count,
                              .table_size = rs_umax(5 * geometry->triangle_count, RS_EDGE_BUCKET),
                              .opposites = adjacency,
                              .last_indices = last_triangles};
    args.entries_per_item = rs_umin(args.half_edges / ENOUGH_ITEMS + 1, MOST_ENTRIES_PER_ITEM);
    args.table = rs_tensor_take(&run, args.table_size, sizeof *args.table);
    uint32_t *changed = rs_tensor_take(&run, 1, sizeof *changed);
    if (!rs_tensor_start(&run)) return rs_tensor_close(&run);
    if (last_triangles) {
        args.changed = changed;
        rs_tensor_zero(&run, changed, sizeof *changed);
        run_over_entries(&run, &rs_compare_indices_job, &args, args.half_edges);
    }
    run_over_entries(&run, &rs_clear_edges_job, &args, args.table_size);
    run_over_entries(&run, &rs_insert_edges_job, &args, args.half_edges);
    run_over_entries(&run, &rs_pair_edges_job, &args, args.half_edges);
    return rs_tensor_close(&run);
}

/* Returns the number of pixels. */
static uint32_t check(rs_tensor_run *run, const rs_tensor_geometry *geometry,
                      const rs_silhouette_desc *desc, bool backward) {
    const uint32_t pixels = rs_tensor_check_geometry(run, geometry);
    rs_tensor_require(run, desc->channels <= INT32_MAX, RS_ERR_LIMIT,
                      "there are %u channels; the limit is 2^31", desc->channels);
    RS_CHECK_ARRAY(run, desc, color, pixels && desc->channels);
    RS_CHECK_ARRAY(run, desc, rast, pixels);
    RS_CHECK_ARRAY(run, desc, positions, rs_vertex_rows(geometry));
    RS_CHECK_ARRAY(run, desc, out, !backward && pixels && desc->channels);
    RS_CHECK_ARRAY(run, desc, grad_out, backward && pixels && desc->channels);
    RS_CHECK_ARRAY(run, desc, grad_color, false);
    RS_CHECK_ARRAY(run, desc, grad_positions, false);
    return pixels;
}

static rs_antialias_args antialias_args_of(const rs_tensor_geometry *geometry,
                                           const rs_silhouette_desc *desc) {
    return (rs_antialias_args){.batch = rs_batch_of(geometry),
                               .mesh = rs_clip_mesh_of(geometry, desc->positions),
                               .opposites = desc->adjacency,
                               .rast = (const rs_vec4 *)desc->rast,
                               .silhouettes = desc->marks,
                               .channels = desc->channels,
                               .color = desc->color,
                               .out = desc->out,
                               .grad_out = desc->grad_out,
                               .grad_color = desc->grad_color,
                               .boost = desc->boost};
}

bool rs_tensor_antialias(rs_tensor_call *call, const rs_tensor_geometry *geometry,
                         const rs_silhouette_desc *desc, rs_error *err) {
    rs_tensor_run run;
    if (!rs_tensor_open(&run, call, geometry, desc, err)) return false;
    const uint32_t pixels = check(&run, geometry, desc, false);
    RS_CHECK_ARRAY(&run, desc, adjacency, geometry->triangle_count);
    RS_CHECK_ARRAY(&run, desc, marks, pixels);
    if (!rs_tensor_start(&run)) return rs_tensor_close(&run);
    const rs_antialias_args args = antialias_args_of(geometry, desc);
    rs_tensor_job(&run, &rs_mark_silhouettes_job, &args, pixels);
    rs_tensor_job(&run, &rs_antialias_pixel_job, &args, pixels);
    return rs_tensor_close(&run);
}

bool rs_tensor_antialias_backward(rs_tensor_call *call, const rs_tensor_geometry *geometry,
                                  const rs_silhouette_desc *desc, rs_error *err) {
    rs_tensor_run run;
    if (!rs_tensor_open(&run, call, geometry, desc, err)) return false;
    const uint32_t pixels = check(&run, geometry, desc, true);
    RS_CHECK_ARRAY(&run, desc, marks, pixels);
    rs_antialias_args args = antialias_args_of(geometry, desc);
    const size_t floats = 4 * rs_vertex_rows(geometry);
    args.grad_positions = rs_tensor_take_gradient(&run, desc->grad_positions, floats);
    if (rs_tensor_start(&run))
        rs_tensor_accumulate(&run, &rs_antialias_backward_pixel_job, &args, pixels,
                             &args.grad_positions, floats);
    return rs_tensor_close(&run);
}

bool rs_tensor_edge_gradients(rs_tensor_call *call, const rs_tensor_geometry *geometry,
                              const rs_silhouette_desc *desc, rs_error *err) {
    rs_tensor_run run;
    if (!rs_tensor_open(&run, call, geometry, desc, err)) return false;
    const uint32_t pixels = check(&run, geometry, desc, true);
    rs_tensor_require(&run,
                      geometry->width <= RS_MAX_IMAGE_SIZE && geometry->height <= RS_MAX_IMAGE_SIZE,
                      RS_ERR_LIMIT, "the images are %u by %u; the limit is %d pixels a side",
                      geometry->height, geometry->width, RS_MAX_IMAGE_SIZE);
    const size_t floats = 4 * rs_vertex_rows(geometry);
    rs_edge_gradient_args args = {rs_batch_of(geometry),
                                  rs_clip_mesh_of(geometry, desc->positions),
                                  (const rs_vec4 *)desc->rast,
                                  desc->channels,
                                  desc->color,
                                  desc->grad_out,
                                  rs_tensor_take_gradient(&run, desc->grad_positions, floats)};
    if (rs_tensor_start(&run) && desc->grad_positions)
        rs_tensor_accumulate(&run, &rs_edge_gradient_pixel_job, &args, pixels, &args.grad_positions,
                             floats);
    return rs_tensor_close(&run);
}
