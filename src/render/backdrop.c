#include "render/backdrop.h"

#include "kernels/rop/backdrop_jobs.h"
#include "render/arrays.h"

static bool check(const rs_backdrop *backdrop, uint32_t views, rs_error *err) {
    if (!backdrop || !backdrop->pixels.data || !backdrop->width || !backdrop->height)
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "the background is an image, and the view's backdrop has no pixels");
    if (backdrop->width > RS_MAX_IMAGE_SIZE || backdrop->height > RS_MAX_IMAGE_SIZE)
        return rs_fail(err, RS_ERR_LIMIT, "the backdrop is %ux%u; the limit is %d pixels a side",
                       backdrop->width, backdrop->height, RS_MAX_IMAGE_SIZE);
    return views % rs_umax(backdrop->count, 1) == 0 ||
           rs_fail(err, RS_ERR_ARGUMENT, "there are %u backdrops for %u views", backdrop->count,
                   views);
}

bool rs_backdrop_bind(rs_backdrop_state *self, rs_allocator *allocator, const rs_view *view,
                      uint32_t views, rs_error *err) {
    *self = (rs_backdrop_state){.pictures = self->pictures, .resampled = self->resampled};
    if (view->background != RS_BACKGROUND_IMAGE) return true;
    const rs_backdrop *backdrop = view->backdrop;
    if (!check(backdrop, views, err)) return false;
    const rs_array_shape shape = {
        {rs_umax(backdrop->count, 1), backdrop->height, backdrop->width, 3}};
    self->width = backdrop->width;
    self->height = backdrop->height;
    self->views_per_picture = views / shape.sizes[0];
    rs_packer out = {&self->pictures, allocator, .err = err};
    self->pictures.used = 0;
    (void)rs_pack_colors(&out, "backdrop", &backdrop->pixels, shape);
    if (rs_packer_fit(&out))
        self->pixels = rs_pack_colors(&out, "backdrop", &backdrop->pixels, shape);
    return !out.failed;
}

bool rs_backdrop_attach(rs_backdrop_state *self, rs_context *context, rs_frame *frame,
                        rs_error *err) {
    if (!self->pixels.data || !rs_has_color(frame)) return true;
    const uint32_t pixels = rs_pixel_count(&frame->draw.target);
    self->resampled.used = pixels * sizeof *frame->display.backdrop;
    if (!rs_arena_fit(&self->resampled, &context->allocator, err))
        return rs_fail_in(err, "cannot hold the backdrop");
    const rs_backdrop_args args = {frame->draw.target,
                                   self->pixels,
                                   self->width,
                                   self->height,
                                   self->first_view,
                                   self->views_per_picture,
                                   (uint32_t *)self->resampled.memory};
    frame->display.backdrop = args.background;
    return rs_run_job(context, RS_STAGE_ROP, &rs_resample_backdrop_job, &args, pixels, err);
}

void rs_backdrop_release(rs_backdrop_state *self, rs_allocator *allocator) {
    rs_arena_release(&self->pictures, allocator);
    rs_arena_release(&self->resampled, allocator);
}
