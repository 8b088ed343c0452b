#include "device/cuda/plan.h"

/* Steps past the limit are only counted. */
static void add(rs_plan *plan, const char *name, rs_stage stage, rs_launch launch) {
    if (plan->count < RS_MAX_STEPS) plan->steps[plan->count] = (rs_step){name, stage, launch};
    plan->count++;
}

static void add_layer(rs_plan *plan, const rs_frame *frame, rs_render_pass pass) {
    const bool blended = pass == RS_PASS_BLENDED;
    if (pass == RS_PASS_LATE) {
        add(plan, "pyramid", RS_STAGE_GEOMETRY, rs_hiz_launch(frame));
        add(plan, "late cull", RS_STAGE_GEOMETRY, rs_cull_launch(pass));
    }
    add(plan, RS_NAME_IN(pass, "clusters"), RS_STAGE_GEOMETRY, rs_clusters_launch(frame, pass));
    if (rs_draws_in(frame, frame->scene.stroke_passes, pass))
        add(plan, RS_NAME_IN(pass, "strokes"), RS_STAGE_GEOMETRY, rs_strokes_launch(pass));
    if (frame->may_clip)
        add(plan, RS_NAME_IN(pass, "clip"), RS_STAGE_GEOMETRY, rs_clip_launch(pass));
    if (pass == RS_PASS_OPAQUE && frame->tiles_clear) {
        add(plan, "bin", RS_STAGE_RASTER, rs_bin_launch());
        add(plan, "tiles", RS_STAGE_RASTER, rs_tiles_launch(frame, pass));
        add(plan, "medium", RS_STAGE_RASTER, rs_medium_launch(pass));
        return;
    }
    add(plan, RS_NAME_IN(pass, "medium"), RS_STAGE_RASTER,
        blended ? rs_medium_veils_launch() : rs_medium_launch(pass));
    add(plan, RS_NAME_IN(pass, "tiles"), RS_STAGE_RASTER,
        blended ? rs_tile_veils_launch(frame) : rs_tiles_launch(frame, pass));
}

bool rs_plan_frame(const rs_frame *frame, rs_plan *plan, rs_error *err) {
    *plan = (rs_plan){0};
    add(plan, "begin", RS_STAGE_GEOMETRY, rs_begin_launch(frame));
    if (frame->scene.group_count) add(plan, "groups", RS_STAGE_GEOMETRY, rs_groups_launch());
    add(plan, "cull", RS_STAGE_GEOMETRY, rs_cull_launch(RS_PASS_OPAQUE));
    for (rs_render_pass pass = 0; pass < RS_RENDER_PASSES; pass++)
        if (rs_draws_in(frame, frame->scene.passes, pass)) add_layer(plan, frame, pass);
    if (rs_has_attributes(frame))
        add(plan, "attributes", RS_STAGE_SHADE, rs_attributes_launch(frame));
    if (rs_has_color(frame)) {
        add(plan, "shade", RS_STAGE_SHADE, rs_shade_launch(frame));
        if (frame->veils) add(plan, "blended shade", RS_STAGE_SHADE, rs_shade_veils_launch(frame));
        add(plan, "resolve", RS_STAGE_ROP, rs_resolve_launch(frame));
        if (frame->veils) add(plan, "blend", RS_STAGE_ROP, rs_blend_launch(frame));
    }
    return plan->count <= RS_MAX_STEPS ||
           rs_fail(err, RS_ERR_LIMIT, "the frame needs %u kernels; the limit is %d", plan->count,
                   RS_MAX_STEPS);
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
