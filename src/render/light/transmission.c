#include "render/light/transmission.h"

#include "kernels/rop/transmission_jobs.h"
#include "render/arguments.h"

enum {
    LEVELS_AT_ONCE = 3,
    WIDEST = 4096 /* all tiles of a huge image share it, so this bounds its memory */
};

static bool make_room(rs_transmission *self, rs_allocator *allocator, const rs_target *target,
                      rs_transmission_buffer *buffer, rs_error *err) {
    const uint32_t width = (uint32_t)target->width, height = (uint32_t)target->height;
    uint32_t levels = 1;
    while ((width | height) >> levels) levels++;
    self->mips.used = sizeof(rs_vec4) * target->views * rs_mip_offset(width, height, levels);
    if (!rs_arena_fit(&self->mips, allocator, err))
        return rs_fail_in(err, "cannot hold the picture behind transmissive materials");
    *buffer = (rs_transmission_buffer){(rs_vec4 *)self->mips.memory, width, height, levels, 0};
    return true;
}

static bool make_levels(rs_context *context, const rs_transmission_buffer *buffer, uint32_t views,
                        rs_error *err) {
    const uint32_t width = buffer->width, height = buffer->height;
    for (uint32_t level = 0; level + 1 < buffer->levels; level += LEVELS_AT_ONCE) {
        const rs_transmission_shrink source = {
            buffer->texels + (size_t)views * rs_mip_offset(width, height, level),
            rs_mip_size(width, level), rs_mip_size(height, level), views};
        const uint32_t end = rs_umin(level + 1 + LEVELS_AT_ONCE, buffer->levels);
        const uint32_t count =
            views * (rs_mip_offset(width, height, end) - rs_mip_offset(width, height, level + 1));
        if (!rs_run_job(context, RS_STAGE_SHADE, &rs_shrink_transmission_job, &source, count, err))
            return false;
    }
    return true;
}

bool rs_transmission_update(rs_transmission *self, rs_context *context, const rs_view *view,
                            const rs_run_views *views, rs_backdrop_state *backdrop, rs_frame *frame,
                            rs_error *err) {
    rs_transmission_buffer *buffer = &frame->lighting.transmission;
    rs_frame opaque;
    if (!rs_run_views_resize(views, context, view, frame, WIDEST, &opaque, err)) return false;
    opaque.lighting = frame->lighting;
    opaque.display.tonemap = frame->display.tonemap; /* which worlds' materials may decide */
    /* The resolve pass puts the ground's shadow behind see-through glass. */
    const bool see_through = view->background == RS_BACKGROUND_TRANSPARENT;
    if (!see_through) opaque.ground = frame->ground;
    opaque.state.hides_transmissive = true;
    if (!make_room(self, &context->allocator, &opaque.draw.target, buffer, err)) return false;
    opaque.colors.radiance = buffer->texels;
    if (!rs_backdrop_attach(backdrop, context, &opaque, err) ||
        !rs_run_frame(context, RS_RUN_TRANSMISSION, &opaque, NULL, NULL, err))
        return false;

    if (see_through) buffer->white = 1 / frame->display.exposure;
    const rs_transmission_fill fill = {
        rs_resolve_args_of(&opaque),
        see_through ? rs_splat(0)
                    : rs_light_of_background(&frame->display, frame->display.background, 1, 0),
        see_through};
    return rs_run_job(context, RS_STAGE_SHADE, &rs_fill_transmission_job, &fill,
                      rs_pixel_count(&opaque.draw.target), err) &&
           make_levels(context, buffer, opaque.draw.target.views, err);
}

void rs_transmission_release(rs_transmission *self, rs_allocator *allocator) {
    rs_arena_release(&self->mips, allocator);
}
