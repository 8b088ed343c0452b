/* The live controls. Most change a flag, so that a choice outlasts a reload, and P prints it. A
 * flag with a number or a choice needs only a row in the table at the end. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "app/viewer/actions.h"
#include "app/viewer/panels/contents.h"

typedef struct control control;

struct control {
    const char *label;
    void (*show)(const control *self, const panel_context *context); /* NULL for a heading */
    flag_id flag;
    size_t in_options, in_view; /* the offsets of the flag's value, and of what it sets */
    gui_range range;
};

static bool choose(const char *label, uint32_t *index, gui_items items) {
    gui_name_row(label);
    return gui_choice(label, index, items, 0);
}

static bool slide(const char *label, double *value, gui_range range) {
    gui_name_row(label);
    return gui_slider(label, value, range);
}

static void give_flag(session *shown, flag_id flag) {
    shown->opts.given[flag] = true;
    session_apply_flags(shown);
}

/* A double of the options, and a float of the view. */
static void flag_number(const control *self, const panel_context *context) {
    session *shown = context->session;
    double value = *(const float *)((const char *)&shown->settings + self->in_view);
    gui_name_row(self->label);
    if (!gui_slider(self->label, &value, self->range)) return;
    *(double *)((char *)&shown->opts + self->in_options) = value;
    give_flag(shown, self->flag);
}

static const char *flag_choice_name(const void *flag, uint32_t index, char room[GUI_NAME_SIZE]) {
    size_t length;
    const char *name = options_choice_name(*(const flag_id *)flag, index, &length);
    (void)snprintf(room, GUI_NAME_SIZE, "%.*s", (int)length, name);
    return room;
}

/* A uint32_t of the options, and an enum of the view. The range's `high` is the last choice. */
static void flag_choice(const control *self, const panel_context *context) {
    session *shown = context->session;
    uint32_t index = *(const uint32_t *)((const char *)&shown->settings + self->in_view);
    if (!choose(self->label, &index,
                (gui_items){(uint32_t)self->range.high + 1, flag_choice_name, &self->flag, ""}))
        return;
    *(uint32_t *)((char *)&shown->opts + self->in_options) = index;
    give_flag(shown, self->flag);
}

static const char *listed_name(const void *names, uint32_t index, char room[GUI_NAME_SIZE]) {
    (void)snprintf(room, GUI_NAME_SIZE, "%s", ((const char *const *)names)[index]);
    return room;
}

static bool choose_among(const char *label, uint32_t *index, const char *const *names,
                         uint32_t count) {
    return choose(label, index, (gui_items){count, listed_name, (const void *)names, "other"});
}

static void samples(const control *self, const panel_context *context) {
    session *shown = context->session;
    uint32_t index = shown->settings.samples / 4;
    if (!choose_among(self->label, &index, (const char *[]){"1", "4", "8"}, 3)) return;
    shown->opts.samples = index ? 4 * index : 1;
    give_flag(shown, FLAG_SAMPLES);
}

/* Below one pixel, points follow their spacing. */
static void point_size(const control *self, const panel_context *context) {
    session *shown = context->session;
    double size = shown->settings.point_size;
    if (!slide(self->label, &size, (gui_range){0, 16, size > 0 ? "%.1f" : "auto", false})) return;
    shown->opts.point_size = round(10 * size) / 10;
    shown->opts.given[FLAG_POINT_SIZE] = size >= 1;
    session_apply_flags(shown);
}

static void background(const control *self, const panel_context *context) {
    session *shown = context->session;
    const char *names[BACKGROUND_CHOICES];
    for (background_choice i = 0; i < BACKGROUND_CHOICES; i++) names[i] = background_name(shown, i);
    uint32_t index = current_background(shown);
    if (choose_among(self->label, &index, names, BACKGROUND_CHOICES))
        action_set_background(shown, index);
}

static const char *variant_name(const void *scene, uint32_t index, char room[GUI_NAME_SIZE]) {
    (void)snprintf(room, GUI_NAME_SIZE, "%s",
                   index ? rs_scene_variant(scene, index - 1) : "default");
    return room;
}

static void variant(const control *self, const panel_context *context) {
    const session *shown = context->session;
    const model *loaded = shown->model;
    uint32_t index = shown->info.variants;
    if (index == 0 || loaded->borrowed) return;
    while (index && !(loaded->variant &&
                      strcmp(loaded->variant, rs_scene_variant(loaded->scene, index - 1)) == 0))
        index--;
    if (choose(self->label, &index,
               (gui_items){shown->info.variants + 1, variant_name, loaded->scene, ""}) &&
        !files_open_variant(context->files, loaded, (up_axis)shown->opts.model_up,
                            index ? rs_scene_variant(loaded->scene, index - 1) : NULL))
        overlay_notice(context->overlay, "the variant could not be opened");
}

