#include "app/viewer/flags.h"

#include <stdio.h>
#include <stdlib.h>

const char *shading_name(rs_shading shading) {
    static const char *const names[] = {"pbr", "unlit",     "normals", "depth",
                                        "ids", "wireframe", "overdraw"};
    return names[shading];
}

/* With as few digits as read back to the same number. */
static void print_number(const char *before, double value) {
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value) break;
    }
    printf("%s%s", before, text);
}

static void print_point(const char *before, const double point[3]) {
    for (int i = 0; i < 3; i++) print_number(i ? "," : before, point[i]);
}

static void print_camera(const rs_camera *camera) {
    print_point("--eye ", camera->eye);
    print_point(" --target ", camera->target);
    print_point(" --up ", camera->up);
    if (camera->ortho_height > 0)
        print_number(" --ortho ", camera->ortho_height);
    else
        print_number(" --fov ", camera->fov_degrees);
    if (camera->near_distance > 0) print_number(" --near ", camera->near_distance);
    if (camera->far_distance > 0) print_number(" --far ", camera->far_distance);
}

static void print_given(const options *opts) {
    static const char *const lightings[] = {"studio", "none"};
    static const char *const tonemaps[] = {"neutral", "aces", "none"};
    static const char *const culls[] = {"auto", "back", "none"};
    if (opts->given[FLAG_ENV]) printf(" --env %s", lightings[opts->environment.lighting]);
    if (opts->given[FLAG_TONEMAP]) printf(" --tonemap %s", tonemaps[opts->tonemap]);
    if (opts->given[FLAG_CULL]) printf(" --cull %s", culls[opts->cull]);
    if (opts->given[FLAG_EXPOSURE]) print_number(" --exposure ", opts->exposure);
    const uint8_t *color = opts->background.color;
    if (opts->background.kind == RS_BACKGROUND_TRANSPARENT) printf(" --background transparent");
    if (opts->background.kind == RS_BACKGROUND_COLOR)
        printf(" --background %02X%02X%02X", color[0], color[1], color[2]);
}

void print_flags(const rs_view *view, const options *opts) {
    print_camera(&view->camera);
    printf(" --model-up %s --size %ux%u --samples %u --shading %s",
           opts->model_up == UP_AXIS_Z ? "z" : "y", view->width, view->height, view->samples,
           shading_name(view->shading));
    print_given(opts);
    putchar('\n');
    (void)fflush(stdout); /* a failure shows when the program ends */
}
