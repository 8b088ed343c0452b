#include "render/arguments.h"

#include "device/cpu/bands.h"

_Static_assert((int)RS_RENDER_PASSES <= (int)RS_BIN_LENGTHS_STRIDE,
               "the render passes' bin lengths are interleaved");

static rs_queue queue_of(const rs_frame *frame, rs_render_pass pass, int kind, void *entries) {
    const rs_frame_buffers *buffers = &frame->buffers;
    return (rs_queue){entries, &buffers->counters->lengths[pass][kind], buffers->capacities[kind]};
}

rs_begin_args rs_begin_args_of(const rs_frame *frame) {
    const rs_frame_buffers *buffers = &frame->buffers;
    return (rs_begin_args){frame->draw,
                           frame->state,
                           frame->lighting.light_positions,
                           buffers->counters,
                           buffers->in_turn.bins.lengths,
                           buffers->bands.heads};
}

rs_cull_args rs_cull_args_of(const rs_frame *frame, rs_render_pass pass) {
    const rs_frame_buffers *buffers = &frame->buffers;
    rs_cull_args cull = {
        .draw = frame->draw,
        .state = frame->state,
        .occlusion = frame->occlusion,
        .pass = pass,
        .roots = queue_of(frame, pass, RS_QUEUE_ROOTS, buffers->roots[pass]),
        .deferred = queue_of(frame, RS_PASS_LATE, RS_QUEUE_ROOTS, buffers->roots[RS_PASS_LATE]),
        .group_bounds = buffers->group_bounds,
        .occluded = &buffers->counters->occluded,
        .clears_keys = !frame->schedule.tiles_clear,
        .far_planes_differ = frame->far_planes_differ};
    for (rs_render_pass i = 0; i < RS_RENDER_PASSES; i++) {
        cull.clusters[i] = queue_of(frame, i, RS_QUEUE_CLUSTERS, buffers->clusters[i]);
        cull.strokes[i] = queue_of(frame, i, RS_QUEUE_STROKES, buffers->strokes[i]);
    }
    return cull;
}

static const rs_triangle_buffers *triangle_buffers_of(const rs_frame *frame, rs_render_pass pass) {
    return pass == RS_PASS_MASKED && frame->schedule.masks_beside ? &frame->buffers.masked
                                                                  : &frame->buffers.in_turn;
}

rs_raster_args rs_raster_args_of(const rs_frame *frame, rs_render_pass pass) {
    const rs_frame_buffers *buffers = &frame->buffers;
    const rs_triangle_buffers *own = triangle_buffers_of(frame, pass);
    const bool tiles_clear = frame->schedule.tiles_clear && pass == RS_PASS_OPAQUE;
    rs_raster_args raster = {.target = frame->draw.target,
                             .bins = own->bins,
                             .bands = buffers->bands,
                             .farthest_in_parts = buffers->farthest_in_parts,
                             .clear_key =
                                 frame->state.shows_overdraw ? 0 : frame->draw.camera.far_key,
                             .tiny_samples = frame->schedule.tiny_samples,
                             .medium_pixels = tiles_clear ? RS_MEDIUM_PIXELS / 2 : RS_MEDIUM_PIXELS,
                             .queues_tiny = frame->schedule.queues_tiny,
                             .tiles_clear = tiles_clear,
                             .binned = tiles_clear || own == &buffers->masked,
                             .counts_hits = frame->state.shows_overdraw};
    for (int size = 0; size < RS_TRIANGLE_QUEUES; size++)
        raster.triangles[size] = queue_of(frame, pass, size, own->triangles[size]);
    if (raster.bins.lengths) raster.bins.lengths += pass;
    if (raster.bands.heads) raster.bands.heads += pass * rs_band_list_count(&raster.target);
    return raster;
}

rs_assembly_args rs_assembly_args_of(const rs_frame *frame, rs_render_pass pass) {
    const rs_frame_buffers *buffers = &frame->buffers;
    return (rs_assembly_args){
        .draw = frame->draw,
        .state = frame->state,
        .pass = pass,
        .clusters = queue_of(frame, pass, RS_QUEUE_CLUSTERS, buffers->clusters[pass]),
        .strokes = queue_of(frame, pass, RS_QUEUE_STROKES, buffers->strokes[pass]),
        .to_clip = queue_of(frame, pass, RS_QUEUE_CLIP, triangle_buffers_of(frame, pass)->to_clip),
        .raster = rs_raster_args_of(frame, pass)};
}

rs_masked_args rs_masked_args_of(const rs_frame *frame) {
    return (rs_masked_args){rs_raster_args_of(frame, RS_PASS_MASKED), frame->draw};
}

rs_overflow_args rs_overflow_args_of(const rs_frame *frame) {
    rs_overflow_args overflow = {.cull = rs_cull_args_of(frame, RS_PASS_LATE),
                                 .raster = rs_raster_args_of(frame, RS_PASS_BLENDED),
                                 .counters = frame->buffers.counters,
                                 .feedback = frame->buffers.feedback};
    memcpy(overflow.capacities, frame->buffers.capacities, sizeof overflow.capacities);
    return overflow;
}

rs_attribute_args rs_attribute_args_of(const rs_frame *frame) {
    return (rs_attribute_args){frame->draw, frame->attributes};
}

rs_shade_args rs_shade_args_of(const rs_frame *frame) {
    return (rs_shade_args){frame->draw, frame->mode, frame->lighting, frame->buffers.fragments,
                           frame->buffers.extended_blocks};
}

rs_resolve_args rs_resolve_args_of(const rs_frame *frame) {
    return (rs_resolve_args){frame->draw, frame->lighting.environment, frame->display,
                             frame->buffers.fragments, frame->colors};
}

rs_shade_resolve_args rs_shade_resolve_args_of(const rs_frame *frame) {
    return (rs_shade_resolve_args){rs_shade_args_of(frame), rs_resolve_args_of(frame)};
}

rs_blend_args rs_blend_args_of(const rs_frame *frame) {
    rs_blend_args blend = {rs_overflow_args_of(frame), rs_shade_args_of(frame),
                           rs_resolve_args_of(frame),  frame->buffers.a_buffer,
                           frame->counts_work,         frame->buffers.layer};
    blend.shade.lighting.ao.texels = NULL; /* it is of the opaque surfaces behind */
    return blend;
}
