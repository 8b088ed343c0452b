#include "app/viewer/display/overlay.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "app/profile/statistics.h"
#include "app/util/clock.h"
#include "app/util/text.h"

enum { NOTICE_MS = 3000 };

enum { MARGIN = 12, PADDING = 12, GAP = 8, LINE = FONT_HEIGHT };
enum { COLUMNS = 28, INNER = COLUMNS * FONT_WIDTH, GRAPH_HEIGHT = 44 };
enum { TIME_BAR_HEIGHT = LINE + 3 * GAP, TRACK_LEFT = MARGIN + PADDING };

static const uint32_t PANEL = 0xDC101216, ERROR_PANEL = 0xEE7A1F24, WELL = 0x18FFFFFF;
static const uint32_t BRIGHT = 0xFFF2F4F7, DIM = 0xFFA0A8B4, ACCENT = 0xFF6CB8FF;
static const uint32_t IN_TIME = 0xFF5CCB8A, LATE = 0xFFF0705E;

static const struct {
    const char *name;
    uint32_t color;
} stages[RS_STAGE_COUNT] = {
    {"geometry", 0xFF6CB8FF}, {"raster", 0xFFF2B84B}, {"shade", 0xFFC792EA}, {"rop", 0xFF5CCBC0}};

/* A row with no keys is a heading. */
static const struct {
    const char *keys, *action;
} help[][18] = {{{NULL, "Camera"},
                 {"Drag", "orbit"},
                 {"Shift+drag", "pan (or middle drag)"},
                 {"Wheel", "zoom"},
                 {"Double click", "centre and name"},
                 {"F", "frame the scene"},
                 {"Z X Y", "front, side, top"},
                 {"O", "orthographic"},
                 {"C", "the file's cameras"},
                 {"T", "turn by itself"},
                 {"G", "fly; drag to look"},
                 {"W A S D Q E", "move; Shift is fast"},
                 {"P", "print as flags"},
                 {NULL, "Animation"},
                 {"Space", "play or pause"},
                 {"Left Right", "step; Home rewinds"},
                 {"N", "the next animation"},
                 {"Drag the bar", "scrub"}},
                {{NULL, "Picture and window"},
                 {"1 2 3", "pbr, unlit, normals"},
                 {"4 5", "depth, ids"},
                 {"6 7", "wireframe, overdraw"},
                 {"M", "1, 4 or 8 samples"},
                 {"L", "shadows"},
                 {"B", "background"},
                 {"U", "Y or Z up"},
                 {"R", "reload"},
                 {"Backspace", "cancel a load"},
                 {"Tab", "figures, time bar"},
                 {"F11", "full screen"},
                 {"F12", "save a screenshot"},
                 {"H", "this help"},
                 {"Escape", "quit"}}};

static int width_of(const canvas *surface) {
    return surface->width / surface->font->scale;
}

static int height_of(const canvas *surface) {
    return surface->height / surface->font->scale;
}

void overlay_notice(overlay *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(self->notice, sizeof self->notice, format, arguments);
    va_end(arguments);
    self->notice_ends = clock_ms() + NOTICE_MS;
    self->needs_present = true;
}

void overlay_error(overlay *self, const char *message) {
    say("%s", message);
    (void)snprintf(self->error, sizeof self->error, "%s", message);
    self->needs_present = true;
}

void overlay_expire_notice(overlay *self, double now) {
    if (!self->notice[0] || now <= self->notice_ends) return;
    self->notice[0] = '\0';
    self->needs_present = true;
}

void overlay_add_frame(overlay *self, const frame_stats *stats, double work_ms, double now) {
    self->work_ms[self->frame_count % OVERLAY_HISTORY] = work_ms;
    self->shown_at[self->frame_count++ % OVERLAY_HISTORY] = now;
    self->last = *stats;
    if (stats->detailed) self->detailed = *stats;
}

static size_t slot_of(const overlay *self, uint64_t age) {
    return (self->frame_count - 1 - age) % OVERLAY_HISTORY;
}

/* Over the last second, or the last two frames if they took longer. */
static double frame_rate(const overlay *self) {
    const uint64_t known = MIN(self->frame_count, OVERLAY_HISTORY);
    if (known < 2) return 0;
    const double last = self->shown_at[slot_of(self, 0)];
    uint64_t age = 1;
    while (age + 1 < known && last - self->shown_at[slot_of(self, age + 1)] < 1000) age++;
    return 1000.0 * (double)age / (last - self->shown_at[slot_of(self, age)]);
}