/* Those of rs_lighting, then the image of --env or else of the scene file. */
static void environment(const control *self, const panel_context *context) {
    enum { IMAGE = RS_LIGHTING_EVEN + 1 };
    session *shown = context->session;
    const char *path = shown->environment_path;
    const rs_environment *own = rs_scene_view(shown->model->scene).environment;
    uint32_t index = shown->settings.environment ? IMAGE : shown->settings.lighting;
    const char *const names[] = {"studio", "none", "even", path ? basename(path) : "the scene's"};
    if (!choose_among(self->label, &index, names, IMAGE + (path || own))) return;
    shown->opts.environment =
        index == IMAGE ? (environment_value){.path = path} : (environment_value){.lighting = index};
    shown->opts.given[FLAG_ENV] = index != IMAGE || path;
    shown->settings.environment = own;
    shown->settings.ambient_occlusion = rs_scene_view(shown->model->scene).ambient_occlusion;
    session_apply_flags(shown);
}

static void sunlight(const control *self, const panel_context *context) {
    session *shown = context->session;
    const rs_view *view = &shown->settings;
    sun_value sun = {view->sun_azimuth, view->sun_elevation, view->sun_lux};
    bool on = sun.lux > 0, shadows = shows_shadows(shown);
    gui_name_row("");
    bool changed = gui_checkbox(self->label, &on);
    if (changed && sun.azimuth == 0 && sun.elevation == 0) sun = (sun_value){60, 45, 0};
    if (changed) sun.lux = on ? RS_DEFAULT_SUN_LUX : 0;
    gui_same_line();
    if (gui_checkbox("Shadows", &shadows)) action_set_shadows(shown, shadows);
    if (on) {
        changed |=
            slide("Sun azimuth", &sun.azimuth, (gui_range){-180, 180, "%.0f\xC2\xB0", false});
        changed |=
            slide("Sun elevation", &sun.elevation, (gui_range){0, 90, "%.0f\xC2\xB0", false});
        changed |= slide("Sun strength", &sun.lux, (gui_range){0.1, 100, "%.1f lux", true});
    }
    if (!changed) return;
    shown->opts.sun = sun;
    give_flag(shown, FLAG_SUN);
}

/* For a flag that has an opposite. */
static void flag_switch(session *shown, const char *label, bool on, flag_id yes, flag_id no) {
    if (!gui_checkbox(label, &on)) return;
    shown->opts.given[on ? no : yes] = false;
    give_flag(shown, on ? yes : no);
}

static void shape_cues(const control *self, const panel_context *context) {
    session *shown = context->session;
    const rs_view *view = &shown->settings;
    gui_name_row(self->label);
    flag_switch(shown, "AO", view->ambient_occlusion == RS_SWITCH_ON, FLAG_AO, FLAG_NO_AO);
    gui_same_line();
    flag_switch(shown, "Edges", view->edges, FLAG_EDGES, FLAG_NO_EDGES);
    if (shown->opts.given[FLAG_GROUND_HEIGHT]) return;
    gui_name_row("");
    flag_switch(shown, "Ground", view->ground != RS_GROUND_NONE, FLAG_GROUND, FLAG_NO_GROUND);
}

static const char *camera_name(const void *scene, uint32_t index, char room[GUI_NAME_SIZE]) {
    rs_camera camera;
    const char *name = "";
    (void)rs_scene_camera(scene, index, &camera, &name, NULL);
    (void)snprintf(room, GUI_NAME_SIZE, "camera %u", index);
    return *name ? name : room;
}

static void file_camera(const control *self, const panel_context *context) {
    session *shown = context->session;
    uint32_t index = shown->next_camera - 1;
    if (shown->info.cameras &&
        choose(self->label, &index,
               (gui_items){shown->info.cameras, camera_name, shown->model->scene, "choose"}))
        (void)action_take_camera(shown, index);
}

static void sides(const control *self, const panel_context *context) {
    static const struct {
        const char *label;
        double azimuth, elevation;
    } views[] = {{"Front", 0, 0}, {"Side", 90, 0}, {"Top", 0, 90}};
    gui_name_row(self->label);
    const float width = gui_column_width(3, 0);
    for (int i = 0; i < 3; i++) {
        if (i) gui_same_line();
        if (gui_button(views[i].label, width, false))
            action_frame_from(context->session, views[i].azimuth, views[i].elevation);
    }
}

static void projection(const control *self, const panel_context *context) {
    session *shown = context->session;
    rs_camera *camera = &shown->controls.camera;
    const bool ortho = camera->ortho_height > 0;
    uint32_t index = ortho;
    if (choose_among(self->label, &index, (const char *[]){"perspective", "orthographic"}, 2) &&
        index != ortho)
        action_toggle_ortho(shown);
    if (!ortho &&
        slide("Field of view", &camera->fov_degrees, (gui_range){5, 150, "%.0f\xC2\xB0", false}))
        session_camera_moved(shown);
}

