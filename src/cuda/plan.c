#include "cuda/plan.h"

static void add(rs_plan *plan, const char *name, rs_stage stage, rs_launch launch) {
    plan->steps[plan->count++] = (rs_step){name, stage, launch};
}

static void add_layer(rs_plan *plan, const rs_frame *frame, rs_layer layer) {
    const bool masked = layer == RS_LAYER_MASKED;
    add(plan, masked ? "masked clusters" : "clusters", RS_STAGE_GEOMETRY,
        rs_clusters_launch(layer));
    add(plan, masked ? "masked clip" : "clip", RS_STAGE_GEOMETRY, rs_clip_launch(layer));
    add(plan, masked ? "masked medium" : "medium", RS_STAGE_RASTER, rs_medium_launch(layer));
    add(plan, masked ? "masked bin" : "bin", RS_STAGE_RASTER, rs_bin_launch(layer));
    add(plan, masked ? "masked tiles" : "tiles", RS_STAGE_RASTER, rs_tiles_launch(frame, layer));
}

rs_plan rs_plan_frame(const rs_frame *frame) {
    rs_plan plan = {0};
    add(&plan, "begin", RS_STAGE_GEOMETRY, rs_begin_launch());
    add(&plan, "cull", RS_STAGE_GEOMETRY, rs_cull_launch(frame));
    add_layer(&plan, frame, RS_LAYER_OPAQUE);
    if (rs_draws_in(frame, frame->scene.layers, RS_LAYER_MASKED))
        add_layer(&plan, frame, RS_LAYER_MASKED);
    if (frame->depth || frame->normals || frame->ids)
        add(&plan, "attributes", RS_STAGE_SHADE, rs_attributes_launch(frame));
    if (rs_has_color(frame)) {
        add(&plan, "shade", RS_STAGE_SHADE, rs_shade_launch(frame));
        add(&plan, "resolve", RS_STAGE_ROP, rs_resolve_launch(frame));
    }
    return plan;
}

bool rs_plans_match(const rs_plan *a, const rs_plan *b) {
    bool match = a->count == b->count;
    for (uint32_t i = 0; i < a->count && match; i++) {
        const rs_launch *one = &a->steps[i].launch, *other = &b->steps[i].launch;
        match = one->kernel == other->kernel &&
                memcmp(one->blocks, other->blocks, sizeof one->blocks) == 0;
    }
    return match;
}

bool rs_size_grid(const rs_launch *launch, const rs_device_info *device, dim3 *grid,
                  rs_error *err) {
    *grid = (dim3){launch->blocks[0], launch->blocks[1], launch->blocks[2]};
    if (grid->x) return true;
    int resident = 0;
    const cudaError_t status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        &resident, launch->kernel, (int)launch->threads, 0);
    *grid = (dim3){(unsigned)resident * device->processors, 1, 1};
    return rs_cuda(status, "load a kernel", err);
}
