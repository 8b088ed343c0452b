/* The panels that only tell: the figures, the log and the help. */
#include <stdio.h>

#include "app/profile/statistics.h"
#include "app/viewer/panels/contents.h"

static const struct {
    const char *name;
    uint32_t color;
} stages[RS_STAGE_COUNT] = {
    {"geometry", 0xFF2D5B8A}, {"raster", 0xFF8A6420}, {"shade", 0xFF6B4A8A}, {"rop", 0xFF2A746C}};

/* A row with no keys is a heading. */
static const struct {
    const char *keys, *action;
} help[] = {{NULL, "Camera"},
            {"Drag", "orbit"},
            {"Shift+drag", "pan, as a middle drag does"},
            {"Wheel, pinch", "zoom to the pointer"},
            {"Click", "select"},
            {"Double click", "centre"},
            {"F", "frame the scene"},
            {"Z X Y", "front, side, top"},
            {"O", "orthographic"},
            {"C", "the file's cameras"},
            {"T", "turn by itself"},
            {"G", "fly; drag to look"},
            {"W A S D Q E", "move; Shift is fast"},
            {"K", "measure a distance"},
            {"P", "print as flags"},
            {NULL, "Picture"},
            {"1 to 7", "shading"},
            {"M", "1, 4 or 8 samples"},
            {"L", "shadows"},
            {"B", "background"},
            {"U", "Y or Z up"},
            {"F12", "save a screenshot"},
            {NULL, "Animation"},
            {"Space", "play or pause"},
            {"Left Right", "step; Home rewinds"},
            {"N", "the next animation"},
            {NULL, "Files and window"},
            {"PgDn PgUp", "the next or previous file"},
            {"R", "reload"},
            {"Backspace", "cancel a load"},
            {"I V J H", "scene, view, figures, help"},
            {"Tab", "hide panels and bars"},
            {"F11", "full screen"},
            {"Escape", "close the panel, then quit"}};

void describe_rate(const figures *counts, char *text, size_t size) {
    if (counts->at_rest)
        (void)snprintf(text, size, "at rest, %.1f ms", figures_work_ms(counts, 0));
    else
        (void)snprintf(text, size, "%.0f fps, %.1f ms%s", figures_frame_rate(counts),
                       figures_work_ms(counts, 0), counts->last.downscale ? ", draft" : "");
}

static void amount_property(const char *label, double amount, const char *unit) {
    const char *prefix = " kMGTPE";
    for (; amount >= 1000; prefix++) amount /= 1000;
    if (*prefix == ' ')
        gui_property(label, "%.0f %s", amount, unit);
    else
        gui_property(label, "%.1f %c%s", amount, *prefix, unit);
}

static void stage_meters(const frame_stats *stats) {
    double total = 1e-9;
    for (int i = 0; i < RS_STAGE_COUNT; i++) total += stats->stage_ms[i];
    for (int i = 0; i < RS_STAGE_COUNT; i++) {
        char text[64];
        (void)snprintf(text, sizeof text, "%.2f ms", stats->stage_ms[i]);
        gui_name_row(stages[i].name);
        gui_meter(stats->stage_ms[i] / total, stages[i].color, text);
    }
}

void figures_panel(const panel_context *context, const figures *counts) {
    const session *shown = context->session;
    char text[64];
    describe_rate(counts, text, sizeof text);
    gui_heading(text);
    float history[OVERLAY_HISTORY], highest = (float)FRAME_BUDGET_MS;
    for (int i = 0; i < OVERLAY_HISTORY; i++) {
        history[i] = (float)figures_work_ms(counts, (uint64_t)(OVERLAY_HISTORY - 1 - i));
        if (history[i] > highest) highest = history[i];
    }
    (void)snprintf(text, sizeof text, "up to %.1f ms", highest);
    gui_histogram(history, OVERLAY_HISTORY, highest, text);
    gui_heading("Kernels");
    stage_meters(&counts->detailed);
    gui_heading("Frame");
    amount_property("Triangles", (double)counts->detailed.triangles.submitted, "");
    amount_property("Drawn", (double)counts->detailed.triangles.kept, "");
    if (shown->info.lines) amount_property("Lines", (double)shown->info.lines, "");
    if (shown->info.points) amount_property("Points", (double)shown->info.points, "");
    if (shown->info.splats) amount_property("Splats", (double)shown->info.splats, "");
    amount_property("Memory", (double)counts->last.device_bytes, "B");
    gui_property("Size", "%ux%u", shown->area.width, shown->area.height);
    gui_property("Device", "%s", context->overlay->device);
}

void log_panel(const panel_context *context) {
    const model *loaded = context->session->model;
    if (*context->overlay->error) {
        gui_heading("Error");
        gui_paragraph(GUI_ERROR, context->overlay->error);
    }
    if (!loaded) return;
    gui_heading("Warnings");
    if (loaded->warning_count == 0) gui_paragraph(GUI_DIM, "The scene loaded without any.");
    for (size_t i = 0; i < loaded->warnings.count; i++)
        gui_paragraph(GUI_WARNING, loaded->warnings.items[i]);
    if (loaded->warning_count > loaded->warnings.count)
        gui_property("More", "%zu, on standard error",
                     loaded->warning_count - loaded->warnings.count);
}

void help_panel(void) {
    for (size_t i = 0; i < sizeof help / sizeof *help; i++) {
        if (help[i].keys)
            gui_property(help[i].keys, "%s", help[i].action);
        else
            gui_heading(help[i].action);
    }
}
