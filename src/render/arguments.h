/* Each pass's arguments, taken from a frame that has its buffers. */
#ifndef RS_RENDER_ARGUMENTS_H
#define RS_RENDER_ARGUMENTS_H

#include "kernels/material/alpha_test.h"
#include "render/frame.h"

rs_begin_args rs_begin_args_of(const rs_frame *frame);
rs_cull_args rs_cull_args_of(const rs_frame *frame, rs_render_pass pass);
rs_assembly_args rs_assembly_args_of(const rs_frame *frame, rs_render_pass pass);
rs_raster_args rs_raster_args_of(const rs_frame *frame, rs_render_pass pass);
rs_masked_args rs_masked_args_of(const rs_frame *frame);
rs_overflow_args rs_overflow_args_of(const rs_frame *frame);
rs_attribute_args rs_attribute_args_of(const rs_frame *frame);
rs_shade_args rs_shade_args_of(const rs_frame *frame);
rs_resolve_args rs_resolve_args_of(const rs_frame *frame);
rs_shade_resolve_args rs_shade_resolve_args_of(const rs_frame *frame);
rs_blend_args rs_blend_args_of(const rs_frame *frame);

#endif