/* The graph's height is twice the frame budget. */
static int draw_graph(const overlay *self, const canvas *surface, int x, int y) {
    const int bar = INNER / OVERLAY_HISTORY;
    canvas_box(surface, x, y, INNER, GRAPH_HEIGHT, WELL);
    for (int age = 0; age < (int)MIN(self->frame_count, OVERLAY_HISTORY); age++) {
        const double ms = self->work_ms[slot_of(self, (uint64_t)age)];
        const int height = (int)MIN(GRAPH_HEIGHT, 1 + ms / FRAME_BUDGET_MS * GRAPH_HEIGHT / 2);
        canvas_box(surface, x + INNER - bar * (age + 1), y + GRAPH_HEIGHT - height, bar, height,
                   ms <= FRAME_BUDGET_MS ? IN_TIME : LATE);
    }
    canvas_box(surface, x, y + GRAPH_HEIGHT / 2, INNER, 1, BRIGHT);
    canvas_text(surface, x + 2, y + 3, BRIGHT, "%.1f ms", FRAME_BUDGET_MS);
    return y + GRAPH_HEIGHT + GAP;
}

static int draw_stages(const frame_stats *stats, const canvas *surface, int x, int y) {
    enum { BAR_LEFT = 9 * FONT_WIDTH, BAR_WIDTH = 8 * FONT_WIDTH };
    double total = 1e-9;
    for (int i = 0; i < RS_STAGE_COUNT; i++) total += stats->stage_ms[i];
    for (int i = 0; i < RS_STAGE_COUNT; i++, y += LINE) {
        canvas_text(surface, x, y, DIM, "%s", stages[i].name);
        canvas_box(surface, x + BAR_LEFT, y + 5, BAR_WIDTH, 7, WELL);
        canvas_box(surface, x + BAR_LEFT, y + 5, (int)(BAR_WIDTH * stats->stage_ms[i] / total), 7,
                   stages[i].color);
        canvas_text(surface, x, y, BRIGHT, "%*.2f ms", COLUMNS - 3, stats->stage_ms[i]);
    }
    return y + GAP;
}

static int draw_amount(const canvas *surface, int x, int y, const char *label, double amount,
                       const char *unit) {
    const char *prefix = " kMGTPE";
    for (; amount >= 1000; prefix++) amount /= 1000;
    char text[32];
    if (*prefix == ' ')
        (void)snprintf(text, sizeof text, "%.0f", amount);
    else
        (void)snprintf(text, sizeof text, "%.1f %c%s", amount, *prefix, unit);
    canvas_text(surface, x, y, DIM, "%s", label);
    canvas_text(surface, x, y, BRIGHT, "%*s", COLUMNS, text);
    return y + LINE;
}

static void draw_figures(const overlay *self, const canvas *surface) {
    const int x = MARGIN + PADDING;
    int y = MARGIN + GAP;
    canvas_box(surface, MARGIN, MARGIN, INNER + 2 * PADDING, 10 * LINE + GRAPH_HEIGHT + 6 * GAP,
               PANEL);
    if (self->at_rest)
        canvas_text(surface, x, y, ACCENT, "at rest");
    else
        canvas_text(surface, x, y, ACCENT, "%.0f fps%s", frame_rate(self),
                    self->last.downscale ? ", draft" : "");
    canvas_text(surface, x, y, BRIGHT, "%*.1f ms", COLUMNS - 3, self->work_ms[slot_of(self, 0)]);
    y = draw_graph(self, surface, x, y + LINE + GAP / 2);
    y = draw_stages(&self->detailed, surface, x, y);
    y = draw_amount(surface, x, y, "triangles", (double)self->detailed.triangles.submitted, "");
    y = draw_amount(surface, x, y, "drawn", (double)self->detailed.triangles.kept, "");
    y = draw_amount(surface, x, y, "device memory", (double)self->last.device_bytes, "B") + GAP;
    canvas_text(surface, x, y, DIM, "%.*s", COLUMNS, self->mode);
    canvas_text(surface, x, y + LINE, DIM, "%.*s", COLUMNS - 8, self->device);
    canvas_text(surface, x, y + LINE, ACCENT, "%*s", COLUMNS, "H: help");
}