static void up_axis_choice(const control *self, const panel_context *context) {
    (void)choose_among(self->label, &context->session->opts.model_up, (const char *[]){"Y", "Z"},
                       2);
}

static void motion(const control *self, const panel_context *context) {
    session *shown = context->session;
    gui_name_row(self->label);
    (void)gui_checkbox("Turn", &shown->turning);
    gui_same_line();
    if (gui_checkbox("Fly", &shown->flying)) shown->held_keys = 0;
}

static void grid_and_axes(const control *self, const panel_context *context) {
    session *shown = context->session;
    gui_name_row(self->label);
    shown->needs_frame |= gui_checkbox("Grid", &shown->guides.grid);
    gui_same_line();
    shown->needs_frame |= gui_checkbox("Axes", &shown->guides.axes);
    if (shown->guides.grid) gui_property("Grid step", "%g", guides_grid_step(&shown->guides.scene));
}

/* Slides the plane along its normal's longest axis, through the scene. */
static bool clip_position(session *shown, int axis) {
    const box *scene = &shown->guides.scene;
    const double margin = 1e-3 * shown->controls.scene_size;
    bool flipped = shown->opts.clip[1][axis] > 0;
    const bool moved =
        slide("Position", &shown->opts.clip[0][axis],
              (gui_range){scene->low[axis] - margin, scene->high[axis] + margin, "%.4g", false});
    gui_name_row("");
    if (!gui_checkbox("Keep the other side", &flipped)) return moved;
    for (int i = 0; i < 3; i++) shown->opts.clip[1][i] = 0 - shown->opts.clip[1][i];
    return true;
}

static void clipping_plane(const control *self, const panel_context *context) {
    session *shown = context->session;
    double *point = shown->opts.clip[0], *normal = shown->opts.clip[1];
    bool *on = &shown->opts.given[FLAG_CLIP];
    int axis = 0, axes = 0;
    for (int i = 0; i < 3; i++) {
        if (fabs(normal[i]) > fabs(normal[axis])) axis = i;
        axes += normal[i] != 0;
    }
    uint32_t index = !*on ? 0 : axes > 1 ? UINT32_MAX : (uint32_t)axis + 1;
    if (choose_among(self->label, &index,
                     (const char *[]){"off", "across X", "across Y", "across Z"}, 4)) {
        *on = index > 0;
        for (uint32_t i = 0; i < 3;
             i++) { /* through the middle, cutting the side that faces the eye */
            point[i] = (shown->guides.scene.low[i] + shown->guides.scene.high[i]) / 2;
            normal[i] = i + 1 == index ? copysign(1, point[i] - shown->controls.camera.eye[i]) : 0;
        }
        session_apply_flags(shown);
    } else if (*on && clip_position(shown, axis)) {
        session_apply_flags(shown);
    }
}

#define FLAG(name, option, member) FLAG_##name, offsetof(options, option), offsetof(rs_view, member)

static const control table[] = {
    {.label = "Picture"},
    {"Shading", flag_choice, FLAG(SHADING, shading, shading), {.high = RS_SHADING_OVERDRAW}},
    {"Variant", .show = variant},
    {"Exposure", flag_number, FLAG(EXPOSURE, exposure, exposure), {0.02, 50, "%.2f", true}},
    {"Tone mapping", flag_choice, FLAG(TONEMAP, tonemap, tonemap), {.high = RS_TONEMAP_NEUTRAL}},
    {"Background", .show = background},
    {"Samples", .show = samples},
    {"Point size", .show = point_size},
    {.label = "Light"},
    {"Environment", .show = environment},
    {"Rotation",
     flag_number,
     FLAG(ENV_ROTATION, environment_degrees, environment_degrees),
     {-180, 180, "%.0f\xC2\xB0", false}},
    {"Intensity",
     flag_number,
     FLAG(ENV_INTENSITY, environment_intensity, lighting_intensity),
     {0.02, 50, "%.2f", true}},
    {"Sun", .show = sunlight},
    {"Shape", .show = shape_cues},
    {.label = "Guides"},
    {"Show", .show = grid_and_axes},
    {"Clipping plane", .show = clipping_plane},
    {.label = "Camera"},
    {"From the file", .show = file_camera},
    {"Look from", .show = sides},
    {"Projection", .show = projection},
    {"Model's up", .show = up_axis_choice},
    {"Motion", .show = motion},
};

void view_panel(const panel_context *context) {
    for (const control *row = table; row < table + sizeof table / sizeof *table; row++) {
        if (row->show)
            row->show(row, context);
        else
            gui_heading(row->label);
    }
}
