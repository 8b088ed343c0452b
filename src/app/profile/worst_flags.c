/* The run's own flags, with those that place the camera and pose the scene made exact. */
#include "app/profile/reports.h"
#include "app/profile/worst.h"
#include "app/util/shell.h"

static void print_point(FILE *out, const char *flag, const double point[3]) {
    for (int i = 0; i < 3; i++) {
        emit(out, "%s", i ? "," : flag);
        shell_print_number(out, point[i]);
    }
}

/* A camera of a views file may have a shift or a skew, which only that file can give. */
static void print_camera(FILE *out, const options *opts, const worst_frame *worst) {
    if (opts->views_path) {
        emit(out, "--views ");
        shell_print_word(out, opts->views_path);
        emit(out, " --view %u", worst->view);
        return;
    }
    const rs_camera *camera = &worst->camera;
    print_point(out, "--eye ", camera->eye);
    print_point(out, " --target ", camera->target);
    print_point(out, " --up ", camera->up);
    const double *top = camera->environment_up, *up = camera->up;
    if (top[0] != up[0] || top[1] != up[1] || top[2] != up[2]) print_point(out, " --env-up ", top);
}

static bool is_passed_on(const options *opts, flag_id id) {
    switch (id) {
    case FLAG_EYE:
    case FLAG_TARGET:
    case FLAG_UP:
    case FLAG_AZIMUTH:
    case FLAG_ELEVATION: return false;
    case FLAG_ENV_UP: return opts->views_path;
    case FLAG_VIEWS_UP: return true;
    default: return options_in_groups(id, GROUP(LOADING) | GROUP(CAMERA) | GROUP(PICTURE));
    }
}

static void print_flag(FILE *out, flag_id id, const char *value) {
    emit(out, " --%s%s", options_flag_name(id), value ? " " : "");
    if (value) shell_print_word(out, value);
}

char *worst_flags(const options *opts, const worst_frame *worst) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out) return NULL;
    print_camera(out, opts, worst);
    if (worst->at.animation != RS_REST_POSE) {
        emit(out, " --animation %u --time ", worst->at.animation);
        shell_print_number(out, worst->at.seconds);
    }
    for (flag_id id = 0; id < FLAG_COUNT; id++) {
        if (!opts->given[id] || !is_passed_on(opts, id)) continue;
        const text_list *list = id == FLAG_ALLOW  ? &opts->allow
                                : id == FLAG_HIDE ? &opts->hide
                                                  : NULL;
        if (!list) print_flag(out, id, opts->typed[id]);
        for (size_t i = 0; list && i < list->count; i++) print_flag(out, id, list->items[i]);
    }
    const bool written = !ferror(out);
    if (fclose(out) == 0 && written) return text;
    free(text);
    return NULL;
}
