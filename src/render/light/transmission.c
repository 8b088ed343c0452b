#include "render/light/transmission.h"

#include "kernels/core/color.h"
#include "kernels/rop/tonemap.h"
#include "kernels/rop/transmission_jobs.h"
#include "render/arguments.h"
#include "render/frame_setup.h"

enum {
    LEVELS_AT_ONCE = 3,
    WIDEST = 4096 /* all tiles of a huge image share it, so this bounds its memory */
};

/* A background colour is not tone mapped, but what glass shows is. This is the light that maps to
 * the colour, or nearly: white would take an infinite one, which no tint could colour. */
static rs_vec3 light_of_background(const rs_frame *frame) {
    const rs_vec4 code = frame->display.background;
    const rs_vec3 wanted =
        rs_v3(rs_srgb_decode(code.x), rs_srgb_decode(code.y), rs_srgb_decode(code.z));
    rs_vec3 light = wanted;
    for (int step = 0; step < 64; step++)
        light = rs_clamp3(
            rs_add(light, rs_sub(wanted, rs_apply_tonemap(frame->display.tonemap, light))), 0, 2);
    return rs_scale(light, 1 / frame->display.exposure);
}

static bool make_room(rs_transmission *self, rs_allocator *allocator, uint32_t width,
                      uint32_t height, rs_frame *frame, rs_error *err) {
    uint32_t levels = 1;
    while ((width | height) >> levels) levels++;
    const size_t texels = rs_mip_offset(width, height, levels);
    self->mips.used = 0;
    rs_arena_take(&self->mips, texels, sizeof(rs_vec4));
    if (!rs_arena_fit(&self->mips, allocator, err))
        return rs_fail_in(err, "cannot hold the picture behind transmissive materials");
    frame->lighting.transmission = (rs_transmission_buffer){
        rs_arena_take(&self->mips, texels, sizeof(rs_vec4)), width, height, levels};
    return true;
}

static bool make_levels(rs_context *context, const rs_frame *frame, rs_error *err) {
    const uint32_t width = frame->lighting.transmission.width,
                   height = frame->lighting.transmission.height;
    for (uint32_t level = 0; level + 1 < frame->lighting.transmission.levels;
         level += LEVELS_AT_ONCE) {
        const rs_transmission_shrink source = {
            frame->lighting.transmission.texels + rs_mip_offset(width, height, level),
            rs_mip_size(width, level), rs_mip_size(height, level)};
        const uint32_t end = (uint32_t)rs_imin((int32_t)level + 1 + LEVELS_AT_ONCE,
                                               (int32_t)frame->lighting.transmission.levels);
        const uint32_t count =
            rs_mip_offset(width, height, end) - rs_mip_offset(width, height, level + 1);
        if (!rs_run_job(context, RS_STAGE_SHADE, &rs_shrink_backdrop_job, &source, count, err))
            return false;
    }
    return true;
}

bool rs_transmission_update(rs_transmission *self, rs_context *context, const rs_view *view,
                            rs_frame *frame, rs_error *err) {
    rs_view behind = rs_view_within(view, WIDEST);
    behind.samples = 1;
    rs_frame opaque;
    rs_frame_set_up(&opaque, &context->resident, &behind);
    opaque.lighting = frame->lighting;
    opaque.state.hides_transmissive = true;
    if (!make_room(self, &context->allocator, behind.width, behind.height, frame, err))
        return false;
    opaque.colors.radiance = frame->lighting.transmission.texels;
    if (!rs_run_frame(context, RS_RUN_TRANSMISSION, &opaque, NULL, NULL, err)) return false;

    /* With nothing behind it, glass would be black. */
    if (view->background == RS_BACKGROUND_TRANSPARENT) opaque.display.shows_environment = true;
    const rs_transmission_fill fill = {rs_resolve_args_of(&opaque), light_of_background(frame)};
    return rs_run_job(context, RS_STAGE_SHADE, &rs_fill_backdrop_job, &fill,
                      rs_pixel_count(&opaque.draw.target), err) &&
           make_levels(context, frame, err);
}

void rs_transmission_release(rs_transmission *self, rs_allocator *allocator) {
    rs_arena_release(&self->mips, allocator);
}
