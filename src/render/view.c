/* A view's defaults and checks. */
#include "scene/camera.h"

static bool check_choice(const char *name, unsigned value, unsigned last, rs_error *err) {
    return value <= last ||
           rs_fail(err, RS_ERR_ARGUMENT, "%s is %u; the choices end at %u", name, value, last);
}

static bool check_factor(const char *name, float value, rs_error *err) {
    return (value > 0 && isfinite(value)) ||
           rs_fail(err, RS_ERR_ARGUMENT, "%s is %g; use a positive number", name, value);
}

static bool resolve_shadows(rs_view *view, rs_error *err) {
    if (view->shadow_samples == 0) view->shadow_samples = 256;
    if (view->shadow_samples > RS_MAX_SHADOW_SAMPLES)
        return rs_fail(err, RS_ERR_LIMIT, "there are %u shadow samples; the limit is %d",
                       view->shadow_samples, RS_MAX_SHADOW_SAMPLES);
    if (!isfinite(view->sun_azimuth) || !(fabsf(view->sun_elevation) <= 90))
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "the sun is at %g, %g; use an azimuth, and an elevation from -90 to 90",
                       view->sun_azimuth, view->sun_elevation);
    if (!isfinite(view->ground_height))
        return rs_fail(err, RS_ERR_ARGUMENT, "ground_height is not finite");
    return (view->sun_lux == 0 || check_factor("sun_lux", view->sun_lux, err)) &&
           check_choice("ground", view->ground, RS_GROUND_AT_HEIGHT, err);
}

bool rs_view_resolve(rs_view *view, rs_error *err) {
    if (!rs_given(view, err)) return false;
    if (view->width == 0) view->width = 1920;
    if (view->height == 0) view->height = 1080;
    if (view->samples == 0) view->samples = 4;
    if (view->outputs == 0) view->outputs = RS_OUTPUT_COLOR;
    if (view->exposure == 0) view->exposure = 1;
    if (view->lighting_intensity == 0) view->lighting_intensity = 1;

    if (view->line_width == 0) view->line_width = 1;

    if (view->point_size > RS_MAX_STROKE || view->line_width > RS_MAX_STROKE)
        return rs_fail(err, RS_ERR_LIMIT, "the limit for point size and line width is %d pixels",
                       RS_MAX_STROKE);
    if (!isfinite(view->environment_degrees))
        return rs_fail(err, RS_ERR_ARGUMENT, "environment_degrees is not finite");
    for (int i = 0; i < 3; i++)
        if (!(fabs(view->clip_point[i]) <= 1e30 && fabs(view->clip_normal[i]) <= 1e30))
            return rs_fail(err, RS_ERR_ARGUMENT,
                           "the clipping plane has a number that is not finite, or is past 1e30");
    if (view->width > RS_MAX_IMAGE_SIZE || view->height > RS_MAX_IMAGE_SIZE)
        return rs_fail(err, RS_ERR_LIMIT, "the size is %ux%u; the limit is %d pixels a side",
                       view->width, view->height, RS_MAX_IMAGE_SIZE);
    if (view->samples != 1 && view->samples != 4 && view->samples != 8)
        return rs_fail(err, RS_ERR_ARGUMENT, "samples is %u; use 1, 4 or 8", view->samples);
    if (!resolve_shadows(view, err) || !rs_camera_resolve(&view->camera, err)) return false;
    rs_camera_fit(&view->camera, view->width, view->height);
    return check_choice("outputs", view->outputs, 2 * RS_OUTPUT_ATTRIBUTE - 1, err) &&
           check_choice("pass", view->pass, RS_PASS_VISIBILITY, err) &&
           check_choice("shading", view->shading, RS_SHADING_OVERDRAW, err) &&
           check_choice("cull", view->cull, RS_CULL_NONE, err) &&
           check_choice("occlusion", view->occlusion, RS_OCCLUSION_OFF, err) &&
           check_choice("tonemap", view->tonemap, RS_TONEMAP_NEUTRAL, err) &&
           check_choice("lighting", view->lighting, RS_LIGHTING_EVEN, err) &&
           check_choice("ambient_occlusion", view->ambient_occlusion, RS_SWITCH_OFF, err) &&
           check_choice("eye_dome", view->eye_dome, RS_SWITCH_OFF, err) &&
           check_choice("background", view->background, RS_BACKGROUND_IMAGE, err) &&
           check_factor("exposure", view->exposure, err) &&
           check_factor("lighting_intensity", view->lighting_intensity, err) &&
           (view->point_size == 0 || check_factor("point_size", view->point_size, err)) &&
           check_factor("line_width", view->line_width, err);
}
