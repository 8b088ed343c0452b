#include "app/viewer/flags.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/util/text.h"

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

/* As one word for a shell. */
static void print_word(const char *before, const char *text) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/";
    if (!text[strspn(text, plain)]) {
        printf("%s%s", before, text);
        return;
    }
    if (has_controls(text)) {
        printf("%s$'", before);
        for (; *text; text++) printf("\\x%02x", (unsigned char)*text);
        putchar('\'');
        return;
    }
    printf("%s'", before);
    for (; *text; text++) printf("%c%s", *text, *text == '\'' ? "\\''" : "");
    putchar('\'');
}

static void print_lens(const rs_lens *lens) {
    uint32_t count = 0;
    printf(" --lens %s", rs_lens_model_name(lens->model, &count));
    while (count > 0 && lens->parameters[count - 1] == 0) count--;
    for (uint32_t i = 0; i < count; i++)
        print_number(i ? "," : " --distortion ", lens->parameters[i]);
}

static void print_camera(const rs_camera *camera) {
    print_point("--eye ", camera->eye);
    print_point(" --target ", camera->target);
    print_point(" --up ", camera->up);
    const double *top = camera->environment_up, *up = camera->up;
    if (top[0] != up[0] || top[1] != up[1] || top[2] != up[2]) print_point(" --env-up ", top);
    if (camera->ortho_height > 0)
        print_number(" --ortho ", camera->ortho_height);
    else
        print_number(" --fov ", camera->fov_degrees);
    if (camera->lens) print_lens(camera->lens);
    if (camera->depth_along_ray) printf(" --ray-depth");
    if (camera->near_distance > 0) print_number(" --near ", camera->near_distance);
    if (camera->far_distance > 0) print_number(" --far ", camera->far_distance);
}

static void print_light(const options *opts) {
    static const char *const lightings[] = {"studio", "none", "even"};
    const environment_value *source = &opts->environment;
    if (opts->given[FLAG_ENV])
        print_word(" --env ", source->path ? source->path : lightings[source->lighting]);
    if (opts->given[FLAG_ENV_ROTATION]) print_number(" --env-rotation ", opts->environment_degrees);
    if (opts->given[FLAG_ENV_INTENSITY])
        print_number(" --env-intensity ", opts->environment_intensity);
    if (opts->given[FLAG_SUN] && opts->sun.lux == 0) printf(" --sun none");
    if (opts->given[FLAG_SUN] && opts->sun.lux > 0) {
        print_number(" --sun ", opts->sun.azimuth);
        print_number(",", opts->sun.elevation);
        print_number(",", opts->sun.lux);
    }
    for (flag_id id = FLAG_SUN + 1; id <= FLAG_NO_GROUND; id++) {
        if (opts->given[id]) printf(" --%s", options_flag_name(id));
        if (opts->given[id] && opts->typed[id]) print_word(" ", opts->typed[id]);
    }
}

static void print_given(const options *opts) {
    static const char *const tonemaps[] = {"auto", "aces", "none", "neutral"};
    static const char *const culls[] = {"auto", "back", "none"};
    if (opts->variant) print_word(" --variant ", opts->variant);
    if (opts->scene_name) print_word(" --scene ", opts->scene_name);
    for (size_t i = 0; i < opts->allow.count; i++) print_word(" --allow ", opts->allow.items[i]);
    for (size_t i = 0; i < opts->hide.count; i++) print_word(" --hide ", opts->hide.items[i]);
    if (opts->given[FLAG_CONFINE]) printf(" --confine");
    for (flag_id id = FLAG_AO; id <= FLAG_NO_EYE_DOME; id++)
        if (opts->given[id]) printf(" --%s", options_flag_name(id));
    if (opts->given[FLAG_POINT_SIZE]) print_number(" --point-size ", opts->point_size);
    if (opts->given[FLAG_LINE_WIDTH]) print_number(" --line-width ", opts->line_width);
    if (opts->given[FLAG_TONEMAP]) printf(" --tonemap %s", tonemaps[opts->tonemap]);
    if (opts->given[FLAG_CULL]) printf(" --cull %s", culls[opts->cull]);
    if (opts->given[FLAG_EXPOSURE]) print_number(" --exposure ", opts->exposure);
    const uint8_t *color = opts->background.color;
    if (opts->background.kind == RS_BACKGROUND_TRANSPARENT) printf(" --background transparent");
    if (opts->background.kind == RS_BACKGROUND_ENVIRONMENT) printf(" --background env");
    if (opts->background.path) print_word(" --background ", opts->background.path);
    if (opts->background.kind == RS_BACKGROUND_COLOR)
        printf(" --background %02X%02X%02X", color[0], color[1], color[2]);
}

void print_flags(const rs_view *view, moment at, const options *opts) {
    rs_view fitted = *view; /* to the window's shape, which may widen a file's camera */
    print_camera(rs_view_resolve(&fitted, NULL) ? &fitted.camera : &view->camera);
    printf(" --model-up %s --size %ux%u --samples %u --shading %s",
           opts->model_up == UP_AXIS_Z ? "z" : "y", view->width, view->height, view->samples,
           shading_name(view->shading));
    if (at.animation != RS_REST_POSE) {
        printf(" --animation %u", at.animation);
        print_number(" --time ", at.seconds);
    }
    if (opts->given[FLAG_CLIP]) {
        print_point(" --clip ", opts->clip[0]);
        print_point(",", opts->clip[1]);
    }
    print_light(opts);
    print_given(opts);
    putchar('\n');
    (void)fflush(stdout); /* a failure shows when the program ends */
}