static void draw_help(const canvas *surface) {
    enum { ROWS = sizeof *help / sizeof **help, ROW = LINE + 4, KEYS = 14 * FONT_WIDTH };
    enum { COLUMN = KEYS + 23 * FONT_WIDTH, INSET = 2 * PADDING };
    const int width = 2 * COLUMN - 4 * FONT_WIDTH + 2 * INSET, height = ROWS * ROW + 2 * INSET;
    const int left = MAX(0, (width_of(surface) - width) / 2);
    const int top = MAX(0, (height_of(surface) - height) / 2);
    canvas_box(surface, left, top, width, height, PANEL | 0xF0000000);
    for (int column = 0; column < 2; column++)
        for (int row = 0; row < ROWS; row++) {
            const int x = left + INSET + column * COLUMN, y = top + INSET + row * ROW;
            const char *keys = help[column][row].keys, *action = help[column][row].action;
            if (!action) break;
            canvas_text(surface, x, y, keys ? BRIGHT : ACCENT, "%s", keys ? keys : action);
            if (keys) canvas_text(surface, x + KEYS, y, DIM, "%s", action);
        }
}

/* Wraps the text to the window, and returns the place for the message above. */
static int draw_message(const canvas *surface, int bottom, uint32_t panel, const char *text) {
    const int length = (int)strlen(text);
    if (length == 0) return bottom;
    const int columns =
        MIN(length, MAX(1, (width_of(surface) - 2 * (MARGIN + PADDING)) / FONT_WIDTH));
    const int lines = (length + columns - 1) / columns, top = bottom - lines * LINE - 2 * GAP;
    canvas_box(surface, MARGIN, top, columns * FONT_WIDTH + 2 * PADDING, bottom - top, panel);
    for (int i = 0; i < lines; i++)
        canvas_text(surface, MARGIN + PADDING, top + GAP + i * LINE, BRIGHT, "%.*s", columns,
                    text + i * columns);
    return top - GAP;
}

static int draw_progress(const overlay *self, const canvas *surface, int bottom) {
    char text[OVERLAY_MESSAGE_SIZE];
    if (self->percent < 100)
        (void)snprintf(text, sizeof text, "loading %s: %d%%", self->loading, self->percent);
    else
        (void)snprintf(text, sizeof text, "uploading %s", self->loading);
    canvas_box(surface, 0, height_of(surface) - 4, width_of(surface) * self->percent / 100, 4,
               ACCENT);
    return draw_message(surface, bottom, PANEL, text);
}

static bool shows_time_bar(const overlay *self) {
    return self->time_bar.shown && self->show_figures && !self->show_help && self->scale > 0;
}

static int draw_time_bar(const time_bar *bar, const canvas *surface, int bottom) {
    const int top = bottom - TIME_BAR_HEIGHT, width = MAX(1, width_of(surface) - 2 * TRACK_LEFT);
    const int text_y = top + GAP / 2, track_y = bottom - GAP - 5,
              done = (int)(width * bar->fraction);
    const int clock_x = width - (int)strlen(bar->clock) * FONT_WIDTH;
    canvas_box(surface, MARGIN, top, width + 2 * PADDING, TIME_BAR_HEIGHT, PANEL);
    canvas_text(surface, TRACK_LEFT, text_y, BRIGHT, "%.*s", MAX(0, clock_x / FONT_WIDTH - 1),
                bar->name);
    canvas_text(surface, TRACK_LEFT + clock_x, text_y, DIM, "%s", bar->clock);
    canvas_box(surface, TRACK_LEFT, track_y, width, 4, WELL);
    canvas_box(surface, TRACK_LEFT, track_y, done, 4, ACCENT);
    canvas_box(surface, TRACK_LEFT + done - 2, track_y - 4, 4, 12, BRIGHT);
    return top - GAP;
}

bool overlay_is_on_time_bar(const overlay *self, uint32_t height, double y) {
    return shows_time_bar(self) && height - y <= (MARGIN + TIME_BAR_HEIGHT) * self->scale;
}

double overlay_time_at(const overlay *self, uint32_t width, double x) {
    const double left = TRACK_LEFT * self->scale;
    return MIN(1, MAX(0, (x - left) / MAX(1, width - 2 * left)));
}

void overlay_draw(const overlay *self, const canvas *surface) {
    if (self->show_help)
        draw_help(surface);
    else if (self->show_figures && self->frame_count)
        draw_figures(self, surface);
    int bottom = height_of(surface) - MARGIN;
    if (shows_time_bar(self)) bottom = draw_time_bar(&self->time_bar, surface, bottom);
    if (self->loading) bottom = draw_progress(self, surface, bottom);
    bottom = draw_message(surface, bottom, ERROR_PANEL, self->error);
    (void)draw_message(surface, bottom, PANEL, self->notice);
}
