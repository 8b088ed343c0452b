#include "app/viewer/panels/panels.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "app/util/clock.h"
#include "app/util/text.h"

enum { PANEL_WIDTH = 340, MARGIN = 8, WIDEST_MESSAGE = 900 }; /* points */
enum { FIGURES_INTERVAL_MS = 250, PLAYING_INTERVAL_MS = 66, PIXELS_PER_SCALE = 1000 };
/* A widget shows what it did one pass later, and a window fits what it holds after another. */
enum { PASSES_TO_SETTLE = 3 };

static const uint32_t NOTICE = 0xE0181B20, ERROR = 0xF07A1F24;

static const char *const titles[] = {[PANEL_SCENE] = "Scene",
                                     [PANEL_VIEW] = "View",
                                     [PANEL_FIGURES] = "Figures",
                                     [PANEL_LOG] = "Log",
                                     [PANEL_HELP] = "Help"};

typedef struct layout {
    rectangle picture, panel, time_bar; /* one that is not shown has no width */
} layout;

/* X11 tells nothing of density, so a very tall window counts as a dense one. */
static double scale_of(const panels *self) {
    const display_shape *shape = &self->context.session->shape;
    const uint32_t by_height = self->display->is_local ? shape->height / PIXELS_PER_SCALE : 0;
    return fmin(4, fmax(1, fmax(shape->pixel_ratio, by_height)));
}

/* The panel is at the right or, on a narrow display that stands upright, at the bottom. */
static layout divide_display(const panels *self) {
    const session *shown = self->context.session;
    const overlay *text = self->context.overlay;
    layout areas = {.picture = {0, 0, shown->shape.width, shown->shape.height}};
    rectangle *rest = &areas.picture;
    const uint32_t width = (uint32_t)(PANEL_WIDTH * shown->scale);
    if (overlay_shown_panel(text) != PANEL_NONE) {
        if (rest->width < 2 * width && rest->width < rest->height) {
            rest->height -= rest->height / 2;
            areas.panel =
                (rectangle){0, rest->height, rest->width, shown->shape.height - rest->height};
        } else {
            rest->width -= MIN(width, rest->width * 2 / 3);
            areas.panel =
                (rectangle){rest->width, 0, shown->shape.width - rest->width, rest->height};
        }
    }
    const uint32_t height =
        (uint32_t)((gui_row_points(shown->scale) + 2 * GUI_PADDING) * shown->scale);
    if (!text->hidden && shown->info.animations && rest->height > 2 * height) {
        rest->height -= height;
        areas.time_bar = (rectangle){0, rest->height, rest->width, height};
    }
    return areas;
}

static layout place_picture(panels *self) {
    self->context.session->scale = scale_of(self);
    const layout areas = divide_display(self);
    session_set_area(self->context.session, areas.picture);
    return areas;
}

static void tab_row(overlay *text) {
    const float close = gui_row_height();
    float letters = 0;
    for (panel i = PANEL_SCENE; i <= PANEL_HELP; i++) letters += gui_text_width(titles[i]);
    const float room = gui_column_width(PANEL_HELP, close) - letters / PANEL_HELP;
    for (panel i = PANEL_SCENE; i <= PANEL_HELP; i++) {
        if (gui_button(titles[i], fmaxf(1, floorf(gui_text_width(titles[i]) + room)),
                       text->open_panel == i))
            text->open_panel = i;
        gui_same_line();
    }
    if (gui_icon_button(GUI_CLOSE)) text->open_panel = PANEL_NONE;
}

static void side_panel(panels *self, rectangle area) {
    const panel_context *context = &self->context;
    const panel open = self->last_panel = context->overlay->open_panel;
    gui_begin_panel("panel", area);
    tab_row(context->overlay);
    gui_begin_scrolling(titles[open], 1);
    if (open == PANEL_HELP) help_panel();
    if (open == PANEL_LOG) log_panel(context);
    if (open == PANEL_SCENE) file_row(context);
    if (context->session->model) {
        if (open == PANEL_SCENE) scene_panel(context);
        if (open == PANEL_VIEW) view_panel(context);
        if (open == PANEL_FIGURES) figures_panel(context, &self->figures);
    }
    gui_end_scrolling();
    gui_end_window();
}

