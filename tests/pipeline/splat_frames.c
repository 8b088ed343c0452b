#include "splat_frames.h"

static const double LEAST_DECIBELS = 48; /* rounding to bytes alone gives 59 */

rs_view splat_view(uint32_t width, uint32_t height) {
    rs_view view = plain_view(width, height);
    rs_dvec3_store(view.camera.eye, (rs_dvec3){1.5, 1, 3.5});
    view.samples = 4;
    view.tonemap = RS_TONEMAP_ACES; /* which, like the exposure, splats ignore */
    view.exposure = 3;
    view.background = RS_BACKGROUND_COLOR;
    memcpy(view.background_color, (uint8_t[]){40, 160, 90}, 3);
    return view;
}

rs_scene *scene_of_clouds(const splat_cloud *clouds, uint32_t count) {
    rs_scene *scene = new_scene();
    for (uint32_t i = 0; i < count; i++) place_cloud(scene, &clouds[i]);
    return scene;
}

static double byte_over(const reference_pixel *pixel, int channel, double behind, bool linear) {
    const double color = pixel->color[channel], left = 1 - pixel->alpha;
    return linear ? srgb_encode(color + left * srgb_decode(behind))
                  : fmin(255 * color + left * behind, 255);
}

void check_frame(const frame *image, const reference_pixel *wanted, const rs_view *view,
                 bool linear) {
    double squares = 0;
    size_t others = 0;
    for (size_t i = 0; i < image->pixels; i++) {
        for (int c = 0; c < 3; c++)
            squares += pow(image->color[i][c] -
                               byte_over(&wanted[i], c, view->background_color[c], linear),
                           2);
        if (memcmp(&image->ids[i], &wanted[i].id, sizeof(pixel_id)) != 0)
            others++;
        else
            assert_near(image->depth[i], wanted[i].depth, 1e-5);
    }
    const double decibels = 10 * log10(255.0 * 255 * 3 * (double)image->pixels / squares);
    print_message("%.1f dB, %zu other ids\n", decibels, others);
    assert_true(covered_pixels(image) > image->pixels / 20);
    assert_true(decibels >= LEAST_DECIBELS);
    assert_true(others <= image->pixels / 100);
}
