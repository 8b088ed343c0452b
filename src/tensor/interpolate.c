/* Vertex attributes across the images. */
#include "kernels/tensor/interpolate_jobs.h"
#include "tensor/call.h"

enum { MOST_CHANNELS = 1 << 24 };

static rs_interpolate_args check(rs_tensor_run *run, const rs_tensor_geometry *geometry,
                                 const rs_interpolate_desc *desc, uint32_t *pixels) {
    *pixels = rs_tensor_check_geometry(run, geometry);
    rs_tensor_require(run, desc->channels <= MOST_CHANNELS, RS_ERR_LIMIT,
                      "there are %u channels; the limit is %d", desc->channels, MOST_CHANNELS);
    RS_CHECK_ARRAY(run, desc, attributes, rs_vertex_rows(geometry) && desc->channels);
    RS_CHECK_ARRAY(run, desc, rast, *pixels);
    RS_CHECK_ARRAY(run, desc, rast_db, false);
    return (rs_interpolate_args){.batch = rs_batch_of(geometry),
                                 .list = rs_triangle_list_of(geometry),
                                 .channels = desc->channels,
                                 .attributes = desc->attributes,
                                 .rast = (const rs_vec4 *)desc->rast,
                                 .rast_db = (const rs_vec4 *)desc->rast_db,
                                 .out = desc->out,
                                 .out_da = desc->out_da,
                                 .grad_out = desc->grad_out,
                                 .grad_out_da = desc->grad_out_da,
                                 .grad_rast = (rs_vec4 *)desc->grad_rast,
                                 .grad_rast_db = (rs_vec4 *)desc->grad_rast_db};
}

bool rs_tensor_interpolate(rs_tensor_call *call, const rs_tensor_geometry *geometry,
                           const rs_interpolate_desc *desc, rs_error *err) {
    rs_tensor_run run;
    if (!rs_tensor_open(&run, call, geometry, desc, err)) return false;
    uint32_t pixels;
    const rs_interpolate_args args = check(&run, geometry, desc, &pixels);
    RS_CHECK_ARRAY(&run, desc, out, pixels && desc->channels);
    RS_CHECK_ARRAY(&run, desc, out_da, pixels && desc->channels && desc->rast_db);
    if (rs_tensor_start(&run)) rs_tensor_job(&run, &rs_interpolate_pixel_job, &args, pixels);
    return rs_tensor_close(&run);
}

bool rs_tensor_interpolate_backward(rs_tensor_call *call, const rs_tensor_geometry *geometry,
                                    const rs_interpolate_desc *desc, rs_error *err) {
    rs_tensor_run run;
    if (!rs_tensor_open(&run, call, geometry, desc, err)) return false;
    uint32_t pixels;
    rs_interpolate_args args = check(&run, geometry, desc, &pixels);
    RS_CHECK_ARRAY(&run, desc, grad_out, false);
    RS_CHECK_ARRAY(&run, desc, grad_out_da, false);
    RS_CHECK_ARRAY(&run, desc, grad_attributes, false);
    RS_CHECK_ARRAY(&run, desc, grad_rast, false);
    RS_CHECK_ARRAY(&run, desc, grad_rast_db, false);
    size_t floats;
    rs_tensor_require(&run,
                      !__builtin_mul_overflow(rs_vertex_rows(geometry), desc->channels, &floats) &&
                          floats < SIZE_MAX / 64,
                      RS_ERR_LIMIT, "the attributes are more than memory can hold");
    args.grad_attributes = rs_tensor_take_gradient(&run, desc->grad_attributes, floats);
    if (rs_tensor_start(&run))
        rs_tensor_accumulate(&run, &rs_interpolate_backward_pixel_job, &args, pixels,
                             &args.grad_attributes, floats);
    return rs_tensor_close(&run);
}