/* While no panel is open, in the picture's corner. */
static void menu_bar(panels *self, float margin) {
    overlay *text = self->context.overlay;
    const model *loaded = self->context.session->model;
    char label[128];
    gui_begin_bar("menu", margin, margin);
    if (gui_icon_button(GUI_MENU)) text->open_panel = self->last_panel;
    if (self->figures.frame_count) {
        char rate[64];
        describe_rate(&self->figures, rate, sizeof rate);
        (void)snprintf(label, sizeof label, "%s###rate", rate);
        gui_same_line();
        if (gui_colored_button(label, GUI_DIM)) text->open_panel = PANEL_FIGURES;
    }
    if (loaded && loaded->warning_count) {
        (void)snprintf(label, sizeof label, "%zu warning%s", loaded->warning_count,
                       loaded->warning_count == 1 ? "" : "s");
        gui_same_line();
        if (gui_colored_button(label, GUI_WARNING)) text->open_panel = PANEL_LOG;
    }
    gui_end_window();
}

static void messages(const panels *self, rectangle area, float margin) {
    const overlay *text = self->context.overlay;
    const session *shown = self->context.session;
    char progress[OVERLAY_MESSAGE_SIZE] = "", ruler[128] = "";
    if (text->loading && text->percent < 100)
        (void)snprintf(progress, sizeof progress, "loading %s: %d%%", text->loading, text->percent);
    else if (text->loading)
        (void)snprintf(progress, sizeof progress, "uploading %s", text->loading);
    if (shown->measuring) describe_ruler(shown, ruler, sizeof ruler);
    const struct {
        const char *label, *text;
        uint32_t background;
    } toasts[] = {{"error", text->error, ERROR},
                  {"progress", progress, NOTICE},
                  {"ruler", ruler, NOTICE},
                  {"notice", text->notice, NOTICE}};
    const float widest =
        fminf((float)area.width - 2 * margin, WIDEST_MESSAGE * (float)shown->scale);
    float top = (float)area.height;
    for (size_t i = 0; i < sizeof toasts / sizeof *toasts; i++)
        if (*toasts[i].text)
            top = gui_toast(toasts[i].label, margin, top - margin, widest, toasts[i].background,
                            toasts[i].text);
}

static void run_pass(panels *self) {
    session *shown = self->context.session;
    const layout areas = place_picture(self);
    const float margin = roundf(MARGIN * (float)shown->scale);
    gui_begin(self->gui, shown->shape.width, shown->shape.height, shown->scale);
    if (areas.panel.width)
        side_panel(self, areas.panel);
    else if (!self->context.overlay->hidden)
        menu_bar(self, margin);
    shown->playback.scrubbing = false;
    if (areas.time_bar.width) {
        gui_begin_panel("time", areas.time_bar);
        time_bar(shown);
        gui_end_window();
    }
    messages(self, areas.picture, margin);
    gui_end(self->gui);
    self->context.overlay->needs_layout = true;
    const bool wants_text = gui_wants(self->gui).text;
    if (wants_text != self->wants_text) self->display->want_text(self->display, wants_text);
    self->wants_text = wants_text;
}

/* Presses and keys get passes of their own, so that none is lost however fast they come. */
static void settle(panels *self) {
    for (int i = 0; i < PASSES_TO_SETTLE; i++) run_pass(self);
}

static bool is_over_panels(panels *self, const event *pointer) {
    gui_move_pointer(self->gui, pointer->x, pointer->y);
    settle(self);
    return gui_wants(self->gui).pointer;
}

static void end_drag(panels *self) {
    gui_set_button(self->gui, false);
    if (self->drag == DRAG_PANELS) settle(self);
    self->drag = DRAG_NONE;
}

static bool take_button(panels *self, const event *button) {
    if (button->down && self->drag == DRAG_NONE)
        self->drag = is_over_panels(self, button) ? DRAG_PANELS : DRAG_PICTURE;
    const bool taken = self->drag != DRAG_PICTURE;
    if (!button->down) {
        if (taken) (void)is_over_panels(self, button);
        end_drag(self);
    } else if (button->button == BUTTON_LEFT) {
        self->context.double_click = button->clicks == 2;
        gui_set_button(self->gui, true); /* on the picture too, where it leaves a text field */
        settle(self);
    }
    return taken;
}

static bool take_move(panels *self, const event *move) {
    if (!move->held) end_drag(self);
    if (self->drag == DRAG_PICTURE) return false;
    gui_move_pointer(self->gui, move->x, move->y);
    self->context.overlay->needs_layout = true;
    return self->drag == DRAG_PANELS;
}

/* A step of the wheel scrolls by about this many points, which two fingers then match. */
enum { POINTS_PER_STEP = 80 };

static bool take_scroll(panels *self, const event *wheel) {
    const rectangle *area = &self->context.session->area;
    const bool on_picture = wheel->x < area->width && wheel->y < area->height;
    if (self->drag == DRAG_PICTURE || (on_picture && !gui_wants(self->gui).escape)) return false;
    (void)is_over_panels(self, wheel);
    gui_scroll(self->gui, wheel->kind == EVENT_WHEEL
                              ? wheel->dy
                              : wheel->dy / POINTS_PER_STEP / self->context.session->scale);
    return true;
}

static bool take_key(panels *self, const event *key) {
    const gui_wishes wishes = gui_wants(self->gui);
    if (!key->down || !(wishes.text || (wishes.escape && key->key == KEY_ESCAPE))) return false;
    gui_press_key(self->gui, key);
    settle(self);
    return true;
}

bool panels_take_event(panels *self, const event *next) {
    (void)place_picture(self); /* the last event may have opened a panel */
    switch (next->kind) {
    case EVENT_BUTTON: return take_button(self, next);
    case EVENT_POINTER_MOVE: return take_move(self, next);
    case EVENT_WHEEL:
    case EVENT_PINCH: return take_scroll(self, next);
    case EVENT_KEY: return take_key(self, next);
    case EVENT_TEXT:
        gui_type(self->gui, next->text);
        run_pass(self);
        return true;
    case EVENT_POINTER_LEAVE:
        if (self->drag == DRAG_NONE) gui_remove_pointer(self->gui);
        self->context.overlay->needs_layout = true;
        return true;
    case EVENT_BLUR:
        gui_remove_pointer(self->gui);
        end_drag(self);
        return false;
    default: return false;
    }
}

static bool figures_lag(const panels *self) {
    const overlay *text = self->context.overlay;
    const panel open = overlay_shown_panel(text);
    return !text->hidden && (open == PANEL_NONE || open == PANEL_FIGURES) &&
           (text->figures.frame_count != self->figures.frame_count ||
            text->figures.at_rest != self->figures.at_rest);
}

double panels_due(const panels *self) {
    const session *shown = self->context.session;
    if (!shown->shape.visible) return INFINITY;
    if (self->context.overlay->needs_layout) return 0;
    const bool plays = playback_is_running(&shown->playback) && !self->context.overlay->hidden;
    return fmin(figures_lag(self) ? self->figures_due : INFINITY,
                plays ? self->laid_out_at + PLAYING_INTERVAL_MS : INFINITY);
}

void panels_update(panels *self) {
    overlay *text = self->context.overlay;
    const display_shape shape = self->context.session->shape;
    const double now = clock_ms();
    (void)place_picture(self);
    text->needs_layout |= shape.width != self->shape.width || shape.height != self->shape.height ||
                          shape.pixel_ratio != self->shape.pixel_ratio;
    if (now < panels_due(self)) return;
    if (now >= self->figures_due) {
        self->figures = text->figures;
        self->figures_due = now + FIGURES_INTERVAL_MS;
    }
    settle(self);
    const uint64_t version = self->layer.version;
    if (!gui_paint(self->gui, &self->layer)) self->failed = !fail("out of memory");
    text->needs_present |= self->layer.version != version;
    text->needs_layout = false;
    self->shape = shape;
    self->laid_out_at = now;
}

bool panels_start(panels *self, display *screen, session *shown, overlay *text, files *source) {
    *self = (panels){.display = screen,
                     .context = {.session = shown, .overlay = text, .files = source},
                     .gui = gui_create(),
                     .last_panel = PANEL_SCENE};
    return self->gui || fail("out of memory");
}

void panels_free(panels *self) {
    gui_destroy(self->gui);
    free(self->layer.pixels);
}
